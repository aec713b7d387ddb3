"""The kinds of hand-crafted feature that a config can name. See docs/reference.md."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from spacy.attrs import IDS
from spacy.strings import get_string_id
from spacy.tokens import Doc, Token

from spacy_crfae.errors import InputError
from spacy_crfae.features import gazetteer_sources
from spacy_crfae.features.gazetteer import Gazetteer, plain_entry
from spacy_crfae.features.passage import PREDICTED_ATTRS, Passage
from spacy_crfae.features.segments import gaps_before
from spacy_crfae.features.tokens import Tokens

_WORD_ATTRS = ("ORTH", "LOWER", "NORM", "SHAPE", "PREFIX", "SUFFIX", "LENGTH")


@dataclass(frozen=True, kw_only=True)
class Feature:
    role: Literal["input", "target", "both"] = "both"
    weight: float = 0.2
    width: int = 20
    from_context: bool = True
    precomputed: bool = False

    def __post_init__(self) -> None:
        if self.weight < 0 or self.width < 0:
            raise InputError("A feature's `weight` and `width` cannot be negative.")
        if self.precomputed and self.role != "target":
            raise InputError('Only a feature with role = "target" can be `precomputed`.')


@dataclass(frozen=True, kw_only=True)
class ValueFeature(Feature):
    """A value for each token. Those seen `min_count` times in training get a class each."""

    min_count: int = 1

    @property
    def predicted_attr(self) -> str | None:
        """The attribute that another component must predict for this feature."""
        return None

    @property
    def reads_anything(self) -> bool:
        """Whether it may depend on any earlier component."""
        return True

    @property
    def needs_passages(self) -> bool:
        """If not, `read_tokens` gives the values of many Docs at once, which is faster."""
        return True

    def read_tokens(self, tokens: Tokens) -> np.ndarray:
        raise NotImplementedError

    def read(self, passage: Passage) -> np.ndarray:
        """uint64 [visible tokens]"""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class AttributeFeature(ValueFeature):
    attr: str

    def __post_init__(self) -> None:
        super().__post_init__()
        is_property = inspect.isdatadescriptor(getattr(Token, self.attr.lower(), None))
        if not (self.attr.strip("_") and (self._is_column or is_property)):
            raise InputError(f"'{self.attr}' is not a token attribute. Try TAG, SHAPE or SUFFIX.")

    @property
    def _column(self) -> str:
        return self.attr.upper().removesuffix("_")

    @property
    def _is_column(self) -> bool:
        return self._column in IDS and not self._column.endswith(("DEPRECATED", "PROB", "CLUSTER"))

    @property
    def predicted_attr(self) -> str | None:
        return self._column if self._column in PREDICTED_ATTRS else None

    @property
    def reads_anything(self) -> bool:
        return not self._is_column or self._column.startswith(("ENT_", "SENT_", "HEAD"))

    @cached_property
    def needs_passages(self) -> bool:
        of_word = self._column.startswith(("IS_", "LIKE_")) or self._column in _WORD_ATTRS
        return not (of_word and self._is_column)

    def read_tokens(self, tokens: Tokens) -> np.ndarray:
        return tokens.visible_column(IDS[self._column])

    def read(self, passage: Passage) -> np.ndarray:
        if not self._is_column:
            return _as_ids(getattr(token, self.attr.lower()) for token in _tokens(passage))
        if self.reads_anything:
            return passage.doc.to_array(self._column)[passage.visible]
        return passage.plain.to_array(self._column)


@dataclass(frozen=True, kw_only=True)
class ExtensionFeature(ValueFeature):
    name: str

    def read(self, passage: Passage) -> np.ndarray:
        if not Token.has_extension(self.name):
            raise InputError(
                f"A feature of crfae_ner reads `token._.{self.name}`, which is not registered. "
                "Import the code that calls `Token.set_extension`, or pass it with --code."
            )
        return _as_ids(token._.get(self.name) for token in _tokens(passage))


@dataclass(frozen=True, kw_only=True)
class FunctionFeature(ValueFeature):
    function: Callable[[Doc], Iterable[Any]]

    def read(self, passage: Passage) -> np.ndarray:
        values = _as_ids(self.function(passage.doc))
        if len(values) != len(passage.doc):
            raise InputError(
                f"A feature function must give one value a token: expected {len(passage.doc)}, "
                f"got {len(values)} from {self.function}."
            )
        return values[passage.visible]


@dataclass(frozen=True, kw_only=True)
class GapFeature(ValueFeature):
    """Whether a line break or a wide gap comes before the token, as in a list or a table."""

    @property
    def reads_anything(self) -> bool:
        return False

    @property
    def needs_passages(self) -> bool:
        return False

    def read_tokens(self, tokens: Tokens) -> np.ndarray:
        return gaps_before(tokens).astype(np.uint64)

    def read(self, passage: Passage) -> np.ndarray:
        return self.read_tokens(Tokens([passage.doc]))


@dataclass(frozen=True, kw_only=True)
class GazetteerFeature(Feature):
    """The files are read when training starts; their entries are saved with the component."""

    builtin: bool = False
    lists: dict[str, str] | None = None
    patterns: str | None = None
    match_weight: float = 6.0
    dropout: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.dropout < 1:
            raise InputError(f"A gazetteer's `dropout` must be from 0 to below 1: {self.dropout}.")
        if self.precomputed:
            raise InputError("A gazetteer cannot be `precomputed`.")
        if self.match_weight <= 0:
            raise InputError(f"`match_weight` must be above 0; got {self.match_weight}.")

    def load(self, inherited: object = None) -> Gazetteer:
        """With no source of its own, it takes the gazetteer that a base has under its name."""
        if not (self.builtin or self.lists or self.patterns):
            if isinstance(inherited, Gazetteer):
                return inherited
            raise gazetteer_sources.GazetteerError(
                "A gazetteer needs `builtin = true`, `lists` or `patterns`."
            )
        gazetteer = gazetteer_sources.builtin_gazetteer() if self.builtin else Gazetteer(labels=())
        for label, path in [*(self.lists or {}).items(), (None, self.patterns)]:
            patterns = gazetteer_sources.read_pattern_file(Path(path), label=label) if path else []
            entries = ((one["label"], one["pattern"]) for one in patterns)
            gazetteer = gazetteer.with_entries(map(plain_entry, entries), new_labels=True)
        return gazetteer


@dataclass(frozen=True, kw_only=True)
class StatesFeature(Feature):
    """A Hugging Face encoder's states, as a dense target."""

    encoder: str = "FacebookAI/roberta-base"
    layers: list[int] | None = None
    dimensions: int = 256
    capital_weight: float = 3.0
    role: Literal["input", "target", "both"] = "target"
    weight: float = 2.0
    from_context: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.role != "target" or self.from_context:
            raise InputError(
                "An encoder's states can only be a target, with no `from_context`. For an input, "
                "put spacy-crfae.Transformer.v1 in the model's `tok2vec`."
            )
        if min(self.dimensions, *(self.layers or [1])) < 1 or self.capital_weight <= 0:
            raise InputError("`dimensions`, `layers` and `capital_weight` must be above 0.")

    @property
    def source(self) -> str:
        """What tells its states from others. A saved pipeline keeps no encoder's folder."""
        return f"{Path(self.encoder).name} {self.layers} {self.dimensions}"


# What a component with no configured features chooses from. The names are saved.
DEFAULT_FEATURES: dict[str, Feature] = {
    "tag": AttributeFeature(attr="TAG"),
    "pos": AttributeFeature(attr="POS"),
    "shape": AttributeFeature(attr="SHAPE", min_count=10),
    "gazetteer": GazetteerFeature(builtin=True),
}


def predicted_attrs(features: Iterable[Feature]) -> set[str]:
    return {f.predicted_attr for f in _extracted(features) if f.predicted_attr}


def read_anything(features: Iterable[Feature]) -> bool:
    return any(f.reads_anything for f in _extracted(features))


def _extracted(features: Iterable[Feature]) -> list[ValueFeature]:
    return [f for f in features if isinstance(f, ValueFeature) and not f.precomputed]


def _tokens(passage: Passage) -> Iterable[Token]:
    return (passage.doc[i] for i in passage.visible.tolist())


def _as_ids(values: Iterable[Any]) -> np.ndarray:
    return np.fromiter((get_string_id(str(value)) for value in values), dtype=np.uint64)

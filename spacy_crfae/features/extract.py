"""From tokens to the network's batch, through the tables that are fitted when training starts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from spacy_crfae.batch import UNKNOWN, Batch
from spacy_crfae.errors import InputError
from spacy_crfae.features.gazetteer import Gazetteer, drop_matches
from spacy_crfae.features.kinds import (
    DEFAULT_FEATURES,
    Feature,
    GazetteerFeature,
    StatesFeature,
    ValueFeature,
)
from spacy_crfae.features.layout import distinct_words, lay_out
from spacy_crfae.features.passage import Passage
from spacy_crfae.features.precomputed import targets_of, visible_targets
from spacy_crfae.features.reduction import Reduction
from spacy_crfae.features.tables import ValueTable
from spacy_crfae.features.tokens import Tokens

_MAX_VALUES = 5_000
_SPARE_VALUES = 256  # rows for the values that a mere sample of the corpus does not show


class Extractor:
    """`configured` is None where the features are to be chosen to suit the pipeline."""

    def __init__(self, *, configured: dict[str, Feature] | None, recase: bool) -> None:
        self.configured = configured
        self.recase = recase
        self.tables: dict[str, ValueTable | Gazetteer | Reduction] = {}

    @property
    def available(self) -> dict[str, Feature]:
        return DEFAULT_FEATURES if self.configured is None else self.configured

    def features(self, *, training: bool) -> dict[str, Feature]:
        """The features to extract: a mere target is not needed for prediction."""
        chosen = {name: self.available[name] for name in self.tables}
        return {name: f for name, f in chosen.items() if training or f.role != "target"}

    def fit(
        self,
        names: list[str],
        passages: list[Passage],
        *,
        is_sample: bool,
        base: "Extractor | None" = None,
        reduce: Callable[[StatesFeature, object], Reduction] | None = None,
    ) -> None:
        """With `is_sample`, the passages are too few to show all values that training will meet.

        `reduce` fits the table of an encoder's states, given any that the base has.
        """
        self.tables = {}
        for name in names:
            feature, inherited = self.available[name], base and base.tables.get(name)
            if isinstance(feature, GazetteerFeature):
                self.tables[name] = feature.load(inherited)
            elif isinstance(feature, StatesFeature) and reduce:
                self.tables[name] = reduce(feature, inherited)
            elif isinstance(feature, ValueFeature):
                self.tables[name] = ValueTable.fit(
                    _known_targets(passages, name)
                    if feature.precomputed
                    else [feature.read(passage) for passage in passages],
                    min_count=feature.min_count,
                    max_known=_MAX_VALUES,
                    spare=_SPARE_VALUES if is_sample else 1,
                ).including(inherited)

    def needs_passages(self, *, training: bool) -> bool:
        """Whether a feature reads more than the words themselves."""
        return any(
            bool(table.patterns)
            if isinstance(table := self.tables[name], Gazetteer)
            else isinstance(feature, ValueFeature) and feature.needs_passages
            for name, feature in self.features(training=training).items()
            if not feature.precomputed
        )

    def batch(
        self,
        tokens: Tokens,
        passages: list[Passage],
        starts: np.ndarray,
        *,
        training: bool,
        states: dict[str, np.ndarray] | None = None,
    ) -> Batch:
        """`starts` flags each segment's first token, and `states` has rows, for visible tokens."""
        words, word_numbers = distinct_words(tokens, starts, recase=self.recase)
        values = dict(states or {})
        for name, feature in self.features(training=training).items():
            table = self.tables[name]
            if feature.precomputed:
                if (given := visible_targets(tokens, name)) is None:
                    continue
                if isinstance(table, ValueTable):
                    given = np.where(given, table.rows(given), UNKNOWN)
                values[name] = given
            elif isinstance(table, Gazetteer):
                plain = [passage.plain for passage in passages]
                values[name] = table.classify(words.spellings.tolist(), word_numbers, starts, plain)
                if training and isinstance(feature, GazetteerFeature) and feature.dropout:
                    values[name] = drop_matches(values[name], feature.dropout)
            elif isinstance(feature, ValueFeature) and isinstance(table, ValueTable):
                values[name] = table.rows(
                    np.concatenate([feature.read(passage) for passage in passages])
                    if feature.needs_passages
                    else feature.read_tokens(tokens)
                )
        return lay_out(tokens, starts, words, word_numbers, values)

    def to_dict(self) -> dict[str, Any]:
        states = (
            t.__getstate__() if isinstance(t, Gazetteer) else vars(t) for t in self.tables.values()
        )
        return {"features": list(zip(self.tables, states, strict=True))}

    def from_dict(self, saved: dict[str, Any]) -> None:
        self.tables = {}
        for name, state in saved["features"]:
            if name not in self.available:
                raise InputError(
                    f"crfae_ner was trained with a feature '{name}' that its config lacks."
                )
            match self.available[name]:
                case GazetteerFeature():
                    self.tables[name] = Gazetteer(**state)
                case StatesFeature():
                    self.tables[name] = Reduction(**state)
                case _:
                    self.tables[name] = ValueTable(**state)


def _known_targets(passages: list[Passage], name: str) -> list[np.ndarray]:
    found = (targets_of(passage.doc).get(name) for passage in passages)
    return [values[values > 0] for values in found if values is not None]

"""Docs with their precomputed targets: a tagger's tags, shapes and an encoder's states."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import is_package, registry
from thinc.api import Config

from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import load_pipeline
from spacy_crfae.features.kinds import AttributeFeature, Feature, StatesFeature
from spacy_crfae.features.precomputed import attach_targets
from spacy_crfae.features.reduction import Reduction
from spacy_crfae.features.views import read_tokens
from spacy_crfae.pipeline.states import StateReader, Texts
from spacy_crfae.workflow.presets import TAGGER_SOURCE, layer_with
from spacy_crfae.workflow.pretraining.cache import TargetCache
from spacy_crfae.workflow.reconstructing import STATES, STATES_FEATURE

_NOT_FOR_TAGGING = ["parser", "ner", "lemmatizer", "senter"]
# A class's loss is a segment's mean, and the others are sums over its words.
_CLASS = {"role": "target", "weight": 4.0, "from_context": False, "precomputed": True}
_DOCS_TO_TAG_AT_ONCE = 16


def choose_tagger(choice: str | PathLike | None, lang: str) -> str | None:
    if choice is not None:
        return None if choice == "none" else str(choice)
    small = TAGGER_SOURCE if lang == "en" else f"{lang}_core_news_sm"
    return small if is_package(small) else None


def load_tagger(source: str, lang: str) -> Language:
    tagger = load_pipeline(source, lang=lang)
    tagger.select_pipes(disable=[name for name in tagger.pipe_names if name in _NOT_FOR_TAGGING])
    if _tag_attribute(tagger) is None:
        raise InputError(f"--tagger {source} sets no part of speech. Give another, or 'none'.")
    return tagger


def precomputed_targets(encoder: str | None, tagger: Language | None) -> dict[str, Any]:
    """The config's block for each target."""
    of_token = {"@misc": "spacy-crfae.AttributeFeature.v1", **_CLASS}
    targets: dict[str, Any] = {"shape": {**of_token, "attr": "SHAPE", "min_count": 10}}
    if tagger is not None:
        targets["tag"] = {**of_token, "attr": _tag_attribute(tagger)}
    if encoder is not None:
        targets[STATES] = {"@misc": STATES_FEATURE, "encoder": encoder, "precomputed": True}
    return targets


@dataclass(kw_only=True)
class TargetMaker:
    features: dict[str, Feature]
    tagger: Language | None
    cache: TargetCache
    states: StateReader = field(default_factory=StateReader)

    @classmethod
    def of(cls, config: Config, tagger: Language | None, cache: TargetCache) -> "TargetMaker":
        blocks = layer_with("features", config)["features"]
        features = registry.resolve({k: one for k, one in blocks.items() if one.get("precomputed")})
        return cls(features=features, tagger=tagger, cache=cache)

    def with_targets(self, docs: list[Doc], tables: Mapping[str, object]) -> list[Doc]:
        """Return the Docs with any glued tokens cut. States need their reduction in `tables`."""
        tokens = read_tokens(docs, reads_markup=True, refines=True)
        texts, places = tokens.visible_words(), tokens.visible_by_doc()
        columns: dict[str, list[np.ndarray]] = {}
        for name, feature in self.features.items():
            if isinstance(feature, StatesFeature) and name in tables:
                columns[name] = self._states(feature, tables[name], texts)
            elif isinstance(feature, AttributeFeature) and feature.predicted_attr:
                columns[name] = self._tags(feature.predicted_attr, texts)
            elif isinstance(feature, AttributeFeature):
                columns[name] = np.split(feature.read_tokens(tokens), tokens.visible_bounds[1:-1])
        refined = [source.refined for source in tokens.sources]
        for number, (doc, visible) in enumerate(zip(refined, places, strict=True)):
            spread = partial(_spread, visible=visible, length=len(doc))
            attach_targets(doc, {name: spread(rows[number]) for name, rows in columns.items()})
        return refined

    def _states(self, feature: StatesFeature, table: object, texts: Texts) -> list[np.ndarray]:
        assert isinstance(table, Reduction)
        digest = hashlib.sha256(table.mean.tobytes() + table.axes.tobytes()).hexdigest()
        return self.cache.recall_or_make(
            f"{digest} {feature.capital_weight}",
            texts,
            lambda new: self.states.read(feature, table, [texts[i] for i in new]),
        )

    def _tags(self, attr: str, texts: Texts) -> list[np.ndarray]:
        if (tagger := self.tagger) is None:
            raise InputError(f"The target {attr} needs a tagger, and none is installed.")

        def tag(new: list[int]) -> list[np.ndarray]:
            with tagger.memory_zone():
                docs = (Doc(tagger.vocab, words=texts[i]) for i in new)
                tagged = tagger.pipe(docs, batch_size=_DOCS_TO_TAG_AT_ONCE)
                return [doc.to_array([attr]).reshape(-1) for doc in tagged]

        maker = "{lang}_{name} {version}".format(**tagger.meta)
        return self.cache.recall_or_make(f"{maker} {attr}", texts, tag)


def _tag_attribute(tagger: Language) -> str | None:
    probe = tagger(Doc(tagger.vocab, words=["A", "test", "."]))
    return next((attr for attr in ("TAG", "POS") if probe.has_annotation(attr)), None)


def _spread(rows: np.ndarray, *, visible: np.ndarray, length: int) -> np.ndarray:
    if len(visible) == length:
        return rows
    spread = np.zeros((length, *rows.shape[1:]), rows.dtype)
    spread[visible] = rows
    return spread

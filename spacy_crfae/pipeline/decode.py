"""From the CRF's distribution to each Doc's entities and their probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spacy_crfae import tags
from spacy_crfae.crf.chain import Chain
from spacy_crfae.crf.spans import likely_spans, span_probabilities
from spacy_crfae.pipeline.constraints import Known
from spacy_crfae.tags import Spans


@dataclass(frozen=True)
class Scored:
    spans: Spans  # by start
    probabilities: np.ndarray

    def select(self, which: np.ndarray) -> "Scored":
        return Scored(self.spans.select(which), self.probabilities[which])


Found = tuple[int, int, int, float]  # start, end, the label's number, probability


class Prediction(NamedTuple):
    """For one Doc, in its token positions."""

    entities: Sequence[Found] = ()
    candidates: Sequence[Found] = ()


@dataclass(frozen=True, kw_only=True)
class Distribution:
    """Over the visible tokens of some Docs, end to end."""

    chain: Chain
    known: Known
    visible: np.ndarray  # their places among all tokens
    bounds: np.ndarray  # [docs + 1], of the Docs among all tokens
    entity_bonus: float

    def predictions(
        self, *, temperature: float, threshold: float, candidate_floor: float | None
    ) -> list[Prediction]:
        tempered = self.chain.tempered(temperature)
        best = tags.path_to_spans(self._rewarding_entities().best_path())
        entities = self._not_preset(Scored(best, span_probabilities(tempered, best)))
        entities = entities.select(entities.probabilities >= threshold)
        if candidate_floor is None:
            return list(map(Prediction, self._by_doc(entities)))
        candidates = self._not_preset(Scored(*likely_spans(tempered, candidate_floor)))
        taken = set(zip(*entities.spans, strict=True))
        runners_up = [span not in taken for span in zip(*candidates.spans, strict=True)]
        candidates = candidates.select(np.array(runners_up, dtype=bool))
        return list(map(Prediction, self._by_doc(entities), self._by_doc(candidates)))

    def _rewarding_entities(self) -> Chain:
        chain = self.chain
        if not self.entity_bonus:
            return chain
        return Chain(
            scores=chain.scores + self.entity_bonus * tags.opens_entity(chain.scores.shape[1]),
            transitions=chain.transitions,
            allowed=chain.allowed,
            lengths=chain.lengths,
        )

    def _not_preset(self, scored: Scored) -> Scored:
        if not len(self.known.entities.starts):
            return scored
        # The mask lets no other span touch a preset one, so the start is enough to tell.
        return scored.select(~np.isin(scored.spans.starts, self.known.entities.starts))

    def _by_doc(self, scored: Scored) -> list[list[Found]]:
        starts, ends, labels = scored.spans
        starts, ends = self.visible[starts], self.visible[ends - 1] + 1
        firsts = self.bounds[self.bounds.searchsorted(starts, side="right") - 1]
        columns = starts - firsts, ends - firsts, labels, scored.probabilities
        found: list[Found] = list(zip(*(column.tolist() for column in columns), strict=True))
        return [found[a:b] for a, b in pairwise(starts.searchsorted(self.bounds).tolist())]

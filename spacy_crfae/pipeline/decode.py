"""The third stage: tag scores and the mask in, each Doc's spans and their probabilities out."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spacy_crfae import tags
from spacy_crfae.crf.chain import Chain
from spacy_crfae.crf.spans import likely_spans, span_probabilities
from spacy_crfae.pipeline.prepare import Prepared
from spacy_crfae.pipeline.score import Scores
from spacy_crfae.pipeline.spans import ScoredSpan
from spacy_crfae.tags import Spans

# Tables of this many scores stay in the CPU's cache, and their memory is used again.
PIECE_SIZE = 2**16


class Prediction(NamedTuple):
    """The spans of one Doc, in its token positions."""

    entities: Sequence[ScoredSpan] = ()
    candidates: Sequence[ScoredSpan] = ()


def decode(
    scores: Scores,
    *,
    temperature: float = 1.0,
    entity_bonus: float = 0.0,
    threshold: float = 0.0,
    candidate_floor: float | None = None,
) -> list[Prediction]:
    """With `candidate_floor`, the other spans that are at least that probable are listed too."""
    prepared, (tag_scores,), (transitions,) = scores.prepared, scores.chains, scores.transitions
    chain = partial(
        Chain, transitions=transitions, allowed=prepared.allowed, lengths=prepared.lengths
    )
    unbiased = chain(scores=tag_scores)
    if entity_bonus:
        tag_scores = tag_scores + entity_bonus * tags.opens_entity(tag_scores.shape[1])
    best = tags.path_to_spans(chain(scores=tag_scores).best_path())
    of_best, of_likely = [], []
    for first, piece in unbiased.pieces(PIECE_SIZE):
        tempered = piece.tempered(temperature)
        within = slice(*best.starts.searchsorted([first, first + len(piece.scores)]))
        of_best.append(span_probabilities(tempered, _shifted(best.select(within), -first)))
        if candidate_floor is not None:
            spans, probabilities = likely_spans(tempered, candidate_floor)
            of_likely.append((*_shifted(spans, first), probabilities))
    probabilities = np.concatenate(of_best)
    is_kept = probabilities >= threshold
    entities = _new_by_doc(best.select(is_kept), probabilities[is_kept], prepared)
    if candidate_floor is None:
        return list(map(Prediction, entities))
    starts, ends, labels, probabilities = map(np.concatenate, zip(*of_likely, strict=True))
    likely = Spans(starts, ends, labels)
    taken = set(zip(*best.select(is_kept), strict=True))
    is_other = np.array([span not in taken for span in zip(*likely, strict=True)], dtype=bool)
    candidates = _new_by_doc(likely.select(is_other), probabilities[is_other], prepared)
    return list(map(Prediction, entities, candidates))


def tempered_chains(scores: Scores, temperature: float) -> list[Chain]:
    """The calibrated distribution over each chain's paths."""
    allowed, lengths = scores.prepared.allowed, scores.prepared.lengths
    return [
        Chain(scores=one, transitions=moves, allowed=allowed, lengths=lengths).tempered(temperature)
        for one, moves in zip(scores.chains, scores.transitions, strict=True)
    ]


def _shifted(spans: Spans, by: int) -> Spans:
    return Spans(spans.starts + by, spans.ends + by, spans.labels)


def _new_by_doc(
    spans: Spans, probabilities: np.ndarray, prepared: Prepared
) -> list[list[ScoredSpan]]:
    """Leave out the entities that the Docs already had. `spans` are sorted by start."""
    if len(existing := prepared.constraints.entities.starts):
        # The mask lets no other span touch an existing one, so the start is enough to tell.
        is_new = ~np.isin(spans.starts, existing)
        spans, probabilities = spans.select(is_new), probabilities[is_new]
    tokens = prepared.tokens
    starts, ends = tokens.visible[spans.starts], tokens.visible[spans.ends - 1] + 1
    firsts = tokens.bounds[tokens.owners(starts)]
    columns = starts - firsts, ends - firsts, spans.labels, probabilities
    found: list[ScoredSpan] = list(zip(*(column.tolist() for column in columns), strict=True))
    return [found[a:b] for a, b in pairwise(starts.searchsorted(tokens.bounds).tolist())]

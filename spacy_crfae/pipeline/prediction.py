"""What is predicted for one Doc, and its way back from the Doc's view."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spacy_crfae.features.tokens import Source
from spacy_crfae.pipeline.token_probabilities import TokenProbabilities
from spacy_crfae.text.retokenizing import is_inside_token, token_bounds

ScoredSpan = tuple[int, int, int, float]  # start, end, the label's number, probability


class Prediction(NamedTuple):
    """The spans of one Doc, in its token positions."""

    entities: Sequence[ScoredSpan] = ()  # the outermost ones
    candidates: Sequence[ScoredSpan] = ()
    inner: Sequence[ScoredSpan] = ()
    # Character offsets inside the Doc's tokens. The positions count as if it were cut there.
    cuts: Sequence[int] = ()
    tokens: TokenProbabilities | None = None  # where they are asked for

    @property
    def groups(self) -> tuple[Sequence[ScoredSpan], ...]:
        return self.entities, self.candidates, self.inner


def on_given_doc(prediction: Prediction, source: Source) -> Prediction:
    """`prediction` counts in the tokens of a view."""
    if source.order is not None:
        prediction = _in_order_of_text(prediction, source.order.tolist())
    if source.refined is not source.given and any(prediction.groups):
        prediction = _with_fewest_cuts(prediction, source)
    return prediction


def _in_order_of_text(prediction: Prediction, order: list[int]) -> Prediction:
    entities, candidates, inner = (
        sorted((order[a], order[b - 1] + 1, label, score) for a, b, label, score in group)
        for group in prediction.groups
    )
    outermost: list[ScoredSpan] = []
    for entity in entities:  # One in an aside gives way to one that runs past the aside.
        is_covered = bool(outermost) and entity[0] < outermost[-1][1]
        (inner if is_covered else outermost).append(entity)
    return Prediction(outermost, candidates, inner)


def _with_fewest_cuts(prediction: Prediction, source: Source) -> Prediction:
    """Of the refined Doc's further bounds, keep just those at which a span begins or ends."""
    starts, ends = token_bounds(source.refined)
    old_starts, old_ends = token_bounds(source.given)
    firsts, lasts = np.array([(a, b - 1) for group in prediction.groups for a, b, _, _ in group]).T
    edges = np.union1d(starts[firsts], ends[lasts])
    cuts = edges[is_inside_token(edges, old_starts, old_ends)]
    new_starts = np.union1d(old_starts, cuts)
    as_start, as_end = (new_starts.searchsorted(bounds).tolist() for bounds in (starts, ends))
    entities, candidates, inner = (
        [(as_start[a], as_end[b - 1], label, score) for a, b, label, score in group]
        for group in prediction.groups
    )
    return Prediction(entities, candidates, inner, cuts.tolist())

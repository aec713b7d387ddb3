"""The same distribution as `Chain`, worked out in float32 with weights in place of logarithms.

Each token's weights are scaled to a sum of 1 (Rabiner 1989), and a step of many segments is one
matrix product. Probabilities are within about 1e-6 of `Chain`'s. Where the scores are too extreme
for that, the kernel says so, and `Chain` does that segment.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spacy_crfae import kernels, tags
from spacy_crfae.batch import first_indices
from spacy_crfae.crf.chain import Chain, check_shapes
from spacy_crfae.crf.transitions import Transitions


class _Weights(NamedTuple):
    alpha: np.ndarray  # [tokens, tags]; only that of a label's B over that of its I is relied on
    marginals: np.ndarray  # [tokens, tags]
    ratios: np.ndarray | None  # [tokens, tags]: a marginal over the weight that arrives there
    log_partition: np.ndarray  # [segments]
    is_redone: np.ndarray  # Boolean [segments]


class ScaledChain:
    def __init__(
        self,
        *,
        scores: np.ndarray,
        transitions: Transitions,
        allowed: np.ndarray,
        lengths: np.ndarray,
        temperature: float = 1.0,
        needs_counts: bool = False,
    ) -> None:
        check_shapes(scores.shape, transitions.matrix.shape, allowed.shape, lengths)
        self.scores = np.ascontiguousarray(scores, dtype=np.float32)
        self.allowed = np.ascontiguousarray(allowed, dtype=bool)
        self.lengths = np.ascontiguousarray(lengths, dtype=np.int64)
        self._transitions, self._temperature = transitions, temperature
        self._needs_counts = needs_counts

    def best_path(self, entity_bonus: float = 0.0) -> np.ndarray:
        """`entity_bonus` is added to a path's score for each of its entities."""
        scores, moves = self.scores, self._transitions
        if entity_bonus:
            scores = scores + np.float32(entity_bonus) * tags.opens_entity(scores.shape[1])
        given = scores, moves.matrix, self.allowed.view(np.uint8), self.lengths
        return kernels.fastest().viterbi(*given, moves.edges if kernels.compiled() else None)

    def pieces(self, size: int) -> Iterator[tuple[int, "ScaledChain"]]:
        """Runs of whole segments with about `size` tokens each, and the first token of each."""
        bounds = np.concatenate([[0], self.lengths.cumsum()])
        firsts = np.unique(bounds[:-1] // size, return_index=True)[1] if bounds[-1] > size else [0]
        for first, end in pairwise([*firsts, len(self.lengths)]):
            tokens = slice(bounds[first], bounds[end])
            piece = ScaledChain(
                scores=self.scores[tokens],
                transitions=self._transitions,
                allowed=self.allowed[tokens],
                lengths=self.lengths[first:end],
                temperature=self._temperature,
            )
            yield tokens.start, piece

    @property
    def marginals(self) -> np.ndarray:
        return self._weights.marginals

    @property
    def log_partition(self) -> np.ndarray:
        return self._weights.log_partition

    def step_back(self, token: np.ndarray, previous: np.ndarray, tag: np.ndarray) -> np.ndarray:
        """P(`previous` at token - 1 | `tag` at token), for an I or L after its B or I."""
        begin = previous - (previous - 1) % tags.TAGS_PER_LABEL
        sources = np.stack([begin, begin + tags.INSIDE])
        scores = self._transitions.matrix[sources, tag] / self._temperature
        weights = self._weights.alpha[token - 1, sources] * np.exp(scores - scores.max(axis=0))
        return np.where(previous == begin, *weights) / weights.sum(axis=0).clip(min=1e-300)

    def expected_counts(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As `Chain.expected_counts`, at a temperature of 1. It needs `needs_counts`."""
        found, moves = self._weights, self._transitions
        by_token = weights.astype(np.float32).repeat(self.lengths)[:, None]
        by_score, counts = found.marginals * by_token, np.zeros_like(moves.matrix)
        if found.is_redone.any():
            counts += self._exact(found.is_redone).expected_counts(weights[found.is_redone])[1]
        if found.ratios is not None:
            firsts, is_own = first_indices(self.lengths), ~found.is_redone
            counts[-1, :-1] += by_score[firsts[is_own]].sum(axis=0)
            counts[:-1, -1] += by_score[(firsts + self.lengths - 1)[is_own]].sum(axis=0)
            follows = is_own.repeat(self.lengths)
            follows[firsts] = False
            before = found.alpha[np.flatnonzero(follows) - 1]
            after, shift = found.ratios[follows] * by_token[follows], moves.factors(1.0).shift
            block, inner = (
                np.ix_(moves.closing, moves.opening),
                (moves.inner_sources, moves.inner_targets),
            )
            pairs = before[:, moves.closing].T @ after[:, moves.opening]
            counts[block] += pairs * np.exp(moves.matrix[block] - shift)
            pairs = (before[:, inner[0]] * after[:, inner[1]]).sum(axis=0)
            counts[inner] += pairs * np.exp(moves.matrix[inner] - shift)
        return by_score, counts

    @cached_property
    def _weights(self) -> _Weights:
        if compiled := kernels.compiled():
            *factors, shift = self._transitions.factors(self._temperature)
            given = self.scores, self.allowed.view(np.uint8), self.lengths, 1 / self._temperature
            alpha, marginals, ratios, totals = compiled.weigh_paths(
                *given, *factors, keep_ratios=self._needs_counts
            )
            totals += shift * (self.lengths + 1)
        else:
            alpha, marginals, ratios = np.empty_like(self.scores), np.empty_like(self.scores), None
            totals = np.full(len(self.lengths), np.nan)
        if (is_redone := ~np.isfinite(totals)).any():
            exact, tokens = self._exact(is_redone), is_redone.repeat(self.lengths)
            totals[is_redone], marginals[tokens] = exact.log_partition, exact.marginals
            alpha[tokens] = _by_label(exact.alpha)
        return _Weights(alpha, marginals, ratios, totals, is_redone)

    def _exact(self, segments: np.ndarray) -> Chain:
        tokens = segments.repeat(self.lengths)
        return Chain(
            scores=self.scores[tokens],
            transitions=self._transitions.matrix,
            allowed=self.allowed[tokens],
            lengths=self.lengths[segments],
        ).tempered(self._temperature)


def _by_label(log_alpha: np.ndarray) -> np.ndarray:
    """Scale each label's B and I by the greater of the two, so that neither is lost."""
    pairs = log_alpha[:, 1:].reshape(len(log_alpha), -1, tags.TAGS_PER_LABEL)[:, :, :2]
    scaled = np.exp(pairs - pairs.max(axis=2, keepdims=True).clip(min=-1e300))
    return np.pad(
        np.pad(scaled, ((0, 0), (0, 0), (0, 2))).reshape(len(pairs), -1), ((0, 0), (1, 0))
    )

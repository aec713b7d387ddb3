"""A linear-chain CRF as a distribution over the tag sequences of a flat batch.

scores       float [tokens, tags]
transitions  float [tags + 1, tags + 1], from row to column. The last index is a segment's
             edge, and -inf marks an illegal transition.
allowed      Boolean [tokens, tags]; paths through any other tag do not exist.
lengths      integer [segments], each 1 or more, summing to `tokens`.
"""

from functools import cached_property

import numpy as np

from spacy_crfae import kernels


class Chain:
    def __init__(
        self,
        *,
        scores: np.ndarray,
        transitions: np.ndarray,
        allowed: np.ndarray,
        lengths: np.ndarray,
    ) -> None:
        check_shapes(scores.shape, transitions.shape, allowed.shape, lengths)
        self.scores = np.ascontiguousarray(scores, dtype=np.float32)
        self.transitions = np.ascontiguousarray(transitions, dtype=np.float64)
        self.allowed = np.ascontiguousarray(allowed, dtype=bool)
        self.lengths = np.ascontiguousarray(lengths, dtype=np.int64)
        self._kernels = kernels.fastest()

    def tempered(self, temperature: float) -> "Chain":
        """A flatter (above 1) or sharper distribution that ranks paths in the same order."""
        if temperature == 1:
            return self
        return Chain(
            scores=self.scores / temperature,
            transitions=self.transitions / temperature,
            allowed=self.allowed,
            lengths=self.lengths,
        )

    def best_path(self) -> np.ndarray:
        return self._kernels.viterbi(*self._as_buffers())

    @property
    def alpha(self) -> np.ndarray:
        """[tokens, tags]: the log of the total weight of the paths up to each token and tag."""
        return self._forward[0]

    @property
    def log_partition(self) -> np.ndarray:
        return self._forward[1]

    @cached_property
    def marginals(self) -> np.ndarray:
        """[tokens, tags]: the probability of each tag."""
        given = *self._forward, self.transitions, self.lengths, np.ones(len(self.lengths))
        return self._kernels.backward(*given, count_transitions=False)[0]

    def step_back(self, token: np.ndarray, previous: np.ndarray, tag: np.ndarray) -> np.ndarray:
        """P(`previous` at token - 1 | `tag` at token), and 0 where `tag` is impossible there."""
        via = self.alpha[token - 1, previous] + self.transitions[previous, tag]
        total = self.alpha[token, tag]
        return np.exp(via + self.scores[token, tag] - np.where(np.isfinite(total), total, np.inf))

    def expected_counts(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient of `weights @ log_partition` by the scores and by the transitions."""
        return self._kernels.backward(*self._forward, self.transitions, self.lengths, weights)

    @cached_property
    def _forward(self) -> tuple[np.ndarray, np.ndarray]:
        return self._kernels.forward(*self._as_buffers())

    def _as_buffers(self) -> tuple[np.ndarray, ...]:
        return self.scores, self.transitions, self.allowed.view(np.uint8), self.lengths


def check_shapes(
    scores: tuple[int, ...],
    transitions: tuple[int, ...],
    allowed: tuple[int, ...],
    lengths: np.ndarray,
) -> None:
    # The kernels trust these, and would otherwise read outside their buffers.
    n_tokens, n_tags = scores
    if transitions != (n_tags + 1, n_tags + 1) or allowed != scores:
        raise ValueError(
            f"scores of shape {tuple(scores)} need a mask of the same shape and {n_tags + 1} x "
            f"{n_tags + 1} transitions; got {tuple(allowed)} and {tuple(transitions)}"
        )
    if not n_tokens or lengths.sum() != n_tokens or lengths.min() < 1:
        raise ValueError(f"expected positive lengths that sum to {n_tokens}; got {lengths}")

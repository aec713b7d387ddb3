"""A linear-chain CRF as a distribution over the tag sequences of a flat batch.

scores       float [tokens, tags]
transitions  float [tags + 1, tags + 1], from row to column. The last index is a segment's
             edge, and -inf marks an illegal transition.
allowed      Boolean [tokens, tags]; paths through any other tag do not exist.
lengths      integer [segments], each 1 or more, summing to `tokens`.
"""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from spacy_crfae.compiled import load_kernels
from spacy_crfae.crf import reference

# Gradients below this would become subnormal floats, which slow every later product.
_NEGLIGIBLE = 1e-20


class Chain:
    """The distribution on the CPU, where no gradient is needed."""

    def __init__(
        self,
        *,
        scores: np.ndarray,
        transitions: np.ndarray,
        allowed: np.ndarray,
        lengths: np.ndarray,
    ) -> None:
        _check_shapes(scores.shape, transitions.shape, allowed.shape, lengths)
        self.scores = np.ascontiguousarray(scores, dtype=np.float32)
        self.transitions = np.ascontiguousarray(transitions, dtype=np.float64)
        self.allowed = np.ascontiguousarray(allowed, dtype=bool)
        self.lengths = np.ascontiguousarray(lengths, dtype=np.int64)
        self._kernels = load_kernels(__package__)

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
        if self._kernels:
            return self._kernels.viterbi(*self._as_buffers())
        return reference.viterbi(*self._as_tensors()).numpy()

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
        return self.expected_counts(np.ones(len(self.lengths)))[0]

    def expected_counts(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient of `weights @ log_partition` by the scores and by the transitions."""
        if self._kernels:
            return self._kernels.backward(*self._forward, self.transitions, self.lengths, weights)
        with torch.inference_mode(False), torch.enable_grad():
            scores, transitions, *rest = self._as_tensors()
            inputs = scores.requires_grad_(), transitions.requires_grad_()
            _, total = reference.forward(*inputs, *rest)
            by_score, by_transition = torch.autograd.grad(total, inputs, torch.tensor(weights))
        return by_score.numpy(), by_transition.numpy()

    @cached_property
    def _forward(self) -> tuple[np.ndarray, np.ndarray]:
        if self._kernels:
            return self._kernels.forward(*self._as_buffers())
        alpha, total = reference.forward(*self._as_tensors())
        return alpha.numpy(), total.numpy()

    def _as_buffers(self) -> tuple[np.ndarray, ...]:
        return self.scores, self.transitions, self.allowed.view(np.uint8), self.lengths

    def _as_tensors(self) -> tuple[Any, ...]:
        scores = torch.tensor(self.scores, dtype=torch.float64)
        return scores, torch.tensor(self.transitions), torch.tensor(self.allowed), self.lengths


def log_partition(
    scores: Tensor, transitions: Tensor, allowed: np.ndarray, lengths: np.ndarray
) -> Tensor:
    """[segments], differentiable, on the CPU; -inf where no path is allowed."""
    return _LogPartition.apply(scores, transitions, allowed, lengths)


class _LogPartition(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, scores: Tensor, transitions: Tensor, allowed: np.ndarray, lengths: np.ndarray
    ) -> Tensor:
        ctx.chain = Chain(
            scores=scores.detach().numpy(),
            transitions=transitions.detach().numpy(),
            allowed=allowed,
            lengths=lengths,
        )
        return torch.tensor(ctx.chain.log_partition)

    @staticmethod
    def backward(ctx: Any, weights: Tensor) -> tuple[Tensor, Tensor, None, None]:
        by_score, by_transition = ctx.chain.expected_counts(weights.contiguous().numpy())
        by_score[np.abs(by_score) < _NEGLIGIBLE] = 0.0
        return torch.tensor(by_score).float(), torch.tensor(by_transition).float(), None, None


def _check_shapes(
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

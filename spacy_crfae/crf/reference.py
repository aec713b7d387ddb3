"""The CRF in plain torch, as the twin of the kernels. `chain.py` explains the arguments.

Tokens are taken a step at a time, longest segment first, so nothing is padded.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from spacy_crfae.batch import first_indices, time_major


def forward(
    scores: Tensor, transitions: Tensor, allowed: Tensor, lengths: np.ndarray
) -> tuple[Tensor, Tensor]:
    """Return alpha [tokens, tags] and the log-partition [segments], differentiably."""
    alpha = _sweep(scores, transitions, allowed, lengths, torch.logsumexp)
    last_tokens = torch.as_tensor(np.cumsum(lengths) - 1)
    log_partition = torch.logsumexp(alpha[last_tokens] + _floored(transitions[:-1, -1]), dim=1)
    return _unfloored(alpha), _unfloored(log_partition)


def viterbi(scores: Tensor, transitions: Tensor, allowed: Tensor, lengths: np.ndarray) -> Tensor:
    """Return the best tag of each token."""
    best = _sweep(scores, transitions, allowed, lengths, torch.amax)  # [tokens, tags]
    by_length = np.argsort(-lengths, kind="stable")
    firsts = torch.as_tensor(first_indices(lengths)[by_length])
    path = torch.empty(len(scores), dtype=torch.long)
    following = torch.full_like(firsts, scores.shape[1])  # every segment ends at the edge tag
    for step, active in reversed(list(enumerate(time_major(lengths)[1].tolist()))):
        tokens = firsts[:active] + step
        following[:active] = (best[tokens] + transitions[:-1, following[:active]].T).argmax(dim=1)
        path[tokens] = following[:active]
    return path


def _sweep(
    scores: Tensor,
    transitions: Tensor,
    allowed: Tensor,
    lengths: np.ndarray,
    combine: Callable[..., Tensor],
) -> Tensor:
    """For each token and tag, combine the scores of all paths that end there."""
    order, step_sizes = time_major(lengths)
    index = torch.as_tensor(order)
    transitions = _floored(transitions)
    between_tags = transitions[:-1, :-1]
    steps = _floored(scores.masked_fill(~allowed, -torch.inf))[index].split(step_sizes.tolist())
    rows = [steps[0] + transitions[-1, :-1]]
    for step in steps[1:]:
        arriving = rows[-1][: len(step), :, None] + between_tags  # [segments, from, to]
        rows.append(_floored(combine(arriving, dim=1) + step))
    return torch.empty_like(scores).index_copy(0, index, torch.cat(rows))


def _floor(values: Tensor) -> float:
    # Its exponential is exactly 0, like that of -inf, but its gradient is not NaN.
    return torch.finfo(values.dtype).min / 8


def _floored(values: Tensor) -> Tensor:
    return values.clamp(min=_floor(values))


def _unfloored(values: Tensor) -> Tensor:
    return values.masked_fill(values < _floor(values) / 2, -torch.inf)

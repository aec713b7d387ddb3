"""The NumPy twins of the kernels in `crf.pxi`. `crf/chain.py` explains the arguments.

Tokens are taken a step at a time, for all the segments that are long enough to have that step.
"""

from collections.abc import Callable

import numpy as np

from spacy_crfae.batch import first_indices, tokens_by_step


def forward(
    scores: np.ndarray, transitions: np.ndarray, allowed: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return alpha [tokens, tags] and the log-partition [segments]."""
    alpha = _sweep(scores, transitions, allowed, lengths, _log_sum)
    return alpha, _log_sum(alpha[lengths.cumsum() - 1] + transitions[:-1, -1], axis=1)


def backward(
    alpha: np.ndarray,
    log_partition: np.ndarray,
    transitions: np.ndarray,
    lengths: np.ndarray,
    weights: np.ndarray,
    count_transitions: bool = True,
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the expected counts of tags [tokens, tags] and of transitions, weighted by segment."""
    marginals, counts = np.zeros_like(alpha), np.zeros_like(transitions)
    lasts = lengths.cumsum() - 1
    ending = _shares(alpha[lasts] + transitions[:-1, -1], log_partition[:, None])
    marginals[lasts] = weights[:, None] * ending
    for tokens in reversed(tokens_by_step(lengths)[1:]):
        arriving = alpha[tokens - 1, :, None] + transitions[:-1, :-1]  # [segments, from, to]
        pairs = marginals[tokens, None] * _shares(arriving, _log_sum(arriving, axis=1)[:, None])
        marginals[tokens - 1] = pairs.sum(axis=2)
        counts[:-1, :-1] += pairs.sum(axis=0)
    counts[:-1, -1] = marginals[lasts].sum(axis=0)
    counts[-1, :-1] = marginals[first_indices(lengths)].sum(axis=0)
    return marginals, counts if count_transitions else None


def viterbi(
    scores: np.ndarray,
    transitions: np.ndarray,
    allowed: np.ndarray,
    lengths: np.ndarray,
    edges: None = None,
) -> np.ndarray:
    """Return the best tag of each token."""
    best = _sweep(scores, transitions, allowed, lengths, np.max)  # [tokens, tags]
    path = np.empty(len(scores), dtype=np.int64)
    following = np.full(len(lengths), scores.shape[1])  # every segment ends at the edge tag
    for tokens in reversed(tokens_by_step(lengths)):
        onward = transitions[:-1, following[: len(tokens)]].T
        following[: len(tokens)] = path[tokens] = (best[tokens] + onward).argmax(axis=1)
    return path


def _sweep(
    scores: np.ndarray,
    transitions: np.ndarray,
    allowed: np.ndarray,
    lengths: np.ndarray,
    combine: Callable[..., np.ndarray],
) -> np.ndarray:
    """For each token and tag, combine the scores of all paths that end there."""
    totals = np.where(allowed, scores.astype(np.float64), -np.inf)
    firsts, *later = tokens_by_step(lengths)
    totals[firsts] += transitions[-1, :-1]
    for tokens in later:
        totals[tokens] += combine(totals[tokens - 1, :, None] + transitions[:-1, :-1], axis=1)
    return totals


def _log_sum(logs: np.ndarray, *, axis: int) -> np.ndarray:
    top = logs.max(axis=axis, keepdims=True)
    with np.errstate(divide="ignore"):
        return np.log(_shares(logs, top).sum(axis=axis)) + top.squeeze(axis)


def _shares(logs: np.ndarray, log_total: np.ndarray) -> np.ndarray:
    """exp(logs - log_total), and 0 where the total is that of no path at all."""
    return np.exp(logs - np.where(log_total == -np.inf, 0.0, log_total))

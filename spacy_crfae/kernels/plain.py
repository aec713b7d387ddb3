"""The NumPy twins of the compiled kernels. `prediction.pxi` explains the arguments."""

import numpy as np

from spacy_crfae.batch import tokens_by_step
from spacy_crfae.kernels.plain_crf import backward, forward, viterbi
from spacy_crfae.kernels.plain_text import Chunks, describe_words, has_signs, join_words

__all__ = ["Chunks", "backward", "describe_words", "forward", "has_signs", "join_words", "viterbi"]

# NumPy wants no strips, so a matrix is packed as a single one of its own width.
PANEL_WIDTH = None


class Plan:
    def run(self) -> None:
        """The twins run as soon as they are called."""


def empty(rows: int, columns: int) -> np.ndarray:
    return np.empty((rows, columns), dtype=np.float32)


def can_quantise() -> bool:
    """NumPy multiplies floats faster than bytes, so it is never given quantised weights."""
    return False


def prepare_edges(transitions: np.ndarray) -> None:
    """NumPy reads the transitions as they are."""


def affine(
    left: np.ndarray,
    panels: np.ndarray,
    bias: np.ndarray,
    out: np.ndarray,
    is_quantised: bool = False,
    plan: Plan | None = None,
) -> None:
    out[:] = left @ panels[0] + bias


def add_rows(
    total: np.ndarray, table: np.ndarray, rows: np.ndarray, plan: Plan | None = None
) -> None:
    total += table[rows, : total.shape[1]]


def convolve_characters(characters: np.ndarray, shares: np.ndarray) -> np.ndarray:
    framed = np.pad(characters, ((0, 0), (1, 1)))
    windows = shares[framed[:, :-2], 0] + shares[characters, 1] + shares[framed[:, 2:], 2]
    return windows.max(axis=1, where=characters[:, :, None] > 0, initial=-np.inf)


def bilstm(
    lookups: list[tuple[np.ndarray, np.ndarray]],
    panels: np.ndarray,
    lengths: np.ndarray,
    quantised_width: int = 0,
    plan: Plan | None = None,
) -> np.ndarray:
    width, n_tokens = panels.shape[2], int(lengths.sum())
    inputs = np.sum([table[rows] for table, rows in lookups], axis=0).reshape(n_tokens, 2, -1)
    states = np.empty((n_tokens, 2, width), dtype=np.float32)
    mirrored = (2 * lengths.cumsum() - lengths - 1).repeat(lengths) - np.arange(n_tokens)
    state = cell = np.zeros((2, len(lengths), width), dtype=np.float32)
    for tokens in tokens_by_step(lengths):
        places = np.stack([tokens, mirrored[tokens]]), [[0], [1]]  # in each direction
        gates = inputs[places] + state[:, : len(tokens)] @ panels[:, 0]
        write, forget, candidate, read = np.split(gates, 4, axis=2)
        cell = _sigmoid(forget) * cell[:, : len(tokens)] + _sigmoid(write) * np.tanh(candidate)
        states[places] = state = _sigmoid(read) * np.tanh(cell)
    return states.reshape(n_tokens, -1)


def pool(
    projected: np.ndarray,
    groups: np.ndarray,
    width: int,
    smoothing: float,
    plan: Plan | None = None,
) -> np.ndarray:
    weights = _sigmoid(projected[:, 2 * width, None])
    own = np.hstack([weights * projected[:, width : 2 * width], weights])
    totals = np.zeros_like(own)
    np.add.at(totals, groups, own)
    others = totals[groups] - own
    return (projected[:, :width] + others[:, :-1] / (others[:, -1:] + smoothing)).clip(min=0)


def _sigmoid(values: np.ndarray) -> np.ndarray:
    return 0.5 * np.tanh(0.5 * values) + 0.5  # which cannot overflow

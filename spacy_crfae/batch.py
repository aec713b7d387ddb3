"""Sequences as flat arrays plus lengths, with no padding."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Batch:
    """Runs of tokens laid end to end. What depends only on a word is stored once a word."""

    lengths: np.ndarray  # [runs]
    words: np.ndarray  # [tokens], rows of the three arrays below
    vectors: np.ndarray  # [words, vector width]
    characters: np.ndarray  # [words, longest word], 0 past a word's end
    word_ids: np.ndarray  # [words], rows of the trained word embedding
    features: np.ndarray  # [tokens, features]
    echoes: np.ndarray  # [tokens], equal for the same word in the same document
    sources: np.ndarray  # [tokens], the token's place in the text
    kept: np.ndarray  # the tokens to score; the rest are context shared with another run


def first_indices(lengths: np.ndarray) -> np.ndarray:
    return np.cumsum(lengths) - lengths


def offsets_within(lengths: np.ndarray) -> np.ndarray:
    """Each element's place in its own sequence: [2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - np.repeat(first_indices(lengths), lengths)


def time_major(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flat indices by step, longest sequence first, and how many sequences each step has."""
    steps = offsets_within(lengths)
    return np.lexsort((-np.repeat(lengths, lengths), steps)), np.bincount(steps)

"""Sequences as flat arrays plus lengths, with no padding."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Words:
    """All that the network is told of a word, whatever its context."""

    vectors: np.ndarray  # [words, vector width]
    characters: np.ndarray  # [words, longest word], 0 past a word's end
    ids: np.ndarray  # [words], rows of the trained word embedding


@dataclass(frozen=True)
class Batch:
    """Runs of tokens laid end to end. What depends only on a word is stored once a word."""

    lengths: np.ndarray  # [runs]
    distinct: Words
    words: np.ndarray  # [tokens], rows of `distinct`
    features: np.ndarray  # [tokens, features]
    echoes: np.ndarray  # [tokens], equal for the same word in the same document
    sources: np.ndarray  # [tokens], the token's place in the text
    kept: np.ndarray  # the tokens to score; the rest are context shared with another run


def changes(values: np.ndarray) -> np.ndarray:
    """Boolean: the first value, and each that differs from the one before."""
    flags = np.ones(len(values), dtype=bool)
    flags[1:] = values[1:] != values[:-1]
    return flags


def first_indices(lengths: np.ndarray) -> np.ndarray:
    return lengths.cumsum() - lengths


def offsets_within(lengths: np.ndarray) -> np.ndarray:
    """Each element's place in its own sequence: [2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - first_indices(lengths).repeat(lengths)


def time_major(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flat indices by step, longest sequence first, and how many sequences each step has."""
    steps = offsets_within(lengths)
    return np.lexsort((-np.repeat(lengths, lengths), steps)), np.bincount(steps)

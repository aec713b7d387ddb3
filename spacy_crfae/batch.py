"""A batch as the network reads it: flat arrays plus lengths, with no padding."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

# The class of a token whose target is not known.
UNKNOWN = -1


@dataclass(frozen=True)
class Words:
    """The distinct words of a batch."""

    spellings: np.ndarray  # [words], strings
    keys: np.ndarray  # [words], spaCy's ids of those strings
    lowers: np.ndarray  # [words], the ids of their lower-case forms

    def select(self, which: np.ndarray) -> "Words":
        return Words(self.spellings[which], self.keys[which], self.lowers[which])


@dataclass(frozen=True)
class WordInputs:
    """All that the network is told of some words, whatever their context."""

    vectors: np.ndarray  # [words, vector width]
    characters: np.ndarray  # [words, longest word], 0 past a word's end
    ids: np.ndarray  # [words], rows of the trained word embedding


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Sequences of tokens, laid end to end. Those cut from one long segment overlap."""

    lengths: np.ndarray  # [sequences]
    chunk_starts: np.ndarray  # [chunks], the sequences at which the batch can be split
    words: Words
    word_numbers: np.ndarray  # [tokens], places in `words`
    features: dict[str, np.ndarray]  # [tokens] for each name, or [tokens, _] if it is dense
    # [tokens]. The occurrences of a word in a document all hold the place of one of them.
    pool_groups: np.ndarray
    sources: np.ndarray  # [tokens], the token's place in the text
    is_scored: np.ndarray  # [tokens], false in an overlap that another sequence scores

    def chunks(self, joined: int = 1) -> Iterator["Batch"]:
        """Smaller batches that give the same scores, and so bound the network's memory."""
        if len(self.chunk_starts) == 1:
            yield self
            return
        offsets = np.append(0, self.lengths.cumsum())
        for first, last in pairwise([*self.chunk_starts[::joined], len(self.lengths)]):
            tokens = slice(offsets[first], offsets[last])
            groups = self.pool_groups[tokens] - offsets[first]
            yield self._part(self.lengths[first:last], tokens, groups)

    def _part(self, lengths: np.ndarray, tokens: slice | np.ndarray, groups: np.ndarray) -> "Batch":
        used, word_numbers = renumber(self.word_numbers[tokens], len(self.words.keys))
        return Batch(
            lengths=lengths,
            chunk_starts=self.chunk_starts[:1],
            words=self.words.select(used),
            word_numbers=word_numbers,
            features={name: values[tokens] for name, values in self.features.items()},
            pool_groups=groups,
            sources=self.sources[tokens],
            is_scored=self.is_scored[tokens],
        )


@dataclass(frozen=True)
class TagScores:
    """What a network predicts for the scored tokens of a batch."""

    chains: list[np.ndarray]  # float32 [tokens, tags] for each chain of the head
    entity_logits: np.ndarray | None  # [tokens, 2], SAC's scores for outside and inside an entity


def changes(values: np.ndarray) -> np.ndarray:
    """Flag the first value, and each that differs from the one before."""
    flags = np.ones(len(values), dtype=bool)
    flags[1:] = values[1:] != values[:-1]
    return flags


def group(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A place of each distinct key, and each key's number. `np.unique` needs a slower sort."""
    order = keys.argsort()
    is_new = changes(keys[order])
    numbers = np.empty_like(order)
    numbers[order] = is_new.cumsum() - 1
    return order[is_new], numbers


def renumber(numbers: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct numbers, all below `limit`, in order, and each number's place among them."""
    if limit > 8 * len(numbers):  # so that the time does not depend on `limit`
        examples, places = group(numbers)
        return numbers[examples], places
    is_used = np.zeros(limit, dtype=bool)
    is_used[numbers] = True
    used, places = is_used.nonzero()[0], np.empty(limit, dtype=np.int64)
    places[used] = np.arange(len(used))
    return used, places[numbers]


def first_indices(lengths: np.ndarray) -> np.ndarray:
    return lengths.cumsum() - lengths


def offsets_within(lengths: np.ndarray) -> np.ndarray:
    """Each element's place in its own sequence: [2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - first_indices(lengths).repeat(lengths)


def time_major(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flat indices by step, longest sequence first, and how many sequences each step has."""
    steps = offsets_within(lengths)
    return np.lexsort((-np.repeat(lengths, lengths), steps)), np.bincount(steps)


def tokens_by_step(lengths: np.ndarray) -> list[np.ndarray]:
    """The flat indices of each step: [2, 3] gives [2, 0], [3, 1] and [4]."""
    order, step_sizes = time_major(lengths)
    return np.split(order, step_sizes.cumsum()[:-1])

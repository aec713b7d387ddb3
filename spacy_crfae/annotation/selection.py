"""The passages most worth annotating: uncertain, and unlike each other.

A passage's worth is the model's doubt about its words, for each word that must be read. A word
counts for more if it is in doubt elsewhere too, since one label then settles many. Once a passage
is chosen, its words and word pairs are worth less in the others. Worth can only fall, so the greedy
choice needs to look again at just the best few (Minoux 1978).
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import numpy as np
from spacy.attrs import LOWER
from spacy.tokens import Doc

from spacy_crfae.pipeline.component import CRFAEEntityRecognizer, score_docs
from spacy_crfae.pipeline.decode import tempered_chains

# Opening a task costs an annotator about as much as reading this many words.
_OVERHEAD = 5
_WORTH_OF_A_REPEAT = 0.4
# The pool of a stream keeps this many passages for each that is wanted, and at least this many.
_POOL_RATIO, _SMALLEST_POOL = 3, 2_000
# Words share this many totals of doubt, by their hashes, which bounds memory.
_N_TOTALS = 1 << 21


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    item: Any  # whatever the caller knows the passage by
    words: np.ndarray  # uint64 [visible tokens], in lower case
    doubts: np.ndarray  # [visible tokens]: the probability that the likeliest tag is wrong

    @property
    def worth(self) -> float:
        """By itself, whatever the rest of the text holds."""
        return _Coverage().worth(self)


def weigh(component: CRFAEEntityRecognizer, docs: list[Doc], items: list[Any]) -> list[Candidate]:
    """`docs` have been through the components before this one."""
    if (scores := score_docs(component, docs)) is None:
        return []
    chains, tokens = tempered_chains(scores, component.temperature), scores.prepared.tokens
    doubts = 1 - np.prod([chain.marginals.max(axis=1) for chain in chains], axis=0)
    words = tokens.visible_column(LOWER)
    return [
        Candidate(item, words[first:end].copy(), doubts[first:end].astype(np.float32))
        for item, (first, end) in zip(items, pairwise(tokens.visible_bounds), strict=True)
        if first < end
    ]


def select(candidates: Iterable[Candidate], limit: int) -> list[Candidate]:
    """Return the best first. Memory is bounded by `limit`, however many there are."""
    size, pool = max(_POOL_RATIO * limit, _SMALLEST_POOL), []
    totals = np.zeros(_N_TOTALS, np.float32)
    for candidate in candidates:
        pool.append(candidate)
        np.add.at(totals, candidate.words % _N_TOTALS, candidate.doubts)
        if len(pool) == 4 * size:
            pool = list(islice(_best_first(pool, totals), size))
    return list(islice(_best_first(pool, totals), limit))


def _best_first(pool: list[Candidate], totals: np.ndarray) -> Iterator[Candidate]:
    """Copies of a passage come only once."""
    pool = list({one.words.tobytes(): one for one in reversed(pool)}.values())[::-1]
    coverage = _Coverage(totals)
    heap = [(-coverage.worth(one), number) for number, one in enumerate(pool)]
    heapq.heapify(heap)
    while heap:
        number = heapq.heappop(heap)[1]
        entry = -coverage.worth(pool[number]), number
        if heap and entry > heap[0]:
            heapq.heappush(heap, entry)
        else:
            coverage.add(pool[number])
            yield pool[number]


class _Coverage:
    """What the passages that have been chosen will teach."""

    def __init__(self, totals: np.ndarray | None = None) -> None:
        self._totals = totals
        self._words: Counter[int] = Counter()
        self._pairs: set[tuple[int, int]] = set()

    def add(self, candidate: Candidate) -> None:
        words = candidate.words.tolist()
        self._words.update(set(words))
        self._pairs.update(pairwise([0, *words]))

    def worth(self, candidate: Candidate) -> float:
        words, doubts = candidate.words.tolist(), candidate.doubts
        if self._totals is not None:
            doubts = doubts * np.sqrt(1 + self._totals[candidate.words % _N_TOTALS])
        greatest: dict[int, float] = {}
        for word, doubt in zip(words, doubts.tolist(), strict=True):
            greatest[word] = max(doubt, greatest.get(word, 0.0))
        seen = self._words.get
        total = sum(doubt * _WORTH_OF_A_REPEAT ** seen(word, 0) for word, doubt in greatest.items())
        novelty = 1 - sum(map(self._pairs.__contains__, pairwise([0, *words]))) / len(words)
        return total * novelty / (len(words) + _OVERHEAD)

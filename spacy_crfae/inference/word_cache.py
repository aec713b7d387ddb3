"""A bounded store of what has been computed for each word."""

import os
import threading
import weakref
from collections.abc import Callable, Sequence
from itertools import repeat

import numpy as np

from spacy_crfae import kernels

MAX_BYTES = 64_000_000


class WordCache:
    """Each word has the same row in each of several tables.

    A row is written once. When the tables are full, new ones take over with the half that was
    used last, so a thread that still reads the old ones is not disturbed.
    """

    def __init__(self, widths: Sequence[int]) -> None:
        self._widths = widths
        self._capacity = MAX_BYTES // (4 * sum(widths))
        self._clear()
        _CACHES.add(self)

    def _clear(self) -> None:
        self._lock = threading.Lock()
        self._row_of: dict[int, int] = {}
        self._tables = [kernels.fastest().empty(0, width) for width in self._widths]
        self._last_used = np.zeros(0, dtype=np.int64)
        self._clock = 0

    def __len__(self) -> int:
        return len(self._row_of)

    def lookup(
        self, keys: np.ndarray, fill: Callable[[np.ndarray, list[np.ndarray]], None]
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """The tables, and the row of each of these distinct keys.

        `fill` gets the places in `keys` of the new words, and their rows of each table to write.
        """
        with self._lock:
            self._clock += 1
            rows = self._find(keys)
            if len(self) + np.count_nonzero(rows < 0) > len(self._last_used):
                self._last_used[rows[rows >= 0]] = self._clock
                self._make_room(len(keys))
                rows = self._find(keys)
            if len(new := (rows < 0).nonzero()[0]):
                first, last = len(self), len(self) + len(new)
                fill(new, [table[first:last] for table in self._tables])
                rows[new] = np.arange(first, last)
                self._row_of.update(zip(keys[new].tolist(), range(first, last), strict=True))
            self._last_used[rows] = self._clock
            return self._tables, rows

    def _find(self, keys: np.ndarray) -> np.ndarray:
        return np.fromiter(map(self._row_of.get, keys.tolist(), repeat(-1)), np.int64, len(keys))

    def _make_room(self, needed: int) -> None:
        kept = np.argsort(-self._last_used[: len(self)], kind="stable")[: self._capacity // 2]
        size = max(self._capacity, len(kept) + needed)
        tables = [kernels.fastest().empty(size, width) for width in self._widths]
        for old, new in zip(self._tables, tables, strict=True):
            old.take(kept, axis=0, out=new[: len(kept)], mode="clip")  # which needs no buffer
        keys = list(self._row_of)  # in the order of their rows
        self._row_of = {keys[old]: new for new, old in enumerate(kept.tolist())}
        self._tables = tables
        self._last_used = np.pad(self._last_used[kept], (0, size - len(kept)))


def _recover_after_fork() -> None:
    # The thread that held a lock is not in the child, and may have left its cache half written.
    for cache in _CACHES:
        if cache._lock.locked():
            cache._clear()


_CACHES: weakref.WeakSet[WordCache] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):  # Windows cannot fork
    os.register_at_fork(after_in_child=_recover_after_fork)

"""Categorical values as row numbers."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, kw_only=True, eq=False)
class ValueTable:
    """Values outside `known` are hashed into the first `spare` rows."""

    known: np.ndarray  # uint64, sorted
    spare: int

    @classmethod
    def fit(
        cls, columns: list[np.ndarray], *, min_count: int, max_known: int, spare: int
    ) -> "ValueTable":
        values = np.concatenate([np.zeros(0, dtype=np.uint64), *columns])
        distinct, counts = np.unique(values, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:max_known]
        return cls(known=np.sort(distinct[commonest[counts[commonest] >= min_count]]), spare=spare)

    def including(self, other: object) -> "ValueTable":
        """Add the values that a base's table knows, if `other` is one."""
        if not isinstance(other, ValueTable):
            return self
        return ValueTable(known=np.union1d(self.known, other.known), spare=self.spare)

    def __len__(self) -> int:
        return self.spare + len(self.known)

    def rows(self, values: np.ndarray) -> np.ndarray:
        hashed = (values % np.uint64(self.spare)).astype(np.int64)
        if not len(self.known):
            return hashed
        places = np.searchsorted(self.known, values).clip(max=len(self.known) - 1)
        return np.where(self.known[places] == values, self.spare + places, hashed)

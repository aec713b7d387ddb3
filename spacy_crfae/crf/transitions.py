"""A CRF's transitions, with what the kernels derive from them. That is worth keeping."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from spacy_crfae import kernels, tags
from spacy_crfae.kernels.packing import pack


class Factors(NamedTuple):
    """exp(transitions / temperature - shift), as `chain_routines.h` takes them."""

    onwards: np.ndarray
    backwards: np.ndarray
    within: np.ndarray
    edges: np.ndarray
    shift: float


class Transitions:
    def __init__(self, matrix: np.ndarray) -> None:
        """[tags + 1, tags + 1], as `crf/chain.py` describes it."""
        self.matrix = np.ascontiguousarray(matrix, dtype=np.float64)
        self._latest: tuple[float, Factors] | None = None
        labels = np.arange(len(matrix) // tags.TAGS_PER_LABEL)[:, None]
        self.closing = np.append(
            tags.OUTSIDE, tags.tag_id(labels, np.array([tags.LAST, tags.UNIT]))
        )
        self.opening = np.append(
            tags.OUTSIDE, tags.tag_id(labels, np.array([tags.BEGIN, tags.UNIT]))
        )
        # These are the four transitions within an entity of each label.
        self.inner_sources = tags.tag_id(labels, np.repeat([tags.BEGIN, tags.INSIDE], 2)).ravel()
        self.inner_targets = tags.tag_id(labels, np.tile([tags.INSIDE, tags.LAST], 2)).ravel()

    def __reduce__(self) -> tuple[type, tuple]:
        return Transitions, (self.matrix,)

    @cached_property
    def edges(self) -> Any:
        return kernels.fastest().prepare_edges(self.matrix)

    def factors(self, temperature: float) -> Factors:
        if (latest := self._latest) is None or latest[0] != temperature:
            latest = self._latest = temperature, self._exponentiate(temperature)
        return latest[1]

    def _exponentiate(self, temperature: float) -> Factors:
        parts = (
            self.matrix[np.ix_(self.closing, self.opening)],
            self.matrix[self.inner_sources, self.inner_targets],
            np.stack([self.matrix[-1, :-1], self.matrix[:-1, -1]]),
        )
        shift = max(part.max(initial=-np.inf) for part in parts) / temperature
        block, within, edges = (np.exp(p / temperature - shift).astype(np.float32) for p in parts)
        return Factors(pack(block.T), pack(block), within, edges, shift)

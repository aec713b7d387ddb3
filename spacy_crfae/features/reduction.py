"""An encoder's states, reduced to the few numbers that the network reconstructs."""

from dataclasses import dataclass

import numpy as np

from spacy_crfae.vectors.shrinking import principal_axes


@dataclass(frozen=True, kw_only=True, eq=False)
class Reduction:
    """Standardises the states, and keeps their principal components, with a mean variance of 1."""

    source: str  # names the encoder and its layers
    mean: np.ndarray  # [encoder width]
    scale: np.ndarray  # [encoder width]
    axes: np.ndarray  # float16 [encoder width, dimensions]

    @classmethod
    def fit(cls, sample: np.ndarray, *, source: str, dimensions: int) -> "Reduction":
        """`sample` is [words, encoder width]."""
        sample = sample[np.isfinite(sample).all(axis=1)]
        mean, variances = sample.mean(axis=0), sample.var(axis=0)
        scale = 1 / np.sqrt(variances.clip(min=0.1 * np.median(variances) + 1e-8))
        standardised = (sample - mean) * scale
        axes = principal_axes(standardised, dimensions)
        scale /= (standardised @ axes).std() + 1e-8
        return cls(source=source, mean=mean, scale=scale, axes=axes.astype(np.float16))

    def __len__(self) -> int:
        return self.axes.shape[1]

    def rows(self, states: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """float16 [words, dimensions + 1]. The last column is a word's weight, or 0 for unknown."""
        reduced = ((states - self.mean) * self.scale) @ self.axes.astype(np.float32)
        rows = np.hstack([reduced, weights[:, None]])
        return np.where(np.isfinite(rows).all(axis=1, keepdims=True), rows, 0).astype(np.float16)

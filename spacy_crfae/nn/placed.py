"""A batch on the network's device."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from spacy_crfae.batch import Batch
from spacy_crfae.nn.runs import Runs
from spacy_crfae.nn.transfer import to_device


@dataclass(frozen=True, kw_only=True)
class PlacedBatch:
    """The arrays of `Batch` and of its `Words`, under the same names."""

    runs: Runs
    vectors: Tensor
    characters: Tensor
    ids: Tensor
    words: Tensor
    features: Tensor
    echoes: Tensor
    sources: Tensor
    kept: Tensor

    @classmethod
    def from_batch(cls, batch: Batch, device: torch.device) -> Self:
        arrays = {**vars(batch.distinct), **vars(batch)}
        del arrays["lengths"], arrays["distinct"]
        columns, *tensors = to_device([Runs.columns(batch.lengths), *arrays.values()], device)
        return cls(runs=Runs(batch.lengths, *columns), **dict(zip(arrays, tensors, strict=True)))

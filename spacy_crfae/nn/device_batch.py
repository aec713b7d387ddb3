"""A batch as tensors on the network's device. It gets there in one copy, and so do its results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from spacy_crfae.batch import Batch, WordInputs, offsets_within, time_major

_ALIGNMENT = 8  # the widest type


@dataclass(frozen=True)
class Sequences:
    """Where each token lies in its sequence."""

    lengths: np.ndarray  # [sequences], on the host
    owner: Tensor  # [tokens], the number of the token's sequence
    before: Tensor  # [tokens], how many tokens precede it in its sequence
    after: Tensor  # [tokens], how many follow it
    by_step: Tensor  # [tokens], their order in a packed sequence

    @staticmethod
    def columns(lengths: np.ndarray) -> np.ndarray:
        """[4, tokens]: the fields that are tensors"""
        owner = np.repeat(np.arange(len(lengths)), lengths)
        before = offsets_within(lengths)
        return np.stack([owner, before, lengths[owner] - 1 - before, time_major(lengths)[0]])

    def sum(self, values: Tensor) -> Tensor:
        """[tokens] -> [sequences]"""
        return values.new_zeros(len(self.lengths)).index_add(0, self.owner, values)

    def neighbours(self, values: Tensor, offset: int) -> Tensor:
        """For each token, the row `offset` places on, or zeros beyond its sequence."""
        if offset == 0:
            return values
        present = self.after >= offset if offset > 0 else self.before >= -offset
        return values.roll(-offset, dims=0) * present[:, None]


@dataclass(frozen=True)
class DeviceBatch:
    """The arrays of a `Batch` and of its `WordInputs`, under the same names."""

    sequences: Sequences
    features: dict[str, Tensor]
    vectors: Tensor
    characters: Tensor
    ids: Tensor
    word_numbers: Tensor
    pool_groups: Tensor
    sources: Tensor
    scored: Tensor  # the places where `is_scored`

    @classmethod
    def from_batch(cls, batch: Batch, words: WordInputs, device: torch.device) -> "DeviceBatch":
        arrays = [words.vectors, words.characters, words.ids, batch.word_numbers]
        arrays += [batch.pool_groups, batch.sources, batch.is_scored.nonzero()[0]]
        columns = Sequences.columns(batch.lengths)
        places, *tensors = to_device([columns, *arrays, *batch.features.values()], device)
        features = dict(zip(batch.features, tensors[len(arrays) :], strict=True))
        return cls(Sequences(batch.lengths, *places), features, *tensors[: len(arrays)])


def to_device(arrays: Sequence[np.ndarray], device: torch.device) -> list[Tensor]:
    """With CUDA the host does not wait for the copy. On the CPU there is none."""
    tensors = [torch.as_tensor(array) for array in arrays]
    return tensors if device.type == "cpu" else copy_together(tensors, device)


def copy_together(tensors: list[Tensor], device: torch.device) -> list[Tensor]:
    sizes = [tensor.nbytes + -tensor.nbytes % _ALIGNMENT for tensor in tensors]

    def views(buffer: Tensor) -> list[Tensor]:
        pairs = zip(buffer.split(sizes), tensors, strict=True)
        return [room[: like.nbytes].view(like.dtype).view(like.shape) for room, like in pairs]

    # Only CUDA keeps pinned memory alive until it is copied. Apple's MPS would read it once freed.
    is_pinned = device.type == "cuda"
    staged = torch.empty(sum(sizes), dtype=torch.uint8, pin_memory=is_pinned)
    for view, tensor in zip(views(staged), tensors, strict=True):
        view.copy_(tensor)
    return views(staged.to(device, non_blocking=is_pinned))


def to_host(tensors: dict[Any, Tensor]) -> dict[Any, Tensor]:
    """Gives float32 tensors, whose gradients go back to the device in one copy too."""
    if all(tensor.is_cpu for tensor in tensors.values()):
        return {name: tensor.float() for name, tensor in tensors.items()}
    return fetch_together(tensors)


def fetch_together(tensors: dict[Any, Tensor]) -> dict[Any, Tensor]:
    joined = torch.cat([tensor.float().flatten() for tensor in tensors.values()]).cpu()
    parts = joined.split([tensor.numel() for tensor in tensors.values()])
    pairs = zip(tensors.items(), parts, strict=True)
    return {name: part.view(like.shape) for (name, like), part in pairs}

"""Where each token lies in its run, as tensors."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from spacy_crfae.batch import offsets_within, time_major


@dataclass(frozen=True)
class Runs:
    lengths: np.ndarray  # [runs], on the host
    owner: Tensor  # [tokens], the number of the token's run
    before: Tensor  # [tokens], how many tokens precede it in its run
    after: Tensor  # [tokens], how many follow it
    by_step: Tensor  # [tokens], their order in a packed sequence

    @classmethod
    def from_lengths(cls, lengths: np.ndarray, device: torch.device) -> "Runs":
        return cls(lengths, *torch.as_tensor(cls.columns(lengths), device=device))

    @staticmethod
    def columns(lengths: np.ndarray) -> np.ndarray:
        """[4, tokens]: the fields that are tensors"""
        owner = np.repeat(np.arange(len(lengths)), lengths)
        before = offsets_within(lengths)
        return np.stack([owner, before, lengths[owner] - 1 - before, time_major(lengths)[0]])

    def sum(self, values: Tensor) -> Tensor:
        """[tokens] -> [runs]"""
        return values.new_zeros(len(self.lengths)).index_add(0, self.owner, values)

    def neighbours(self, values: Tensor, offset: int) -> Tensor:
        """For each token, the row `offset` places on, or zeros beyond its run."""
        if offset == 0:
            return values
        present = self.after >= offset if offset > 0 else self.before >= -offset
        return values.roll(-offset, dims=0) * present[:, None]

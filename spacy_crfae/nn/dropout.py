"""Dropout as an argument. Modules keep no training mode, so threads can share them."""

from dataclasses import dataclass

import torch
from torch import Tensor

from spacy_crfae.nn.runs import Runs


@dataclass(frozen=True, kw_only=True)
class Dropout:
    """With `locked`, a run's tokens share one mask (Gal and Ghahramani 2016)."""

    rate: float
    locked: bool
    runs: Runs

    def __call__(self, values: Tensor) -> Tensor:
        """[tokens, width] -> the same"""
        if not (self.rate and self.locked):
            return torch.dropout(values, self.rate, train=self.rate > 0)
        ones = values.new_ones(len(self.runs.lengths), values.shape[1])
        return values * torch.dropout(ones, self.rate, train=True).index_select(0, self.runs.owner)

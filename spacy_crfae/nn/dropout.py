"""Dropout as an argument. Modules keep no training mode, so threads can share them."""

from dataclasses import dataclass

import torch
from torch import Tensor

from spacy_crfae.nn.device_batch import Sequences

_LEVELS = 2**16


@dataclass(frozen=True, kw_only=True)
class Dropout:
    """With `locked`, a sequence's tokens share one mask (Gal and Ghahramani 2016)."""

    rate: float
    locked: bool
    sequences: Sequences

    def __call__(self, values: Tensor) -> Tensor:
        """[tokens, width] -> the same"""
        if not (self.locked and _is_felt(self.rate)):
            return drop_elements(values, self.rate)
        ones = values.new_ones(len(self.sequences.lengths), values.shape[1])
        masks = torch.dropout(ones, self.rate, train=True)
        return values * masks.index_select(0, self.sequences.owner)


def drop_elements(values: Tensor, rate: float) -> Tensor:
    """A mask for each element. Drawing 16 bits for each is far quicker than torch's CPU dropout."""
    if not _is_felt(rate):
        return values
    n_dropped = round(rate * _LEVELS)
    if not (values.is_cpu and n_dropped < _LEVELS):
        return torch.dropout(values, rate, train=True)
    bits = torch.empty(-(-values.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
    draws = bits.view(torch.int16)[: values.numel()].view(values.shape)
    is_kept = draws >= n_dropped - _LEVELS // 2
    return values * is_kept.to(values.dtype).mul_(_LEVELS / (_LEVELS - n_dropped))


def _is_felt(rate: float) -> bool:
    return round(rate * _LEVELS) > 0

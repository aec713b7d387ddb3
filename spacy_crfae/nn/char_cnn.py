"""A word's spelling as a vector."""

import math

import torch
from torch import Tensor, nn

from spacy_crfae.nn.dropout import drop_elements
from spacy_crfae.nn.linear import Linear

_WINDOW = 3


class CharCNN(nn.Module):
    """c = max over a word's characters of a width-3 convolution (Ma and Hovy 2016)."""

    def __init__(self, *, n_characters: int, width: int, filters: int, relu: bool) -> None:
        super().__init__()
        self.relu = relu
        self.embed = nn.Embedding(n_characters, width, padding_idx=0)
        self.convolve = Linear(_WINDOW * width, filters)
        limit = math.sqrt(3 / width)
        nn.init.uniform_(self.embed.weight[1:], -limit, limit)

    def forward(self, characters: Tensor, *, dropout: float) -> Tensor:
        """[words, longest word], 0 past a word's end -> [words, filters]"""
        embedded = self.embed(nn.functional.pad(characters, (1, 1)))
        embedded = drop_elements(embedded, dropout)
        longest = characters.shape[1]
        windows = torch.cat([embedded[:, i : i + longest] for i in range(_WINDOW)], dim=2)
        padding = torch.where(characters == 0, -torch.inf, 0.0)[:, :, None]
        pooled = (self.convolve(windows) + padding).max(dim=1).values
        return pooled.relu() if self.relu else pooled

"""Weights in the layout that the kernels read."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from spacy_crfae.compiled import load_kernels
from spacy_crfae.matmul.linear import pack


def kernels() -> Any:
    """None in an install without them."""
    return load_kernels(__package__)


def aligned_copy(values: Tensor) -> np.ndarray:
    copy = kernels().empty(1, values.numel()).reshape(values.shape)
    copy[:] = values.detach().numpy()
    return copy


def packed(weight: Tensor) -> np.ndarray:
    """[..., outputs, inputs] -> [..., strips, inputs, strip width]"""
    return aligned_copy(pack(weight.mT, kernels().PANEL_WIDTH))


class Affine:
    """y = W x + b, followed by zeros up to a whole number of strips."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        self._panels = packed(weight)
        self.width = len(self._panels) * kernels().PANEL_WIDTH
        padded_bias = torch.zeros(self.width, device="cpu")
        if bias is not None:
            padded_bias[: len(bias)] = bias
        self._bias = aligned_copy(padded_bias)

    def __call__(self, inputs: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """[rows, inputs] -> [rows, width]"""
        if out is None:
            out = kernels().empty(len(inputs), self.width)
        kernels().affine(np.ascontiguousarray(inputs, np.float32), self._panels, self._bias, out)
        return out

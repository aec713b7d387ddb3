"""Weights in the layouts that the kernels read."""

import numpy as np

from spacy_crfae import kernels

_LARGEST_WEIGHT = 63


def aligned_copy(values: np.ndarray) -> np.ndarray:
    copy = kernels.fastest().empty(1, values.size).reshape(values.shape)
    copy[:] = values
    return copy


def pack(weight: np.ndarray) -> np.ndarray:
    """[outputs, inputs] -> [strips, inputs, strip width], with zeros to fill the last strip"""
    return aligned_copy(_in_strips(weight))


def pack_quantised(weight: np.ndarray) -> np.ndarray:
    """The same in 8-bit integers, in the layout that `quantised.h` describes."""
    scales = np.abs(weight).max(axis=1, keepdims=True, initial=1e-30) / _LARGEST_WEIGHT
    integers = np.pad(np.rint(np.nan_to_num(weight / scales)), ((0, 0), (0, -weight.shape[1] % 4)))
    sums = 128 * integers.sum(axis=1, keepdims=True)
    columns = [scales.astype(np.float32), sums.astype(np.int32), integers.astype(np.int8)]
    # As integers, since a copy of floats may change the bits of what looks like a NaN.
    strips = _in_strips(np.hstack([np.ascontiguousarray(one).view(np.int32) for one in columns]))
    packed = kernels.fastest().empty(1, strips.size).reshape(strips.shape)
    packed.view(np.int32)[:] = strips
    return packed


def _in_strips(weight: np.ndarray) -> np.ndarray:
    strip_width = kernels.fastest().PANEL_WIDTH or len(weight)
    padded = np.pad(weight, ((0, -len(weight) % strip_width), (0, 0)))
    strips = padded.reshape(len(padded) // strip_width, strip_width, weight.shape[1])
    return strips.transpose(0, 2, 1)

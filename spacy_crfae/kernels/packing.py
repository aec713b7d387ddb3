"""Weights in the layouts that the kernels read."""

import numpy as np

from spacy_crfae import kernels

# `quantised.h` gives the reasons for these.
_LARGEST_WEIGHT, _LARGEST_NORM, _BLOCK, _OFFSET = 63, 147, 64, 128


def aligned_copy(values: np.ndarray) -> np.ndarray:
    copy = kernels.fastest().empty(1, values.size).reshape(values.shape)
    copy[:] = values
    return copy


def pack(weight: np.ndarray) -> np.ndarray:
    """[outputs, inputs] -> [strips, inputs, strip width], with zeros to fill the last strip"""
    return aligned_copy(_in_strips(weight))


def pack_quantised(weight: np.ndarray) -> np.ndarray:
    """The same in 8-bit integers, in the layout that `quantised.h` describes."""
    norms = np.sqrt(_half_block_sums(np.square(weight)).max(axis=1, keepdims=True, initial=0))
    largest = np.abs(weight).max(axis=1, keepdims=True, initial=1e-30)
    scales = np.maximum(largest / _LARGEST_WEIGHT, norms / _LARGEST_NORM)
    integers = np.pad(np.rint(np.nan_to_num(weight / scales)), ((0, 0), (0, -weight.shape[1] % 4)))
    offsets = _OFFSET * _half_block_sums(integers).astype(np.int32)
    columns = [
        scales.astype(np.float32),
        offsets.sum(axis=1, keepdims=True, dtype=np.int32),
        integers.astype(np.int8),
        (-offsets).astype(np.int16),  # which wraps around, as the sums that start there do
    ]
    # As integers, since a copy of floats may change the bits of what looks like a NaN.
    strips = _in_strips(np.hstack([np.ascontiguousarray(one).view(np.int32) for one in columns]))
    packed = kernels.fastest().empty(1, strips.size).reshape(strips.shape)
    packed.view(np.int32)[:] = strips
    return packed


def _half_block_sums(values: np.ndarray) -> np.ndarray:
    """[rows, depth] -> [rows, 2 * blocks]: of the first two of every four, and of the last two"""
    steps, n_sums = np.arange(values.shape[1]), 2 * -(-values.shape[1] // _BLOCK)
    sum_of_step = 2 * (steps // _BLOCK) + steps % 4 // 2
    return values @ np.eye(n_sums, dtype=values.dtype)[sum_of_step]


def _in_strips(weight: np.ndarray) -> np.ndarray:
    strip_width = kernels.fastest().PANEL_WIDTH or len(weight)
    padded = np.pad(weight, ((0, -len(weight) % strip_width), (0, 0)))
    strips = padded.reshape(len(padded) // strip_width, strip_width, weight.shape[1])
    return strips.transpose(0, 2, 1)

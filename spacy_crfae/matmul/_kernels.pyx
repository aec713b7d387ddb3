# cython: language_level=3, boundscheck=False, wraparound=False
"""A matrix product without the GIL. `_product.h` does the work."""

import numpy as np

from libc.stdint cimport int64_t


cdef extern from "_product.h" nogil:
    enum: SCRATCH_SIZE

    ctypedef struct Factor:
        const float* data
        int64_t across, along

    int has_avx512()
    int is_amd()
    void add_product(Factor, Factor, int64_t, int64_t, int64_t, float* out, float* scratch)


IS_SUPPORTED = bool(has_avx512())
IS_AMD = bool(is_amd())


def accumulate(const float[:, :] left, const float[:, :] right, float[:, ::1] out):
    """out += left @ right"""
    cdef int64_t rows = out.shape[0], columns = out.shape[1], depth = left.shape[1], size = 4
    if not IS_SUPPORTED:
        raise RuntimeError("this product needs AVX-512")
    if left.shape[0] != rows or right.shape[0] != depth or right.shape[1] != columns:
        raise ValueError(f"cannot add {np.shape(left)} @ {np.shape(right)} to {np.shape(out)}")
    if not (rows and columns and depth):
        return
    cdef float[::1] scratch = np.empty(SCRATCH_SIZE, np.float32)
    cdef Factor a = Factor(&left[0, 0], left.strides[0] // size, left.strides[1] // size)
    cdef Factor b = Factor(&right[0, 0], right.strides[1] // size, right.strides[0] // size)
    with nogil:
        add_product(a, b, rows, columns, depth, &out[0, 0], &scratch[0])

# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""All compiled code. The numeric kernels release the GIL, and `kernels.h` holds the vectorised ones."""

import os

import numpy as np

from spacy_crfae.kernels import plain_text

cimport cython
from cpython.object cimport PyObject
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.math cimport INFINITY, exp, expf, log
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t, uintptr_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset


cdef extern from "kernels.h" nogil:
    enum: GROUP, PANEL, PRODUCT_SCRATCH

    ctypedef struct Sequences:
        int64_t count
        const int64_t* starts
        const int64_t* lengths

    ctypedef struct Table:
        const float* data
        int64_t stride
        const int64_t* rows

    ctypedef void (*Product)(int64_t, const float*, int64_t, const float*, int64_t, float*, float*)

    ctypedef struct ScaledChain:
        int64_t n_labels
        Sequences sequences
        const float* scores
        const uint8_t* allowed
        float sharpness
        const float* onwards
        const float* backwards
        const float* within
        const float* edges
        float* alpha
        float* ratios
        float* marginals
        double* log_partitions

    ctypedef struct Prediction:
        int64_t width, n_tables
        Sequences sequences
        const Table* tables
        const float* panels
        float* states
        Product quantised
        int64_t panel_rows

    ctypedef struct Training:
        int64_t width
        Sequences sequences
        const float* panels
        float* gates
        float* cells
        float* states
        Product rounded
        float* spare

    ctypedef struct Factor:
        const float* data
        int64_t across, along

    int64_t padded(int64_t columns)
    int64_t lstm_scratch(int64_t width)
    int best_instruction_set()
    int is_amd()
    int64_t strip_rows(int64_t depth)
    int64_t quantised_scratch(int64_t depth)
    int64_t chain_scratch(int64_t n_labels)
    Product quantised_product(int instructions)
    void run_affine(
        int64_t, const float*, int64_t, const float*, const float*, int64_t, float*, Product, float*, int
    )
    void run_chain(const ScaledChain* chain, float* scratch, int instructions)
    void run_prediction(const Prediction* lstm, float* scratch, int instructions)
    void run_training(const Training* lstm, float* scratch, int backward, int instructions)
    void add_product(Factor, Factor, int64_t, int64_t, int64_t, float* out, float* scratch)
    void add_rounded_product(Factor, Factor, int64_t, int64_t, int64_t, float*, float*, float*)
    int has_bfloat16()
    Product rounded_product()


cdef int best = best_instruction_set()

cdef Py_ssize_t MOST_CHUNKS = plain_text.MOST_CHUNKS

PANEL_WIDTH = PANEL
HAS_AVX512 = best == 2
HAS_BFLOAT16 = bool(has_bfloat16())
IS_AMD = bool(is_amd())
# 0 is plain C, 1 is AVX2 or NEON, and 2 is AVX-512. Tests lower this, to run the others.
instruction_set = best


cdef int instructions():
    return min(instruction_set, best)


cdef int64_t[:, ::1] longest_first(lengths):
    """[2, sequences]: the start and the length of each."""
    order = (-lengths).argsort(kind="stable")
    return np.array([(lengths.cumsum() - lengths)[order], lengths[order]], np.int64)


def empty(Py_ssize_t rows, Py_ssize_t columns):
    """float32, starting on a cache line, so that no vector straddles two."""
    spacious = np.empty(rows * columns + 16, np.float32)
    cdef float[::1] view = spacious
    cdef Py_ssize_t skip = (64 - <uintptr_t>&view[0] % 64) // 4
    return spacious[skip : skip + rows * columns].reshape(rows, columns)


include "crf.pxi"
include "scaled_crf.pxi"
include "prediction.pxi"
include "training.pxi"
include "lexemes.pxi"
include "store.pxi"
include "chunks.pxi"
include "survey.pxi"

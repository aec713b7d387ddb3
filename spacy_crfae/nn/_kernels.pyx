# cython: language_level=3, boundscheck=False, wraparound=False
"""The BiLSTM's recurrence, without the GIL. `_lstm.h` does the work."""

import numpy as np

from libc.stdint cimport int64_t


cdef extern from "_lstm.h" nogil:
    enum: PANEL

    ctypedef struct Direction:
        int64_t width, n_runs
        int reverse
        const int64_t* starts
        const int64_t* lengths
        const float* panels
        float* gates
        float* cells
        float* states

    int64_t scratch_size(int64_t width)
    int best_instruction_set()
    void run_direction(const Direction* lstm, float* scratch, int backward, int instructions)


PANEL_WIDTH = PANEL
BEST_INSTRUCTION_SET = best_instruction_set()


def recur(
    float[:, :, ::1] gates,
    float[:, :, ::1] cells,
    float[:, :, ::1] states,
    const float[:, :, :, ::1] panels,
    lengths,
    *,
    bint backward,
    int instruction_set,
):
    """Run both directions in place. Arrays are [tokens, 2, ...]; `panels` is [2, strips, ...].

    Forward, `gates` turns from the input's share into the activations, and `cells` and `states`
    are filled. Backward, `states` holds their gradient, and `gates` turns into its own.
    """
    cdef int64_t n_tokens = states.shape[0], width = states.shape[2]
    depth, columns = (4 * width, width) if backward else (width, 4 * width)
    shapes = [np.shape(gates), np.shape(cells), np.shape(states), np.shape(panels)]
    expected = [(n_tokens, 2, size) for size in (4 * width, width, width)]
    expected.append((2, -(-columns // PANEL_WIDTH), depth, PANEL_WIDTH))
    if shapes != expected or lengths.sum() != n_tokens or lengths.min() < 1:
        raise ValueError(f"expected shapes {expected} for lengths {lengths}; got {shapes}")

    order = np.argsort(-lengths, kind="stable")
    cdef int64_t[::1] starts = (np.cumsum(lengths) - lengths)[order].astype(np.int64)
    cdef int64_t[::1] sorted_lengths = lengths[order].astype(np.int64)
    cdef float[::1] scratch = np.empty(scratch_size(width), np.float32)
    cdef Direction lstm
    lstm.width, lstm.n_runs = width, starts.shape[0]
    lstm.starts, lstm.lengths = &starts[0], &sorted_lengths[0]
    lstm.gates, lstm.cells, lstm.states = &gates[0, 0, 0], &cells[0, 0, 0], &states[0, 0, 0]
    instruction_set = min(instruction_set, best_instruction_set())
    for reverse in range(2):
        lstm.reverse, lstm.panels = reverse, &panels[reverse, 0, 0, 0]
        with nogil:
            run_direction(&lstm, &scratch[0], backward, instruction_set)

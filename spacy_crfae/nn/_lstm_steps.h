/* The LSTM recurrence and its gradient, for one instruction set. */

TARGET static void NAMED(forward)(const Direction *lstm, float *scratch) {
    const int64_t width = lstm->width, stride = padded(4 * width);
    float *recurrent = scratch;               /* [GROUP, stride] */
    float *states = scratch + GROUP * stride; /* [GROUP, width] */
    float *cells = states + GROUP * width;    /* [GROUP, width] */
    for (int64_t first = 0; first < lstm->n_runs; first += GROUP) {
        const int64_t size = group_size(lstm->n_runs, first);
        memset(recurrent, 0, sizeof(float) * size * stride);
        memset(cells, 0, sizeof(float) * size * width);
        for (int64_t step = 0; step < lstm->lengths[first]; step++) {
            const int64_t active = count_active(lstm->lengths, lstm->n_runs, first, step);
            if (step) NAMED(multiply)(active, states, width, lstm->panels, 4 * width, recurrent);
            for (int64_t row = 0; row < active; row++) {
                const int64_t at = place(lstm, first + row, step);
                step_forward(width, lstm->gates + 4 * at, recurrent + row * stride,
                             cells + row * width, states + row * width);
                memcpy(lstm->cells + at, cells + row * width, sizeof(float) * width);
                memcpy(lstm->states + at, states + row * width, sizeof(float) * width);
            }
        }
    }
}

/* Here `states` holds the gradient of the states, and `gates` is replaced by its gradient. */
TARGET static void NAMED(backward)(const Direction *lstm, float *scratch) {
    const int64_t width = lstm->width, stride = padded(width);
    float *d_recurrent = scratch;               /* [GROUP, stride] */
    float *d_cells = scratch + GROUP * stride;  /* [GROUP, width] */
    float *no_cell = d_cells + GROUP * width;   /* [width] */
    float *d_gates = no_cell + width;           /* [GROUP, 4 * width] */
    for (int64_t first = 0; first < lstm->n_runs; first += GROUP) {
        memset(scratch, 0, sizeof(float) * (d_gates - scratch));
        for (int64_t step = lstm->lengths[first] - 1; step >= 0; step--) {
            const int64_t active = count_active(lstm->lengths, lstm->n_runs, first, step);
            for (int64_t row = 0; row < active; row++) {
                const int64_t at = place(lstm, first + row, step);
                const float *before = step ? lstm->cells + place(lstm, first + row, step - 1)
                                           : no_cell;
                step_backward(width, lstm->gates + 4 * at, lstm->cells + at, before,
                              lstm->states + at, d_recurrent + row * stride,
                              d_cells + row * width, d_gates + row * 4 * width);
                memcpy(lstm->gates + 4 * at, d_gates + row * 4 * width, sizeof(float) * 4 * width);
            }
            if (step) NAMED(multiply)(active, d_gates, 4 * width, lstm->panels, width, d_recurrent);
        }
    }
}

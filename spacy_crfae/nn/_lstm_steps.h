/* The LSTM recurrence for one instruction set. _lstm.h includes this once for each, with
 * NAMED(name), TARGET, LANES (floats in a vector) and ROWS (rows whose sums fit in registers). */

typedef float NAMED(vector) __attribute__((vector_size(4 * LANES), aligned(4)));

/* out[rows, PANEL] = left[rows, depth] @ panel[depth, PANEL]. `rows` is a constant once inlined. */
TARGET INLINE void NAMED(multiply_tile)(const int rows, const float *left, int64_t depth,
                                        const float *panel, float *out, int64_t out_stride) {
    NAMED(vector) sums[ROWS][PANEL / LANES];
    UNROLL for (int row = 0; row < rows; row++)
        UNROLL for (int part = 0; part < PANEL / LANES; part++)
            sums[row][part] = (NAMED(vector)){0};
    for (int64_t k = 0; k < depth; k++) {
        const NAMED(vector) *weights = (const NAMED(vector) *)(panel + k * PANEL);
        UNROLL for (int row = 0; row < rows; row++)
            UNROLL for (int part = 0; part < PANEL / LANES; part++)
                sums[row][part] += left[row * depth + k] * weights[part];
    }
    UNROLL for (int row = 0; row < rows; row++)
        UNROLL for (int part = 0; part < PANEL / LANES; part++)
            ((NAMED(vector) *)(out + row * out_stride))[part] = sums[row][part];
}

/* out[rows, padded(columns)] = left[rows, depth] @ the matrix that `panels` holds. */
TARGET static void NAMED(multiply)(int64_t rows, const float *left, int64_t depth,
                                   const float *panels, int64_t columns, float *out) {
    const int64_t stride = padded(columns);
    for (int64_t column = 0; column < stride; column += PANEL) {
        int64_t row = 0;
#define TILES_OF(size)                                                             \
    for (; (size) <= ROWS && row + (size) <= rows; row += (size))                  \
        NAMED(multiply_tile)(size, left + row * depth, depth, panels + column * depth, \
                             out + row * stride + column, stride);
        TILES_OF(ROWS) TILES_OF(8) TILES_OF(5) TILES_OF(4) TILES_OF(3) TILES_OF(2) TILES_OF(1)
#undef TILES_OF
    }
}

TARGET static void NAMED(forward)(const Direction *lstm, float *scratch) {
    const int64_t width = lstm->width, stride = padded(4 * width);
    float *recurrent = scratch;               /* [GROUP, stride] */
    float *states = scratch + GROUP * stride; /* [GROUP, width] */
    float *cells = states + GROUP * width;    /* [GROUP, width] */
    for (int64_t first = 0; first < lstm->n_runs; first += GROUP) {
        const int64_t size = group_size(lstm, first);
        memset(recurrent, 0, sizeof(float) * size * stride);
        memset(cells, 0, sizeof(float) * size * width);
        for (int64_t step = 0; step < lstm->lengths[first]; step++) {
            const int64_t active = count_active(lstm, first, step);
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
            const int64_t active = count_active(lstm, first, step);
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

#undef NAMED
#undef TARGET
#undef LANES
#undef ROWS

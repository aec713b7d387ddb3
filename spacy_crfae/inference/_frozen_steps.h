/* The prediction routines for one instruction set. */

/* out[rows, columns] = left[rows, depth] @ panels + bias. `columns` is a multiple of PANEL. */
TARGET static void NAMED(affine)(int64_t rows, const float *left, int64_t depth,
                                 const float *panels, const float *bias, int64_t columns,
                                 float *out) {
    for (int64_t first = 0; first < rows; first += GROUP) {
        const int64_t size = group_size(rows, first);
        NAMED(multiply)(size, left + first * depth, depth, panels, columns, out + first * columns);
        for (int64_t row = first; row < first + size; row++)
            add(columns, bias, out + row * columns);
    }
}

TARGET static void NAMED(recur)(const BiLSTM *lstm, int reverse, float *scratch) {
    const int64_t width = lstm->width, stride = padded(4 * width);
    const float *panels = lstm->panels + reverse * stride * width;
    float *gates = scratch;                   /* [GROUP, stride] */
    float *states = scratch + GROUP * stride; /* [GROUP, width] */
    float *cells = states + GROUP * width;    /* [GROUP, width] */
    for (int64_t first = 0; first < lstm->n_runs; first += GROUP) {
        const int64_t size = group_size(lstm->n_runs, first);
        memset(gates, 0, sizeof(float) * size * stride);
        memset(cells, 0, sizeof(float) * size * width);
        for (int64_t step = 0; step < lstm->lengths[first]; step++) {
            const int64_t active = count_active(lstm->lengths, lstm->n_runs, first, step);
            if (step) NAMED(multiply)(active, states, width, panels, 4 * width, gates);
            for (int64_t row = 0; row < active; row++) {
                const int64_t token = token_at(lstm, reverse, first + row, step);
                for (int64_t table = 1; table < lstm->n_tables; table++)
                    add(4 * width, share(lstm, table, token, reverse), gates + row * stride);
                advance(width, share(lstm, 0, token, reverse), gates + row * stride,
                        cells + row * width, states + row * width);
                memcpy(lstm->states + (2 * token + reverse) * width, states + row * width,
                       sizeof(float) * width);
            }
        }
    }
}

/* One direction of the LSTM's recurrence in training, and its gradient. */

/* Where a step of a sequence lies in `cells` and `states`. */
#define PLACE(sequence, step) ((2 * token_at(sequences, reverse, sequence, step) + reverse) * width)

TARGET INLINE void NAMED(recur)(const Training *lstm, int64_t rows, const float *left, int64_t depth,
                                const float *panels, int64_t columns, float *out) {
    if (lstm->rounded) lstm->rounded(rows, left, depth, panels, columns, out, lstm->spare);
    else NAMED(multiply)(rows, left, depth, panels, columns, out);
}

/* `gates` comes in as the input's share of each gate, and leaves as the activations. */
TARGET static void NAMED(forward)(const Training *lstm, int reverse, float *scratch) {
    const Sequences *sequences = &lstm->sequences;
    const int64_t width = lstm->width, stride = padded(4 * width);
    const float *panels = lstm->panels + reverse * stride * width / (lstm->rounded ? 2 : 1);
    float *recurrent = scratch;               /* [GROUP, stride] */
    float *states = scratch + GROUP * stride; /* [GROUP, width] */
    float *cells = states + GROUP * width;    /* [GROUP, width] */
    for (int64_t first = 0; first < sequences->count; first += GROUP) {
        const int64_t size = least(sequences->count - first, GROUP);
        memset(recurrent, 0, sizeof(float) * size * stride);
        memset(cells, 0, sizeof(float) * size * width);
        for (int64_t step = 0; step < sequences->lengths[first]; step++) {
            const int64_t active = count_active(sequences, first, step);
            if (step) NAMED(recur)(lstm, active, states, width, panels, 4 * width, recurrent);
            for (int64_t row = 0; row < active; row++) {
                const int64_t at = PLACE(first + row, step);
                float *gates = lstm->gates + 4 * at;
                NAMED(advance)(width, gates, recurrent + row * stride, cells + row * width,
                               states + row * width, gates);
                memcpy(lstm->cells + at, cells + row * width, sizeof(float) * width);
                memcpy(lstm->states + at, states + row * width, sizeof(float) * width);
            }
        }
    }
}

TARGET INLINE void NAMED(step_back)(int64_t width, const float *gates, const float *cell,
                                    const float *cell_before, const float *d_state,
                                    const float *d_recurrent, float *d_cell, float *d_gates) {
#define SIGMOID_SLOPE(y) MUL(y, SUB(ALL(1.0f), y))
#define TANH_SLOPE(y) SUB(ALL(1.0f), MUL(y, y))
    FOR_EACH_VECTOR(width) {
        const VECTOR input = GET(gates), forget = GET(gates + width);
        const VECTOR candidate = GET(gates + 2 * width), output = GET(gates + 3 * width);
        const VECTOR squashed = NAMED(tanh)(GET(cell));
        const VECTOR d_out = ADD(GET(d_state), GET(d_recurrent));
        const VECTOR d_inner = MUL_ADD(MUL(d_out, output), TANH_SLOPE(squashed), GET(d_cell));
        PUT(d_gates, MUL(MUL(d_inner, candidate), SIGMOID_SLOPE(input)));
        PUT(d_gates + width, MUL(MUL(d_inner, GET(cell_before)), SIGMOID_SLOPE(forget)));
        PUT(d_gates + 2 * width, MUL(MUL(d_inner, input), TANH_SLOPE(candidate)));
        PUT(d_gates + 3 * width, MUL(MUL(d_out, squashed), SIGMOID_SLOPE(output)));
        PUT(d_cell, MUL(d_inner, forget));
    }
}

/* Here `states` holds the gradient of the states, and `gates` is replaced by its gradient. */
TARGET static void NAMED(backward)(const Training *lstm, int reverse, float *scratch) {
    const Sequences *sequences = &lstm->sequences;
    const int64_t width = lstm->width, stride = padded(width);
    const float *panels = lstm->panels + reverse * stride * 4 * width / (lstm->rounded ? 2 : 1);
    float *d_recurrent = scratch;              /* [GROUP, stride] */
    float *d_cells = scratch + GROUP * stride; /* [GROUP, width] */
    float *no_cell = d_cells + GROUP * width;  /* [width] */
    float *d_gates = no_cell + width;          /* [GROUP, 4 * width] */
    for (int64_t first = 0; first < sequences->count; first += GROUP) {
        memset(scratch, 0, sizeof(float) * (d_gates - scratch));
        for (int64_t step = sequences->lengths[first] - 1; step >= 0; step--) {
            const int64_t active = count_active(sequences, first, step);
            for (int64_t row = 0; row < active; row++) {
                const int64_t at = PLACE(first + row, step);
                const float *before = step ? lstm->cells + PLACE(first + row, step - 1) : no_cell;
                NAMED(step_back)(width, lstm->gates + 4 * at, lstm->cells + at, before,
                                 lstm->states + at, d_recurrent + row * stride,
                                 d_cells + row * width, d_gates + row * 4 * width);
                memcpy(lstm->gates + 4 * at, d_gates + row * 4 * width, sizeof(float) * 4 * width);
            }
            if (step) NAMED(recur)(lstm, active, d_gates, 4 * width, panels, width, d_recurrent);
        }
    }
}

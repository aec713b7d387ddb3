/* The products and the recurrence for prediction, which keeps nothing for a gradient.
 *
 * A library's LSTM multiplies every token's input, and pads its batches. This one looks the product
 * up by word, and skips the padding. A library's product would pack the weights again on each call.
 * docs/benchmarks.md holds both against ONNX Runtime. */

/* out[rows, columns] = left[rows, depth] @ panels + bias. `columns` is a multiple of PANEL. */
TARGET static void NAMED(affine)(int64_t rows, const float *left, int64_t depth,
                                 const float *panels, const float *bias, int64_t columns,
                                 float *out, Product quantised, float *scratch) {
    for (int64_t first = 0; first < rows; first += GROUP) {
        const int64_t size = least(rows - first, GROUP);
        const float *some = left + first * depth;
        if (quantised) quantised(size, some, depth, panels, columns, out + first * columns, scratch);
        else NAMED(multiply)(size, some, depth, panels, columns, out + first * columns);
        for (int64_t row = first; row < first + size; row++)
            NAMED(add)(columns, bias, out + row * columns);
    }
}

#if LANES > 1
/* Of any of a row's values that meet in one 16-bit sum. See quantised.h. */
TARGET INLINE float NAMED(largest_norm)(int64_t depth, const float *row) {
    float largest = 0.0f;
    for (int64_t first = 0; first < depth; first += BLOCK) {
        VECTOR squares = ALL(0.0f);
        FOR_EACH_VECTOR(least(depth - first, BLOCK))
            squares = MUL_ADD(GET(row + first), GET(row + first), squares);
        float lanes[LANES], halves[2] = {0.0f, 0.0f};
        STORE(lanes, squares);
        UNROLL for (int lane = 0; lane < LANES; lane++) halves[lane / 2 % 2] += lanes[lane];
        largest = largest_of(largest, largest_of(halves[0], halves[1]));
    }
    return sqrtf(largest);
}
#endif

typedef struct { VECTOR above, below; } NAMED(Fraction);

/* tanh to within 0.0002, which is less than 8-bit products lose. This is Lambert's fraction. */
TARGET INLINE NAMED(Fraction) NAMED(rough_tanh)(VECTOR x) {
    x = LESSER(ALL(4.8f), GREATER(ALL(-4.8f), x));
    const VECTOR square = MUL(x, x);
    VECTOR above = MUL_ADD(ADD(square, ALL(378.0f)), square, ALL(17325.0f));
    VECTOR below = MUL_ADD(MUL_ADD(square, ALL(28.0f), ALL(3150.0f)), square, ALL(62370.0f));
    NAMED(Fraction) result;
    result.above = MUL(MUL_ADD(above, square, ALL(135135.0f)), x);
    result.below = MUL_ADD(below, square, ALL(135135.0f));
    return result;
}

TARGET INLINE NAMED(Fraction) NAMED(rough_sigmoid)(VECTOR x) {
    NAMED(Fraction) result = NAMED(rough_tanh)(MUL(x, ALL(0.5f)));
    result.above = ADD(result.above, result.below);
    result.below = ADD(result.below, result.below);
    return result;
}

/* As `advance`, with three divisions in place of five, and no exponential. */
TARGET INLINE void NAMED(advance_roughly)(int64_t width, const float *first, const float *second,
                                          float *cell, float *state) {
#define GATE(number) ADD(GET(first + (number) * width), GET(second + (number) * width))
#define TIMES(a, b) DIV(MUL(a.above, b.above), MUL(a.below, b.below))
    FOR_EACH_VECTOR(width) {
        const NAMED(Fraction) input = NAMED(rough_sigmoid)(GATE(0));
        const NAMED(Fraction) forget = NAMED(rough_sigmoid)(GATE(1));
        const NAMED(Fraction) candidate = NAMED(rough_tanh)(GATE(2));
        PUT(cell, MUL_ADD(DIV(forget.above, forget.below), GET(cell), TIMES(input, candidate)));
    }
    FOR_EACH_VECTOR(width) {
        const NAMED(Fraction) output = NAMED(rough_sigmoid)(GATE(3));
        const NAMED(Fraction) squashed = NAMED(rough_tanh)(GET(cell));
        PUT(state, TIMES(output, squashed));
    }
#undef TIMES
#undef GATE
}

TARGET static void NAMED(predict)(const Prediction *lstm, int reverse, float *scratch) {
    const Sequences *sequences = &lstm->sequences;
    const int64_t width = lstm->width, stride = padded(4 * width);
    const float *panels = lstm->panels + reverse * stride * lstm->panel_rows;
    float *gates = scratch;                   /* [GROUP, stride] */
    float *states = scratch + GROUP * stride; /* [GROUP, width] */
    float *cells = states + GROUP * width;    /* [GROUP, width] */
    float *spare = cells + GROUP * width;
    for (int64_t first = 0; first < sequences->count; first += GROUP) {
        const int64_t size = least(sequences->count - first, GROUP);
        memset(gates, 0, sizeof(float) * size * stride);
        memset(cells, 0, sizeof(float) * size * width);
        for (int64_t step = 0; step < sequences->lengths[first]; step++) {
            const int64_t active = count_active(sequences, first, step);
            if (step && lstm->quantised)
                lstm->quantised(active, states, width, panels, 4 * width, gates, spare);
            else if (step) NAMED(multiply)(active, states, width, panels, 4 * width, gates);
            for (int64_t row = 0; row < active; row++) {
                const int64_t token = token_at(sequences, reverse, first + row, step);
                float *gate = gates + row * stride, *state = states + row * width;
                for (int64_t table = 1; table < lstm->n_tables; table++)
                    NAMED(add)(4 * width, share_of_gates(lstm, table, token, reverse), gate);
                const float *share = share_of_gates(lstm, 0, token, reverse);
                if (lstm->quantised)
                    NAMED(advance_roughly)(width, share, gate, cells + row * width, state);
                else NAMED(advance)(width, share, gate, cells + row * width, state, NULL);
                memcpy(lstm->states + (2 * token + reverse) * width, state, sizeof(float) * width);
            }
        }
    }
}

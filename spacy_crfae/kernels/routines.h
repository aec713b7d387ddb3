/* The routines for the one instruction set that instruction_sets.h has just described. */

/* Both move `count` floats, or a whole vector if that is fewer. */
TARGET INLINE VECTOR NAMED(load)(int64_t count, const float *from) {
    if (count >= LANES) return LOAD(from);
    return LOAD_FIRST(count, from);
}

TARGET INLINE void NAMED(store)(int64_t count, float *to, VECTOR x) {
    if (count >= LANES) STORE(to, x);
    else STORE_FIRST(count, to, x);
}

/* For use inside FOR_EACH_VECTOR. */
#define FOR_EACH_VECTOR(size) for (int64_t i = 0, left = (size); left > 0; i += LANES, left -= LANES)
#define GET(array) NAMED(load)(left, (array) + i)
#define PUT(array, x) NAMED(store)(left, (array) + i, x)

/* e^x = 2^n * e^r with |r| <= ln(2) / 2, to float precision. */
TARGET INLINE VECTOR NAMED(exponential)(VECTOR x) {
    const VECTOR rounder = ALL(12582912.0f); /* 1.5 * 2^23: adding it leaves n in the low bits */
    x = GREATER(ALL(-30.0f), x);
    x = LESSER(ALL(30.0f), x);
    const VECTOR n = MUL_ADD(x, ALL(1.44269504f), rounder);
    const VECTOR r = MUL_ADD(SUB(n, rounder), ALL(-0.693147181f), x);
    VECTOR series = MUL_ADD(r, ALL(1 / 720.0f), ALL(1 / 120.0f));
    series = MUL_ADD(r, MUL_ADD(r, series, ALL(1 / 24.0f)), ALL(1 / 6.0f));
    series = MUL_ADD(r, MUL_ADD(r, series, ALL(0.5f)), ALL(1.0f));
    return MUL(TO_EXPONENT(n), MUL_ADD(r, series, ALL(1.0f)));
}

TARGET INLINE VECTOR NAMED(sigmoid)(VECTOR x) {
    return DIV(ALL(1.0f), ADD(ALL(1.0f), NAMED(exponential)(SUB(ALL(0.0f), x))));
}

TARGET INLINE VECTOR NAMED(tanh)(VECTOR x) {
    return MUL_ADD(ALL(2.0f), NAMED(sigmoid)(ADD(x, x)), ALL(-1.0f));
}

TARGET INLINE void NAMED(add)(int64_t size, const float *values, float *total) {
    FOR_EACH_VECTOR(size) PUT(total, ADD(GET(total), GET(values)));
}

/* One step of one sequence. Each gate's input is first[i] + second[i]. Training passes `kept`,
 * which gets the gates' activations. */
TARGET INLINE void NAMED(advance)(int64_t width, const float *first, const float *second,
                                  float *cell, float *state, float *kept) {
#define GATE(number) ADD(GET(first + (number) * width), GET(second + (number) * width))
    FOR_EACH_VECTOR(width) {
        const VECTOR input = NAMED(sigmoid)(GATE(0)), forget = NAMED(sigmoid)(GATE(1));
        const VECTOR candidate = NAMED(tanh)(GATE(2)), output = NAMED(sigmoid)(GATE(3));
        const VECTOR new_cell = MUL_ADD(forget, GET(cell), MUL(input, candidate));
        PUT(cell, new_cell);
        PUT(state, output);
        if (!kept) continue;
        PUT(kept, input);
        PUT(kept + width, forget);
        PUT(kept + 2 * width, candidate);
        PUT(kept + 3 * width, output);
    }
#undef GATE
    /* A loop of its own, so that the processor need not wait for each new cell. */
    FOR_EACH_VECTOR(width) PUT(state, MUL(GET(state), NAMED(tanh)(GET(cell))));
}

/* out[rows, PANEL] = left[rows, depth] @ panel[depth, PANEL]. `rows` is a constant once inlined. */
TARGET INLINE void NAMED(multiply_tile)(const int rows, const float *left, int64_t depth,
                                        const float *panel, float *out, int64_t out_stride) {
#define FOR_EACH_SUM                           \
    UNROLL for (int row = 0; row < rows; row++) \
        UNROLL for (int part = 0; part < PANEL / LANES; part++)
    VECTOR sums[ROWS][PANEL / LANES];
    FOR_EACH_SUM sums[row][part] = ALL(0.0f);
    for (int64_t k = 0; k < depth; k++)
        FOR_EACH_SUM sums[row][part] = MUL_ADD(
            ALL(left[row * depth + k]), LOAD(panel + k * PANEL + part * LANES), sums[row][part]);
    FOR_EACH_SUM STORE(out + row * out_stride + part * LANES, sums[row][part]);
#undef FOR_EACH_SUM
}

/* out[rows, padded(columns)] = left[rows, depth] @ the matrix that `panels` holds. */
TARGET static void NAMED(multiply)(int64_t rows, const float *left, int64_t depth,
                                   const float *panels, int64_t columns, float *out) {
    const int64_t stride = padded(columns);
    for (int64_t column = 0; column < stride; column += PANEL) {
        int64_t row = 0;
#define TILES_OF(size)                                                                 \
    for (; (size) <= ROWS && row + (size) <= rows; row += (size))                      \
        NAMED(multiply_tile)(size, left + row * depth, depth, panels + column * depth, \
                             out + row * stride + column, stride);
        TILES_OF(ROWS) TILES_OF(8) TILES_OF(5) TILES_OF(4) TILES_OF(3) TILES_OF(2) TILES_OF(1)
#undef TILES_OF
    }
}

#include "chain_routines.h"
#include "prediction_routines.h"
#include "training_routines.h"

#undef NAMED
#undef TARGET
#undef VECTOR
#undef LANES
#undef ROWS
#undef LOAD
#undef STORE
#undef LOAD_FIRST
#undef STORE_FIRST
#undef ALL
#undef ADD
#undef SUB
#undef MUL
#undef DIV
#undef MUL_ADD
#undef LESSER
#undef GREATER
#undef TO_EXPONENT

/* The 8-bit product for the one instruction set that quantised.h has just described. */

/* Fills `bytes` with the row scaled to within 127 and LARGEST_NORM, and returns the inverse scale.
 * That is not finite if any value is not, so a NaN is passed on. */
TARGET INLINE float NAMED(quantise)(int64_t depth, const float *RESTRICT row,
                                    uint8_t *RESTRICT bytes) {
    union { float value; int32_t bits; } largest = {1e-30f};
    int32_t top = largest.bits;
    for (int64_t k = 0; k < depth; k++) { /* as integers, since compilers vectorise that maximum */
        int32_t bits;
        memcpy(&bits, row + k, sizeof bits);
        bits &= 0x7fffffff;
        top = bits > top ? bits : top;
    }
    largest.bits = top;
    const float by_value = largest.value / 127.0f;
    const float by_norm = NORM(depth, row) / LARGEST_NORM;
    const float scale = by_norm > by_value ? by_norm : by_value, factor = 1.0f / scale;
    for (int64_t k = 0; k < depth; k++) {
        /* Adding 1.5 * 2^23 leaves the nearest integer in the low bits. */
        const float shifted = row[k] * factor + (12582912.0f + OFFSET);
        uint32_t bits;
        memcpy(&bits, &shifted, sizeof bits);
        bytes[k] = (uint8_t)bits;
    }
    for (int64_t k = depth; k % 4; k++) bytes[k] = OFFSET;
    return scale;
}

TARGET INLINE void NAMED(multiply_byte_tile)(const int rows, const uint8_t *left, int64_t n_quads,
                                             const float *row_scales, const float *strip,
                                             float *out, int64_t out_stride) {
#define FOR_EACH_SUM                           \
    UNROLL for (int row = 0; row < rows; row++) \
        UNROLL for (int part = 0; part < PANEL / LANES; part++)
#define ADD_PRODUCTS(to, first, last)                                                       \
    for (int64_t k = (first); k < (last); k++) FOR_EACH_SUM {                               \
        const float *weights = strip + (STRIP_HEADER + k) * PANEL + part * LANES;           \
        int32_t four;                                                                       \
        memcpy(&four, left + 4 * (row * n_quads + k), sizeof four);                         \
        to[row][part] = DOT(to[row][part], ALL_INTS(four), LOAD_INTS(weights));             \
        KEEP_IN_REGISTER(to[row][part]);                                                    \
    }
    INTS sums[ROWS][PANEL / LANES];
    FOR_EACH_SUM sums[row][part] = FIRST_SUM(strip + PANEL + part * LANES);
#if defined(WIDEN)
    const float *starts = strip + (STRIP_HEADER + n_quads) * PANEL;
    for (int64_t first = 0; first < n_quads; first += BLOCK / 4, starts += PANEL) {
        const int64_t last = least(first + BLOCK / 4, n_quads);
        INTS narrow[ROWS][PANEL / LANES];
        FOR_EACH_SUM narrow[row][part] = LOAD_INTS(starts + part * LANES);
        ADD_PRODUCTS(narrow, first, last)
        FOR_EACH_SUM sums[row][part] = WIDEN(sums[row][part], narrow[row][part]);
    }
#else
    ADD_PRODUCTS(sums, 0, n_quads)
#endif
#undef ADD_PRODUCTS
    FOR_EACH_SUM STORE_SCALED(out + row * out_stride + part * LANES, sums[row][part],
                              strip + part * LANES, row_scales[row]);
#undef FOR_EACH_SUM
}

/* As `multiply`, for at most GROUP rows. */
TARGET static void NAMED(multiply_bytes)(int64_t rows, const float *left, int64_t depth,
                                         const float *panels, int64_t columns, float *out,
                                         float *scratch) {
    const int64_t stride = padded(columns), n_quads = quads(depth);
    uint8_t *bytes = (uint8_t *)(scratch + GROUP);
    for (int64_t row = 0; row < rows; row++)
        scratch[row] = NAMED(quantise)(depth, left + row * depth, bytes + 4 * row * n_quads);
    for (int64_t column = 0; column < stride; column += PANEL) {
        const float *strip = panels + column * strip_rows(depth);
        int64_t row = 0;
#define TILES_OF(size)                                                                      \
    for (; (size) <= ROWS && row + (size) <= rows; row += (size))                           \
        NAMED(multiply_byte_tile)(size, bytes + 4 * row * n_quads, n_quads, scratch + row, \
                                  strip, out + row * stride + column, stride);
        TILES_OF(ROWS) TILES_OF(8) TILES_OF(4) TILES_OF(2) TILES_OF(1)
#undef TILES_OF
    }
}

#undef NAMED
#undef TARGET
#undef INTS
#undef LANES
#undef ROWS
#undef OFFSET
#undef NORM
#undef FIRST_SUM
#undef LOAD_INTS
#undef ALL_INTS
#undef DOT
#undef WIDEN
#undef STORE_SCALED

/* Products with weights that were packed into strips beforehand, for one instruction set. */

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

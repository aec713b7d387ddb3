/* Products of factors that are rounded to bfloat16, which AVX-512 may multiply twice as fast.
 *
 * Two steps of the depth share the 32 bits of a float, so they are packed and moved as floats are.
 * Sums stay in float32. Libraries compile code for each new shape, and every batch has its own. */

/* The first goes in the low half. Ties round away from zero. */
INLINE float pair(float first, float second) {
    union { float value; uint32_t bits; } low = {first}, high = {second};
    low.bits = (low.bits + 0x8000) >> 16 | ((high.bits + 0x8000) & 0xffff0000);
    return low.value;
}

#if defined(IS_X86) && (defined(__clang__) ? __clang_major__ >= 12 : __GNUC__ >= 10)
#define ROUNDED USING("avx512bf16,avx512bw,avx512f,avx2,fma")
#define DOT_PAIRS(sum, left, right) _mm512_dpbf16_ps(sum, (__m512bh)(left), (__m512bh)(right))

static int has_bfloat16(void) {
    unsigned a, b, c, d;
    __cpuid_count(7, 1, a, b, c, d);
    return best_instruction_set() == 2 && extended_features()[0] >= 1 && (a >> 5 & 1);
}

/* The same factor with half the depth, in `to`. It has `count` rows or columns. */
ROUNDED static Factor in_pairs(Factor from, int64_t count, int64_t depth, float *RESTRICT to) {
    const int64_t pairs = (depth + 1) / 2, whole = depth / 2;
    const float *RESTRICT data = from.data;
    if (from.along == 1) {
        for (int64_t i = 0; i < count; i++, data += from.across) {
            for (int64_t k = 0; k < whole; k++) to[i * pairs + k] = pair(data[2 * k], data[2 * k + 1]);
            if (whole < pairs) to[i * pairs + whole] = pair(data[depth - 1], 0.0f);
        }
        return (Factor){to, pairs, 1};
    }
    for (int64_t k = 0; k < whole; k++, data += 2 * from.along)
        for (int64_t i = 0; i < count; i++)
            to[k * count + i] = pair(data[i * from.across], data[i * from.across + from.along]);
    for (int64_t i = 0; i < count * (pairs - whole); i++)
        to[whole * count + i] = pair(data[i * from.across], 0.0f);
    return (Factor){to, 1, count};
}

ROUNDED static void add_rounded_tile(const float *left, const float *right, int64_t depth,
                                     int64_t rows, int64_t columns, float *out, int64_t stride) {
    ADD_TILE(DOT_PAIRS)
}

/* As `add_product`. `spare` has room for the pairs of both factors. */
static void add_rounded_product(Factor left, Factor right, int64_t rows, int64_t columns,
                                int64_t depth, float *out, float *scratch, float *spare) {
    const int64_t pairs = (depth + 1) / 2;
    left = in_pairs(left, rows, depth, spare);
    right = in_pairs(right, columns, depth, spare + rows * pairs);
    add_tiles(add_rounded_tile, left, right, rows, columns, pairs, out, scratch);
}

ROUNDED INLINE void multiply_rounded_tile(const int rows, const float *left, int64_t pairs,
                                          const float *panel, float *out, int64_t stride) {
#define FOR_EACH_SUM \
    UNROLL for (int row = 0; row < rows; row++) UNROLL for (int half = 0; half < 2; half++)
    __m512 sums[TILE_ROWS][2];
    FOR_EACH_SUM sums[row][half] = _mm512_setzero_ps();
    for (int64_t k = 0; k < pairs; k++)
        FOR_EACH_SUM sums[row][half] = DOT_PAIRS(sums[row][half], _mm512_set1_ps(left[row * pairs + k]),
                                                 _mm512_loadu_ps(panel + k * PANEL + 16 * half));
    FOR_EACH_SUM _mm512_storeu_ps(out + row * stride + 16 * half, sums[row][half]);
#undef FOR_EACH_SUM
}

/* A `Product` of an even depth, whose panels hold pairs. */
ROUNDED static void multiply_rounded(int64_t rows, const float *left, int64_t depth,
                                     const float *panels, int64_t columns, float *out,
                                     float *scratch) {
    const int64_t stride = padded(columns), pairs = depth / 2;
    in_pairs((Factor){left, depth, 1}, rows, depth, scratch);
    for (int64_t column = 0; column < stride; column += PANEL) {
        int64_t row = 0;
#define TILES_OF(size)                                                                      \
    for (; row + (size) <= rows; row += (size))                                             \
        multiply_rounded_tile(size, scratch + row * pairs, pairs, panels + column * pairs, \
                              out + row * stride + column, stride);
        TILES_OF(TILE_ROWS) TILES_OF(8) TILES_OF(5) TILES_OF(4) TILES_OF(3) TILES_OF(2) TILES_OF(1)
#undef TILES_OF
    }
}

static Product rounded_product(void) { return multiply_rounded; }
#else
static int has_bfloat16(void) { return 0; }
static Product rounded_product(void) { return NULL; }
static void add_rounded_product(Factor left, Factor right, int64_t rows, int64_t columns,
                                int64_t depth, float *out, float *scratch, float *spare) {}
#endif

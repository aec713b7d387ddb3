/* A float32 matrix product for AVX-512, with any strides. nn/linear.py says when it pays. */

#define TILE_ROWS 12    /* with two vectors a row, the sums fill 24 of the 32 registers */
#define TILE_COLUMNS 32
#define DEPTH_BLOCK 256 /* a packed strip of the right matrix stays in the L1 cache */
#define ROW_BLOCK 600   /* a packed block of the left matrix stays in the L2 cache */
#define PRODUCT_SCRATCH (DEPTH_BLOCK * (ROW_BLOCK + TILE_COLUMNS) + 16)

typedef struct {
    const float *data;
    int64_t across, along; /* strides, in floats: between rows or columns, and along the depth */
} Factor;

#if defined(IS_X86)
#define WIDE USING("avx512f,avx2,fma")

/* to[4, 4] = the transpose of from[4, 4] */
WIDE INLINE void transpose_block(const float *from, int64_t from_stride, float *to, int to_stride) {
    __m128 rows[4];
    UNROLL for (int i = 0; i < 4; i++) rows[i] = _mm_loadu_ps(from + i * from_stride);
    _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
    UNROLL for (int i = 0; i < 4; i++) _mm_storeu_ps(to + i * to_stride, rows[i]);
}

/* packed[depth, size] = `count` rows or columns from `first`, then zeros. */
WIDE INLINE void pack(const int size, Factor from, int64_t first, int64_t count, int64_t depth,
                      float *packed) {
    const float *data = from.data + first * from.across;
    if (count < size) memset(packed, 0, sizeof(float) * size * depth);
    if (from.across == 1 && count == size)
        for (int64_t k = 0; k < depth; k++)
            memcpy(packed + k * size, data + k * from.along, sizeof(float) * size);
    else {
        /* With few rows, transposing the weights one by one would take as long as the product. */
        const int64_t rows = from.along == 1 ? count / 4 * 4 : 0, steps = depth / 4 * 4;
        for (int64_t i = 0; i < rows; i += 4)
            for (int64_t k = 0; k < steps; k += 4)
                transpose_block(data + i * from.across + k, from.across, packed + k * size + i,
                                size);
        for (int64_t i = 0; i < count; i++)
            for (int64_t k = i < rows ? steps : 0; k < depth; k++)
                packed[k * size + i] = data[i * from.across + k * from.along];
    }
}

typedef void (*Tile)(const float *left, const float *right, int64_t depth, int64_t rows,
                     int64_t columns, float *out, int64_t stride);

/* The body of a Tile, which bfloat16.h shares. */
#define ADD_TILE(STEP)                                                                            \
    __m512 sums[TILE_ROWS][2];                                                                    \
    UNROLL for (int row = 0; row < TILE_ROWS; row++) {                                            \
        sums[row][0] = sums[row][1] = _mm512_setzero_ps();                                        \
        _mm_prefetch((const char *)(out + row * stride), _MM_HINT_T0);                            \
        _mm_prefetch((const char *)(out + row * stride + TILE_COLUMNS - 1), _MM_HINT_T0);         \
    }                                                                                             \
    for (int64_t k = 0; k < depth; k++)                                                           \
        UNROLL for (int row = 0; row < TILE_ROWS; row++)                                          \
            UNROLL for (int half = 0; half < 2; half++)                                           \
                sums[row][half] = STEP(sums[row][half], _mm512_set1_ps(left[k * TILE_ROWS + row]),\
                                       _mm512_load_ps(right + 32 * k + 16 * half));               \
    UNROLL for (int row = 0; row < TILE_ROWS; row++)                                              \
        UNROLL for (int half = 0; half < 2; half++) {                                             \
            const int64_t count = columns - 16 * half;                                            \
            if (row >= rows || count <= 0) continue;                                              \
            float *to = out + row * stride + 16 * half;                                           \
            store_avx512(count, to, _mm512_add_ps(load_avx512(count, to), sums[row][half]));      \
        }
#define ADD_TO(sum, left, right) _mm512_fmadd_ps(left, right, sum)

WIDE static void add_tile(const float *left, const float *right, int64_t depth, int64_t rows,
                          int64_t columns, float *out, int64_t stride) {
    ADD_TILE(ADD_TO)
}

WIDE static void add_tiles(Tile add, Factor left, Factor right, int64_t rows, int64_t columns,
                           int64_t depth, float *out, float *scratch) {
    float *strip = (float *)(((uintptr_t)scratch + 63) & ~(uintptr_t)63);
    float *block = strip + DEPTH_BLOCK * TILE_COLUMNS;
    /* Blocks of equal size, so that the last is never too small to repay its packing. */
    const int64_t n_deep = (depth + DEPTH_BLOCK - 1) / DEPTH_BLOCK;
    const int64_t n_tall = (rows + ROW_BLOCK - 1) / ROW_BLOCK;
    const int64_t tall = (rows + n_tall * TILE_ROWS - 1) / (n_tall * TILE_ROWS) * TILE_ROWS;
    for (int64_t part = 0; part < n_deep; part++) {
        const int64_t deep = depth * (part + 1) / n_deep - depth * part / n_deep;
        for (int64_t top = 0; top < rows; top += tall) {
            const int64_t bottom = least(top + tall, rows);
            for (int64_t row = top; row < bottom; row += TILE_ROWS)
                pack(TILE_ROWS, left, row, least(TILE_ROWS, bottom - row), deep,
                     block + (row - top) * deep);
            for (int64_t column = 0; column < columns; column += TILE_COLUMNS) {
                const int64_t wide = least(TILE_COLUMNS, columns - column);
                pack(TILE_COLUMNS, right, column, wide, deep, strip);
                for (int64_t row = top; row < bottom; row += TILE_ROWS)
                    add(block + (row - top) * deep, strip, deep, bottom - row, wide,
                        out + row * columns + column, columns);
            }
        }
        left.data += deep * left.along;
        right.data += deep * right.along;
    }
}

/* out[rows, columns] += left[rows, depth] @ right[depth, columns] */
static void add_product(Factor left, Factor right, int64_t rows, int64_t columns, int64_t depth,
                        float *out, float *scratch) {
    add_tiles(add_tile, left, right, rows, columns, depth, out, scratch);
}
#else
static void add_product(Factor left, Factor right, int64_t rows, int64_t columns, int64_t depth,
                        float *out, float *scratch) {}
#endif

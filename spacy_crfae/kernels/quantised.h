/* Products in 8-bit integers, for the processors that have dot products of bytes.
 *
 * Libraries have such products too, but a call to one costs as much as a whole step of the LSTM.
 *
 * A strip of PANEL columns is held as rows of 128 bytes: each column's scale as a float, its sum of
 * weights times 128 as an int32, and then a row for every four steps of the depth, with four
 * weights for each column. Last comes a row for each block of the depth, with where a column's two
 * 16-bit sums start.
 *
 * Without VNNI, x86 is twice as fast if it sums a block in 16 bits. One such sum takes the first
 * two of every four products, and another the last two. Weights have 7 bits, and the values of
 * either factor that meet in a sum have a bounded norm, so by Cauchy-Schwarz it cannot overflow.
 * Every instruction set therefore gives the very same integers. */

#define STRIP_HEADER 2
/* Rounding adds at most 3 to it and to the weights' norm in packing.py, and 218 * 150 < 2^15. */
#define LARGEST_NORM 215.0f

INLINE int64_t quads(int64_t depth) { return (depth + 3) / 4; }

INLINE int64_t strip_rows(int64_t depth) {
    return STRIP_HEADER + quads(depth) + (depth + BLOCK - 1) / BLOCK;
}

/* In floats, for the GROUP rows that are multiplied at once. */
static int64_t quantised_scratch(int64_t depth) { return GROUP * (quads(depth) + 1); }

#if defined(IS_X86)
#define NAMED(name) name##_avx2
#define TARGET USING("avx2,fma")
#define INTS __m256i
#define LANES 8
#define ROWS 3
#define NORM largest_norm_avx2
#define OFFSET 128 /* x86 wants one factor unsigned */
#define FIRST_SUM(offsets) _mm256_setzero_si256()
#define LOAD_INTS(from) _mm256_loadu_si256((const __m256i *)(from))
#define ALL_INTS _mm256_set1_epi32
#define DOT(sum, bytes, weights) _mm256_add_epi16(sum, _mm256_maddubs_epi16(bytes, weights))
#define WIDEN(sum, narrow) _mm256_add_epi32(sum, _mm256_madd_epi16(narrow, _mm256_set1_epi16(1)))
#define STORE_SCALED(to, sum, scales, scale)                                            \
    _mm256_storeu_ps(to, _mm256_mul_ps(_mm256_mul_ps(_mm256_cvtepi32_ps(sum), _mm256_loadu_ps(scales)), \
                                       _mm256_set1_ps(scale)))
#include "quantised_routines.h"

#define STORE_16_SCALED(to, sum, scales, scale)                                         \
    _mm512_storeu_ps(to, _mm512_mul_ps(_mm512_mul_ps(_mm512_cvtepi32_ps(sum), _mm512_loadu_ps(scales)), \
                                       _mm512_set1_ps(scale)))

/* Where there is AVX-512 but no VNNI, AVX2's bytes would be no faster than floats. */
#define NAMED(name) name##_avx512
#define TARGET USING("avx512bw,avx512f,avx2,fma")
#define INTS __m512i
#define LANES 16
#define ROWS 6
#define NORM largest_norm_avx2
#define OFFSET 128
#define FIRST_SUM(offsets) _mm512_setzero_si512()
#define LOAD_INTS(from) _mm512_loadu_si512((const void *)(from))
#define ALL_INTS _mm512_set1_epi32
#define DOT(sum, bytes, weights) _mm512_add_epi16(sum, _mm512_maddubs_epi16(bytes, weights))
#define WIDEN(sum, narrow) _mm512_add_epi32(sum, _mm512_madd_epi16(narrow, _mm512_set1_epi16(1)))
#define STORE_SCALED STORE_16_SCALED
#include "quantised_routines.h"

#define NAMED(name) name##_vnni
#define TARGET USING("avx512vnni,avx512bw,avx512f,avx2,fma")
#define INTS __m512i
#define LANES 16
#define ROWS 12
#define NORM largest_norm_avx2
#define OFFSET 128
#define FIRST_SUM(offsets) _mm512_sub_epi32(_mm512_setzero_si512(), LOAD_INTS(offsets))
#define LOAD_INTS(from) _mm512_loadu_si512((const void *)(from))
#define ALL_INTS _mm512_set1_epi32
#define DOT _mm512_dpbusd_epi32
#define STORE_SCALED STORE_16_SCALED
#include "quantised_routines.h"

static Product quantised_product(int instructions) {
    if (instructions == 2 && has_avx512_bytes())
        return has_vnni() ? multiply_bytes_vnni : multiply_bytes_avx512;
    return instructions ? multiply_bytes_avx2 : NULL;
}

#elif defined(ARM_DOT_PRODUCTS)
#define NAMED(name) name##_neon
#define TARGET ARM_DOT_PRODUCTS
#define INTS int32x4_t
#define LANES 4
#define ROWS 3
#define NORM largest_norm_neon
#define OFFSET 0
#define FIRST_SUM(offsets) vdupq_n_s32(0)
#define LOAD_INTS(from) vreinterpretq_s32_s8(vld1q_s8((const int8_t *)(from)))
#define ALL_INTS vdupq_n_s32
#define DOT(sum, bytes, weights) \
    vdotq_s32(sum, vreinterpretq_s8_s32(bytes), vreinterpretq_s8_s32(weights))
#define STORE_SCALED(to, sum, scales, scale) \
    vst1q_f32(to, vmulq_n_f32(vmulq_f32(vcvtq_f32_s32(sum), vld1q_f32(scales)), scale))
#include "quantised_routines.h"

static Product quantised_product(int instructions) {
    return instructions && has_dot_products() ? multiply_bytes_neon : NULL;
}

#else
static Product quantised_product(int instructions) { return NULL; }
#endif

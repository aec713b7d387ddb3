/* What the vectorised kernels share, whatever the instruction set. Needs GCC or Clang. */

#include <stdint.h>
#include <string.h>

#define PANEL 32 /* columns in a strip of packed weights */
#define GROUP 48 /* rows that are worked on together: few enough to stay in cache */
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")
#define INDEPENDENT _Pragma("GCC ivdep")

INLINE int64_t padded(int64_t columns) { return (columns + PANEL - 1) / PANEL * PANEL; }

INLINE int64_t group_size(int64_t total, int64_t first) {
    return total - first < GROUP ? total - first : GROUP;
}

/* How many runs of the group from `first` have this step. `lengths` is sorted, longest first. */
INLINE int64_t count_active(const int64_t *lengths, int64_t n_runs, int64_t first, int64_t step) {
    int64_t active = group_size(n_runs, first);
    while (lengths[first + active - 1] <= step) active--;
    return active;
}

/* e^x = 2^n * e^r with |r| <= ln(2) / 2, to float precision. Unlike libm's, it vectorises. */
INLINE float exponential(float x) {
    const float rounder = 12582912.0f; /* 1.5 * 2^23: adding it leaves n in the low bits */
    x = x < -30.0f ? -30.0f : x;
    x = x > 30.0f ? 30.0f : x;
    union { float value; uint32_t bits; } power = {x * 1.44269504f + rounder};
    const float r = x - (power.value - rounder) * 0.693147181f;
    power.bits = (power.bits + 127) << 23;
    const float tail = 1 / 6.0f + r * (1 / 24.0f + r * (1 / 120.0f + r * (1 / 720.0f)));
    return power.value * (1.0f + r * (1.0f + r * (0.5f + r * tail)));
}

INLINE float logistic(float x) { return 1.0f / (1.0f + exponential(-x)); }

INLINE float hyperbolic_tangent(float x) { return 2.0f * logistic(2.0f * x) - 1.0f; }

/* 0 is the portable code, 1 is AVX2 and 2 is AVX-512. */
static int best_instruction_set(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return __builtin_cpu_supports("avx512f") ? 2 : 1;
#endif
    return 0;
}

#if defined(__x86_64__)
#define CHOOSE(name, instructions) \
    ((instructions) == 2 ? name##_avx512 : (instructions) == 1 ? name##_avx2 : name##_portable)
#else
#define CHOOSE(name, instructions) name##_portable
#endif

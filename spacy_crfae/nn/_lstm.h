/* One direction of an LSTM over runs of unequal length, with no padding.
 * Gates are in torch's order: input, forget, candidate, output. Needs GCC or Clang. */

#include <stdint.h>
#include <string.h>

#define PANEL 32 /* columns in a strip of the packed recurrent weights */
#define GROUP 48 /* runs that advance together: few enough for their states to stay in cache */
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")
#define INDEPENDENT _Pragma("GCC ivdep")

typedef struct {
    int64_t width, n_runs;
    int reverse;
    const int64_t *starts, *lengths; /* [runs], longest first */
    const float *panels;             /* [strips, depth, PANEL] */
    float *gates;                    /* [tokens, 2 directions, 4 * width] */
    float *cells, *states;           /* [tokens, 2 directions, width] */
} Direction;

INLINE int64_t padded(int64_t columns) { return (columns + PANEL - 1) / PANEL * PANEL; }

static int64_t scratch_size(int64_t width) { return (GROUP + 1) * (6 * width + PANEL); }

INLINE int64_t group_size(const Direction *lstm, int64_t first) {
    return lstm->n_runs - first < GROUP ? lstm->n_runs - first : GROUP;
}

INLINE int64_t count_active(const Direction *lstm, int64_t first, int64_t step) {
    int64_t active = group_size(lstm, first);
    while (lstm->lengths[first + active - 1] <= step) active--;
    return active;
}

/* Where a run's step lies in `cells` and `states`. */
INLINE int64_t place(const Direction *lstm, int64_t run, int64_t step) {
    int64_t token = lstm->starts[run] + (lstm->reverse ? lstm->lengths[run] - 1 - step : step);
    return (2 * token + lstm->reverse) * lstm->width;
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

/* `gates` comes in as the input's share of each gate, and leaves as the activations. */
INLINE void step_forward(int64_t width, float *gates, const float *recurrent, float *cell,
                         float *state) {
    INDEPENDENT for (int64_t i = 0; i < width; i++) {
        const int64_t f = i + width, g = f + width, o = g + width;
        const float input = gates[i] = logistic(gates[i] + recurrent[i]);
        const float forget = gates[f] = logistic(gates[f] + recurrent[f]);
        const float candidate = gates[g] = hyperbolic_tangent(gates[g] + recurrent[g]);
        const float output = gates[o] = logistic(gates[o] + recurrent[o]);
        cell[i] = forget * cell[i] + input * candidate;
        state[i] = output * hyperbolic_tangent(cell[i]);
    }
}

INLINE void step_backward(int64_t width, const float *gates, const float *cell,
                          const float *cell_before, const float *d_state,
                          const float *d_recurrent, float *d_cell, float *d_gates) {
    INDEPENDENT for (int64_t i = 0; i < width; i++) {
        const int64_t f = i + width, g = f + width, o = g + width;
        const float input = gates[i], forget = gates[f], candidate = gates[g], output = gates[o];
        const float squashed = hyperbolic_tangent(cell[i]);
        const float d_out = d_state[i] + d_recurrent[i];
        const float d_inner = d_cell[i] + d_out * output * (1.0f - squashed * squashed);
        d_gates[i] = d_inner * candidate * input * (1.0f - input);
        d_gates[f] = d_inner * cell_before[i] * forget * (1.0f - forget);
        d_gates[g] = d_inner * input * (1.0f - candidate * candidate);
        d_gates[o] = d_out * squashed * output * (1.0f - output);
        d_cell[i] = d_inner * forget;
    }
}

#define NAMED(name) name##_portable
#define TARGET
#define LANES 4
#if defined(__aarch64__)
#define ROWS 3
#else
#define ROWS 1
#endif
#include "_lstm_steps.h"

#if defined(__x86_64__)
#define NAMED(name) name##_avx2
#define TARGET __attribute__((target("avx2,fma")))
#define LANES 8
#define ROWS 3
#include "_lstm_steps.h"

#define NAMED(name) name##_avx512
#define TARGET __attribute__((target("avx512f,avx2,fma")))
#define LANES 16
#define ROWS 12
#include "_lstm_steps.h"
#endif

/* 0 is the portable code, 1 is AVX2 and 2 is AVX-512. */
static int best_instruction_set(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return __builtin_cpu_supports("avx512f") ? 2 : 1;
#endif
    return 0;
}

static void run_direction(const Direction *lstm, float *scratch, int backward, int instructions) {
#if defined(__x86_64__)
    if (instructions == 2) return (backward ? backward_avx512 : forward_avx512)(lstm, scratch);
    if (instructions == 1) return (backward ? backward_avx2 : forward_avx2)(lstm, scratch);
#endif
    (backward ? backward_portable : forward_portable)(lstm, scratch);
}

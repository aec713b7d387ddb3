/* One direction of an LSTM over runs of unequal length, with no padding.
 * Gates are in torch's order: input, forget, candidate, output. */

#include "matmul/_vectorised.h"

typedef struct {
    int64_t width, n_runs;
    int reverse;
    const int64_t *starts, *lengths; /* [runs], longest first */
    const float *panels;             /* [strips, depth, PANEL] */
    float *gates;                    /* [tokens, 2 directions, 4 * width] */
    float *cells, *states;           /* [tokens, 2 directions, width] */
} Direction;

static int64_t scratch_size(int64_t width) { return (GROUP + 1) * (6 * width + PANEL); }

/* Where a run's step lies in `cells` and `states`. */
INLINE int64_t place(const Direction *lstm, int64_t run, int64_t step) {
    int64_t token = lstm->starts[run] + (lstm->reverse ? lstm->lengths[run] - 1 - step : step);
    return (2 * token + lstm->reverse) * lstm->width;
}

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

#define ROUTINES "nn/_lstm_steps.h"
#include "matmul/_each_instruction_set.h"

static void run_direction(const Direction *lstm, float *scratch, int backward, int instructions) {
    (backward ? CHOOSE(backward, instructions) : CHOOSE(forward, instructions))(lstm, scratch);
}

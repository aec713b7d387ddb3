/* The network's products and recurrence for prediction, which keeps nothing for a gradient. */

#include "matmul/_vectorised.h"

/* A token's share of the gates is the sum of one row from each of several tables. */
typedef struct {
    const float *data;
    int64_t stride;
    const int64_t *rows; /* [tokens] */
} Table;

typedef struct {
    int64_t width, n_runs, n_tables;
    const int64_t *starts, *lengths; /* [runs], longest first */
    const Table *tables;             /* each row begins [2 directions, 4 * width] */
    const float *panels;             /* [2 directions, strips, width, PANEL] */
    float *states;                   /* [tokens, 2 directions, width] */
} BiLSTM;

static int64_t scratch_size(int64_t width) { return GROUP * (6 * width + PANEL); }

INLINE int64_t token_at(const BiLSTM *lstm, int reverse, int64_t run, int64_t step) {
    return lstm->starts[run] + (reverse ? lstm->lengths[run] - 1 - step : step);
}

INLINE const float *share(const BiLSTM *lstm, int64_t table, int64_t token, int reverse) {
    const Table *from = lstm->tables + table;
    return from->data + from->rows[token] * from->stride + reverse * 4 * lstm->width;
}

INLINE void add(int64_t size, const float *values, float *total) {
    INDEPENDENT for (int64_t i = 0; i < size; i++) total[i] += values[i];
}

/* Each gate is left[i] + right[i], in torch's order: input, forget, candidate, output. */
INLINE void advance(int64_t width, const float *left, const float *right, float *cell,
                    float *state) {
    INDEPENDENT for (int64_t i = 0; i < width; i++) {
        const int64_t f = i + width, g = f + width, o = g + width;
        cell[i] = logistic(left[f] + right[f]) * cell[i] +
                  logistic(left[i] + right[i]) * hyperbolic_tangent(left[g] + right[g]);
        state[i] = logistic(left[o] + right[o]) * hyperbolic_tangent(cell[i]);
    }
}

#define ROUTINES "inference/_frozen_steps.h"
#include "matmul/_each_instruction_set.h"

static void run_affine(int64_t rows, const float *left, int64_t depth, const float *panels,
                       const float *bias, int64_t columns, float *out, int instructions) {
    CHOOSE(affine, instructions)(rows, left, depth, panels, bias, columns, out);
}

static void run_bilstm(const BiLSTM *lstm, float *scratch, int instructions) {
    for (int reverse = 0; reverse < 2; reverse++)
        CHOOSE(recur, instructions)(lstm, reverse, scratch);
}

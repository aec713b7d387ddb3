/* The vectorised kernels, in C99 and intrinsics that GCC, Clang and MSVC all compile.
 * An LSTM's gates are in torch's order: input, forget, candidate, output. */

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "platform.h"

#define PANEL 32 /* columns in a strip of packed weights */
#define GROUP 48 /* rows that are worked on together: few enough to stay in cache */
#define BLOCK 64 /* steps of the depth whose 8-bit products are summed in 16 bits */

typedef struct {
    int64_t count;
    const int64_t *starts, *lengths; /* [sequences], longest first */
} Sequences;

/* A token's share of the gates is the sum of one row from each of several tables. */
typedef struct {
    const float *data; /* each row begins [2 directions, 4 * width] */
    int64_t stride;
    const int64_t *rows; /* [tokens] */
} Table;

/* out[rows, padded(columns)] = left[rows, depth] @ the matrix that `panels` holds in fewer bits */
typedef void (*Product)(int64_t rows, const float *left, int64_t depth, const float *panels,
                        int64_t columns, float *out, float *scratch);

typedef struct {
    int64_t width, n_tables;
    Sequences sequences;
    const Table *tables;
    const float *panels; /* [2 directions, strips, width, PANEL] */
    float *states;       /* [tokens, 2 directions, width] */
    Product quantised;   /* or NULL if the panels hold floats */
    int64_t panel_rows;  /* of a strip */
} Prediction;

/* A CRF over BILOU tags, with weights in place of their logarithms. See crf/scaled.py. */
typedef struct {
    int64_t n_labels;
    Sequences sequences;
    const float *scores;    /* [tokens, tags] */
    const uint8_t *allowed; /* [tokens, tags] */
    float sharpness;        /* 1 / temperature */
    const float *onwards;   /* as panels, from the tags that close to those that open */
    const float *backwards; /* as panels, the same transposed */
    const float *within;    /* [labels, 4]: B to I, B to L, I to I, I to L */
    const float *edges;     /* [2, tags]: into a segment, and out of it */
    float *alpha, *ratios, *marginals; /* [tokens, tags]; the last two may be one */
    double *log_partitions;            /* [sequences], NaN where float32 is not enough */
} ScaledChain;

typedef struct {
    int64_t width;
    Sequences sequences;
    const float *panels;   /* [2 directions, strips, depth, PANEL] */
    float *gates;          /* [tokens, 2 directions, 4 * width] */
    float *cells, *states; /* [tokens, 2 directions, width] */
    Product rounded;       /* or NULL unless the panels hold pairs of bfloat16 */
    float *spare;          /* [GROUP, 2 * width], for that product */
} Training;

INLINE int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

INLINE int64_t padded(int64_t columns) { return (columns + PANEL - 1) / PANEL * PANEL; }

static int64_t lstm_scratch(int64_t width) { return (GROUP + 1) * (7 * width + PANEL + 2); }

static int64_t chain_scratch(int64_t n_labels) { return GROUP * (8 * n_labels + PANEL + 4); }

/* How many sequences of the group from `first` are long enough to have this step. */
INLINE int64_t count_active(const Sequences *all, int64_t first, int64_t step) {
    int64_t active = least(all->count - first, GROUP);
    while (all->lengths[first + active - 1] <= step) active--;
    return active;
}

INLINE int64_t token_at(const Sequences *all, int reverse, int64_t sequence, int64_t step) {
    return all->starts[sequence] + (reverse ? all->lengths[sequence] - 1 - step : step);
}

INLINE const float *share_of_gates(const Prediction *lstm, int64_t table, int64_t token,
                                   int reverse) {
    const Table *from = lstm->tables + table;
    return from->data + from->rows[token] * from->stride + reverse * 4 * lstm->width;
}

#include "instruction_sets.h"
#include "quantised.h"
#include "strided_product.h"
#include "bfloat16.h"

static void run_affine(int64_t rows, const float *left, int64_t depth, const float *panels,
                       const float *bias, int64_t columns, float *out, Product quantised,
                       float *scratch, int instructions) {
    CHOOSE(affine, instructions)(rows, left, depth, panels, bias, columns, out, quantised, scratch);
}

static void run_chain(const ScaledChain *chain, float *scratch, int instructions) {
    CHOOSE(weigh_paths, instructions)(chain, scratch);
}

static void run_prediction(const Prediction *lstm, float *scratch, int instructions) {
    for (int reverse = 0; reverse < 2; reverse++)
        CHOOSE(predict, instructions)(lstm, reverse, scratch);
}

static void run_training(const Training *lstm, float *scratch, int backward, int instructions) {
    for (int reverse = 0; reverse < 2; reverse++)
        if (backward) CHOOSE(backward, instructions)(lstm, reverse, scratch);
        else CHOOSE(forward, instructions)(lstm, reverse, scratch);
}

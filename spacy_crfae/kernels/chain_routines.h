/* The forward-backward algorithm over BILOU tags, in float32, for many segments at once.
 *
 * Only the edges of entities connect labels. Those transitions are one matrix product for a step
 * of all segments, and the rest is four terms a label. No library has this structure. */

#ifndef BILOU
#define BILOU
/* Of label k, in a row of tags. In a row of those that close or that open, O is first, and each
 * label has two places: its L or its B, and then its U. */
#define B_OF(k) (4 * (k) + 1)
#define I_OF(k) (4 * (k) + 2)
#define L_OF(k) (4 * (k) + 3)
#define U_OF(k) (4 * (k) + 4)
/* Smaller weights would make subnormal products, which are slow. */
#define NEGLIGIBLE 1e-25f
/* `exponential` stops at e^-30. Beyond this factor, that floor could show in a probability. */
#define MOST_AMPLIFICATION 1e5f
#endif

/* Compilers do not vectorise a sum or a maximum of floats by themselves. */
#define REDUCTION(name, COMBINE, start)                                            \
    TARGET INLINE float NAMED(name)(int64_t size, const float *values) {           \
        VECTOR partial = ALL(start);                                               \
        int64_t i = 0;                                                             \
        for (; i + LANES <= size; i += LANES) partial = COMBINE(partial, LOAD(values + i)); \
        float lanes[LANES], result = start;                                        \
        STORE(lanes, partial);                                                     \
        for (int lane = 0; lane < LANES; lane++) result = name##_of(result, lanes[lane]); \
        for (; i < size; i++) result = name##_of(result, values[i]);               \
        return result;                                                             \
    }
#define sum_of(a, b) ((a) + (b))
#define largest_of(a, b) ((a) > (b) ? (a) : (b))
REDUCTION(sum, ADD, 0.0f)
REDUCTION(largest, GREATER, -INFINITY)
#undef REDUCTION

/* Fills `weights` with those of a token's allowed tags, the largest being 1. Returns its logarithm. */
TARGET INLINE float NAMED(tag_weights)(int64_t n_tags, const float *RESTRICT scores,
                                       const uint8_t *RESTRICT allowed, float sharpness,
                                       float *RESTRICT weights) {
    for (int64_t i = 0; i < n_tags; i++) {
        const float score = scores[i] * sharpness;
        weights[i] = allowed[i] ? score : -INFINITY;
    }
    const float top = NAMED(largest)(n_tags, weights);
    FOR_EACH_VECTOR(n_tags) PUT(weights, NAMED(exponential)(SUB(GET(weights), ALL(top))));
    for (int64_t i = 0; i < n_tags; i++) weights[i] *= (float)allowed[i];
    return top;
}

/* `opening` is what arrives at the tags that open, or NULL at a segment's first token. */
TARGET INLINE void NAMED(step_forward)(const ScaledChain *chain, int64_t token,
                                       const float *RESTRICT opening, float *RESTRICT closing,
                                       double *log_partition) {
    const int64_t n_labels = chain->n_labels, n_tags = 4 * n_labels + 1, at = token * n_tags;
    float *RESTRICT alpha = chain->alpha + at, *RESTRICT weights = chain->ratios + at;
    const float *RESTRICT before = alpha - n_tags, *RESTRICT within = chain->within;
    *log_partition += NAMED(tag_weights)(n_tags, chain->scores + at, chain->allowed + at,
                                         chain->sharpness, weights);
    if (opening) {
        alpha[0] = opening[0] * weights[0];
        for (int64_t k = 0; k < n_labels; k++) {
            const float begun = before[B_OF(k)], inside = before[I_OF(k)];
            alpha[B_OF(k)] = weights[B_OF(k)] * opening[2 * k + 1];
            alpha[I_OF(k)] = weights[I_OF(k)] * (begun * within[4 * k] + inside * within[4 * k + 2]);
            alpha[L_OF(k)] = weights[L_OF(k)] * (begun * within[4 * k + 1] + inside * within[4 * k + 3]);
            alpha[U_OF(k)] = weights[U_OF(k)] * opening[2 * k + 2];
        }
    } else {
        for (int64_t i = 0; i < n_tags; i++) alpha[i] = chain->edges[i] * weights[i];
    }
    const float total = NAMED(sum)(n_tags, alpha), scale = 1.0f / total;
    for (int64_t i = 0; i < n_tags; i++) {
        const float share = alpha[i] * scale;
        alpha[i] = share < NEGLIGIBLE ? 0.0f : share;
        weights[i] *= scale;
    }
    closing[0] = alpha[0];
    for (int64_t k = 0; k < n_labels; k++) {
        closing[2 * k + 1] = alpha[L_OF(k)];
        closing[2 * k + 2] = alpha[U_OF(k)];
    }
    *log_partition += logf(total);
}

/* `beta` comes in as the token's, and leaves as the share of the token before it that lies within
 * entities. Returns by how much an error in a tag's weight would grow. */
TARGET INLINE float NAMED(step_backward)(const ScaledChain *chain, int64_t token,
                                         float *RESTRICT beta, float *RESTRICT opening) {
    const int64_t n_labels = chain->n_labels, n_tags = 4 * n_labels + 1, at = token * n_tags;
    const float *RESTRICT alpha = chain->alpha + at, *RESTRICT within = chain->within;
    float *ratios = chain->ratios + at, *marginals = chain->marginals + at;
    const float amplification = NAMED(largest)(n_tags, beta) * NAMED(largest)(n_tags, ratios);
    FOR_EACH_VECTOR(n_tags) {
        const VECTOR own = GET(beta), ratio = MUL(GET(ratios), own);
        PUT(beta, ratio);
        PUT(ratios, ratio);
        PUT(marginals, MUL(GET(alpha), own));
    }
    for (int64_t i = 0; i < n_tags; i++) beta[i] = beta[i] < NEGLIGIBLE ? 0.0f : beta[i];
    opening[0] = beta[0];
    for (int64_t k = 0; k < n_labels; k++) {
        const float inside = beta[I_OF(k)], last = beta[L_OF(k)];
        opening[2 * k + 1] = beta[B_OF(k)];
        opening[2 * k + 2] = beta[U_OF(k)];
        beta[B_OF(k)] = within[4 * k] * inside + within[4 * k + 1] * last;
        beta[I_OF(k)] = within[4 * k + 2] * inside + within[4 * k + 3] * last;
    }
    return amplification;
}

TARGET static void NAMED(weigh_paths)(const ScaledChain *chain, float *scratch) {
    const Sequences *sequences = &chain->sequences;
    const int64_t n_labels = chain->n_labels, n_tags = 4 * n_labels + 1;
    const int64_t width = 2 * n_labels + 1, stride = padded(width);
    const float *exits = chain->edges + n_tags;
    float *left = scratch;                   /* [GROUP, width] */
    float *product = left + GROUP * width;   /* [GROUP, stride] */
    float *betas = product + GROUP * stride; /* [GROUP, tags] */
    for (int64_t first = 0; first < sequences->count; first += GROUP) {
        const int64_t *lengths = sequences->lengths + first, *starts = sequences->starts + first;
        double *log_partitions = chain->log_partitions + first;
        for (int64_t step = 0; step < lengths[0]; step++) {
            const int64_t active = count_active(sequences, first, step);
            if (step) NAMED(multiply)(active, left, width, chain->onwards, width, product);
            for (int64_t row = 0; row < active; row++)
                NAMED(step_forward)(chain, starts[row] + step, step ? product + row * stride : NULL,
                                    left + row * width, log_partitions + row);
        }
        for (int64_t step = lengths[0] - 1; step >= 0; step--) {
            const int64_t active = count_active(sequences, first, step);
            for (int64_t row = 0; row < active; row++) {
                const int64_t token = starts[row] + step;
                const float *closing = product + row * stride;
                float *beta = betas + row * n_tags;
                if (step == lengths[row] - 1) {
                    for (int64_t i = 0; i < n_tags; i++) beta[i] = exits[i] * chain->alpha[token * n_tags + i];
                    const float total = NAMED(sum)(n_tags, beta);
                    for (int64_t i = 0; i < n_tags; i++) beta[i] = exits[i] / total;
                    log_partitions[row] += logf(total);
                } else {
                    beta[0] = closing[0];
                    for (int64_t k = 0; k < n_labels; k++) {
                        beta[L_OF(k)] = closing[2 * k + 1];
                        beta[U_OF(k)] = closing[2 * k + 2];
                    }
                }
                if (!(NAMED(step_backward)(chain, token, beta, left + row * width) < MOST_AMPLIFICATION))
                    log_partitions[row] = NAN;
            }
            if (step) NAMED(multiply)(active, left, width, chain->backwards, width, product);
        }
    }
}

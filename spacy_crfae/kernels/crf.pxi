# A linear-chain CRF over flat batches. `crf/chain.py` checks the shapes and explains the arguments.
#
# Values are kept as logarithms in double precision, but a step's sum over predecessors is taken
# over exponentials, which needs one `exp` a tag instead of one a pair of tags.

# A smaller sum may have lost terms to underflow, and is redone with logarithms.
cdef double SMALLEST_SAFE_SUM = 1e-200
cdef double ROUNDING_MARGIN = 1e-3


cdef extern from *:
    """
    static inline void add_multiple(Py_ssize_t n, double by, const double *__restrict values,
                                    double *__restrict totals) {
        for (Py_ssize_t i = 0; i < n; i++) totals[i] += by * values[i];
    }

    /* totals = by @ rows, with four rows to each pass over the totals. */
    static inline void combine_rows(Py_ssize_t n_rows, Py_ssize_t n, const double *by,
                                    const double *__restrict rows, double *__restrict totals) {
        Py_ssize_t row = 0;
        for (Py_ssize_t i = 0; i < n; i++) totals[i] = 0.0;
        for (; row + 4 <= n_rows; row += 4, rows += 4 * n) {
            const double a = by[row], b = by[row + 1], c = by[row + 2], d = by[row + 3];
            if (a == 0.0 && b == 0.0 && c == 0.0 && d == 0.0) continue; /* as under a mask */
            for (Py_ssize_t i = 0; i < n; i++)
                totals[i] += a * rows[i] + b * rows[n + i] + c * rows[2 * n + i] + d * rows[3 * n + i];
        }
        for (; row < n_rows; row++, rows += n) add_multiple(n, by[row], rows, totals);
    }
    """
    void combine_rows(
        Py_ssize_t n_rows, Py_ssize_t n, const double* by, const double* rows, double* totals
    ) nogil
    void add_multiple(Py_ssize_t n, double by, const double* values, double* totals) nogil


cdef class Edges:
    """The legal transitions between tags, grouped by the tag that they lead to.

    All BILOU tags that open an entity or lie outside one follow the same tags. Those edges, which
    are nearly all, are also kept as a dense block, whose products the compiler can vectorise.
    """

    cdef Py_ssize_t n_tags
    cdef int64_t[::1] first  # edges first[tag] to first[tag + 1] lead to `tag`
    cdef int64_t[::1] source
    cdef double[::1] score
    cdef double[::1] factor  # exp(score - shift)
    cdef double shift
    cdef int64_t[::1] block_sources, block_targets
    cdef double[:, ::1] block, block_transposed  # the factors, [sources, targets] and the reverse
    cdef double[:, ::1] block_scores  # [sources, targets]
    cdef double[::1] block_spread  # for each source, the most that its edge gains on another's
    cdef uint8_t[::1] in_block  # for each tag, whether the block holds the edges to it

    def __init__(self, transitions):
        n_tags = self.n_tags = len(transitions) - 1
        inner = np.asarray(transitions)[:n_tags, :n_tags].T
        targets, sources = np.nonzero(inner != -np.inf)
        scores = inner[targets, sources]
        self.first = np.searchsorted(targets, np.arange(n_tags + 1)).astype(np.int64)
        self.source = np.array(sources, dtype=np.int64)
        self.score = scores
        self.shift = scores.max(initial=0.0)
        self.factor = np.exp(scores - self.shift)
        is_legal = inner != -np.inf
        in_block = (is_legal == is_legal[0]).all(axis=1)  # tag 0 is O
        self.in_block = in_block.view(np.uint8)
        self.block_sources, self.block_targets = is_legal[0].nonzero()[0], in_block.nonzero()[0]
        factors = np.exp(inner[in_block][:, is_legal[0]] - self.shift)
        self.block, self.block_transposed = factors.T.copy(), factors.copy()
        block_scores = inner[in_block][:, is_legal[0]]
        self.block_scores = block_scores.T.copy()
        lowest = block_scores.min(axis=1, keepdims=True, initial=np.inf)
        self.block_spread = (block_scores - lowest).max(axis=0)

    cdef Py_ssize_t contenders(self, const double* best, int64_t* places) noexcept nogil:
        """List the places in `block_sources` of those that can win an edge. They are few."""
        cdef Py_ssize_t n_sources = self.block_sources.shape[0], count = 0, i
        cdef double top = -INFINITY
        for i in range(n_sources):
            top = max(top, best[self.block_sources[i]])
        for i in range(n_sources):
            if best[self.block_sources[i]] + self.block_spread[i] + ROUNDING_MARGIN >= top:
                places[count] = i
                count += 1
        return count

    cdef double exponentiate(self, const double* alpha, double* scaled) noexcept nogil:
        """Fill `scaled` with exp(alpha - max), and return what makes a sum of them a log again."""
        cdef Py_ssize_t tag
        cdef double top = -INFINITY
        for tag in range(self.n_tags):
            if alpha[tag] > top:
                top = alpha[tag]
        for tag in range(self.n_tags):
            scaled[tag] = 0.0 if alpha[tag] == -INFINITY else exp(alpha[tag] - top)
        return top + self.shift

    cdef void sum_incoming(self, const double* scaled, double* totals, double* spare) noexcept nogil:
        """Fill `totals` with each tag's sum, over its edges, of `scaled` times the factor."""
        cdef Py_ssize_t n_targets = self.block_targets.shape[0], i, tag, edge
        for i in range(self.block_sources.shape[0]):
            totals[i] = scaled[self.block_sources[i]]
        combine_rows(self.block_sources.shape[0], n_targets, totals, &self.block[0, 0], spare)
        for i in range(n_targets):
            totals[self.block_targets[i]] = spare[i]
        for tag in range(self.n_tags):
            if not self.in_block[tag]:
                totals[tag] = 0.0
                for edge in range(self.first[tag], self.first[tag + 1]):
                    totals[tag] += scaled[self.source[edge]] * self.factor[edge]

    cdef double log_incoming(self, const double* alpha, Py_ssize_t tag) noexcept nogil:
        cdef Py_ssize_t edge
        cdef double total = -INFINITY
        for edge in range(self.first[tag], self.first[tag + 1]):
            total = log_add(total, alpha[self.source[edge]] + self.score[edge])
        return total


cdef inline double log_add(double left, double right) noexcept nogil:
    if left < right:
        left, right = right, left
    if right == -INFINITY:
        return left
    return left + log(1.0 + exp(right - left))


def forward(
    const float[:, ::1] scores,
    const double[:, ::1] transitions,
    const uint8_t[:, ::1] allowed,
    const int64_t[::1] lengths,
):
    """Return alpha [tokens, tags] and the log-partition [segments]."""
    cdef Edges edges = Edges(transitions)
    cdef Py_ssize_t n_tags = edges.n_tags, start = 0, segment, token, tag
    cdef double[:, ::1] alpha = np.empty((scores.shape[0], n_tags))
    cdef double[::1] log_partition = np.empty(lengths.shape[0])
    cdef double[::1] scaled = np.empty(n_tags), totals = np.empty(n_tags), spare = np.empty(n_tags)
    cdef double offset = 0.0, total
    with nogil:
        for segment in range(lengths.shape[0]):
            for token in range(start, start + lengths[segment]):
                if token > start:
                    offset = edges.exponentiate(&alpha[token - 1, 0], &scaled[0])
                    edges.sum_incoming(&scaled[0], &totals[0], &spare[0])
                for tag in range(n_tags):
                    if not allowed[token, tag]:
                        alpha[token, tag] = -INFINITY
                        continue
                    if token == start:
                        total = transitions[n_tags, tag]
                    else:
                        total = totals[tag]
                        if total > SMALLEST_SAFE_SUM:
                            total = log(total) + offset
                        else:
                            total = edges.log_incoming(&alpha[token - 1, 0], tag)
                    alpha[token, tag] = total + scores[token, tag]
            start += lengths[segment]
            total = -INFINITY
            for tag in range(n_tags):
                total = log_add(total, alpha[start - 1, tag] + transitions[tag, n_tags])
            log_partition[segment] = total
    return np.asarray(alpha), np.asarray(log_partition)


def backward(
    const double[:, ::1] alpha,
    const double[::1] log_partition,
    const double[:, ::1] transitions,
    const int64_t[::1] lengths,
    const double[::1] weights,
    bint count_transitions=True,
):
    """Return the expected counts of tags [tokens, tags] and of transitions, weighted by segment.

    Each tag hands its probability back to its predecessors, so no beta table is needed. Without
    `count_transitions`, their counts are None.
    """
    cdef Edges edges = Edges(transitions)
    cdef Py_ssize_t n_tags = edges.n_tags, start, end = 0, segment, token, tag, edge, source
    cdef double[:, ::1] marginals = np.zeros((alpha.shape[0], n_tags))
    cdef double[:, ::1] counts = np.zeros((n_tags + 1, n_tags + 1))
    cdef double[::1] scaled = np.empty(n_tags), totals = np.empty(n_tags), spare = np.empty(n_tags)
    cdef Py_ssize_t n_sources = edges.block.shape[0], n_targets = edges.block.shape[1], i
    cdef double[::1] ratios = np.empty(n_targets)  # each target's probability over its total
    cdef double[:, ::1] block_counts = np.zeros((n_sources, n_targets))  # without the factors
    cdef double mass, total, share
    cdef bint safe
    with nogil:
        for segment in range(lengths.shape[0]):
            start = end
            end += lengths[segment]
            if log_partition[segment] == -INFINITY:
                continue
            for tag in range(n_tags):
                total = alpha[end - 1, tag] + transitions[tag, n_tags] - log_partition[segment]
                marginals[end - 1, tag] = weights[segment] * exp(total)
                counts[tag, n_tags] += marginals[end - 1, tag]
            for token in range(end - 1, start, -1):
                edges.exponentiate(&alpha[token - 1, 0], &scaled[0])
                edges.sum_incoming(&scaled[0], &totals[0], &spare[0])
                for i in range(n_targets):
                    tag = edges.block_targets[i]
                    safe = totals[tag] > SMALLEST_SAFE_SUM
                    ratios[i] = marginals[token, tag] / totals[tag] if safe else 0.0
                combine_rows(n_targets, n_sources, &ratios[0], &edges.block_transposed[0, 0], &spare[0])
                for i in range(n_sources):
                    source = edges.block_sources[i]
                    marginals[token - 1, source] = scaled[source] * spare[i]
                    if count_transitions:
                        add_multiple(n_targets, scaled[source], &ratios[0], &block_counts[i, 0])
                for tag in range(n_tags):
                    mass, total = marginals[token, tag], totals[tag]
                    safe = total > SMALLEST_SAFE_SUM
                    if mass == 0.0 or (safe and edges.in_block[tag]):
                        continue
                    if safe:
                        mass /= total
                    else:
                        total = edges.log_incoming(&alpha[token - 1, 0], tag)
                    for edge in range(edges.first[tag], edges.first[tag + 1]):
                        source = edges.source[edge]
                        if safe:
                            share = scaled[source] * edges.factor[edge]
                        else:
                            share = exp(alpha[token - 1, source] + edges.score[edge] - total)
                        marginals[token - 1, source] += mass * share
                        counts[source, tag] += mass * share
            for tag in range(n_tags):
                counts[n_tags, tag] += marginals[start, tag]
        for i in range(n_sources):
            for edge in range(n_targets):
                share = block_counts[i, edge] * edges.block[i, edge]
                counts[edges.block_sources[i], edges.block_targets[edge]] += share
    return np.asarray(marginals), np.asarray(counts) if count_transitions else None


def prepare_edges(transitions):
    """What `viterbi` needs of the transitions. With many labels it takes longer than a batch."""
    return Edges(transitions)


def viterbi(
    const float[:, ::1] scores,
    const double[:, ::1] transitions,
    const uint8_t[:, ::1] allowed,
    const int64_t[::1] lengths,
    Edges edges=None,
):
    """Return the best tag of each token."""
    if edges is None or edges.n_tags != scores.shape[1]:
        edges = Edges(transitions)
    cdef Py_ssize_t n_tags = edges.n_tags, start = 0, end, segment, token, tag, edge, winner
    cdef int32_t[:, ::1] came_from = np.empty((np.max(lengths, initial=1), n_tags), np.int32)
    cdef int64_t[::1] path = np.empty(scores.shape[0], np.int64)
    cdef double[:, ::1] rows = np.empty((2, n_tags))
    cdef double* previous = &rows[0, 0]
    cdef double* current = &rows[1, 0]
    cdef int64_t[::1] places = np.empty(n_tags, np.int64)
    cdef Py_ssize_t n_targets = edges.block_targets.shape[0], place, source, i
    cdef double top, rival
    cdef int32_t* winners
    with nogil:
        for segment in range(lengths.shape[0]):
            end = start + lengths[segment]
            for token in range(start, end):
                winners = &came_from[token - start, 0]
                for tag in range(n_tags):
                    top, winner = transitions[n_tags, tag] if token == start else -INFINITY, 0
                    if token > start and not edges.in_block[tag]:
                        for edge in range(edges.first[tag], edges.first[tag + 1]):
                            rival = previous[edges.source[edge]] + edges.score[edge]
                            winner = edges.source[edge] if rival > top else winner
                            top = rival if rival > top else top
                    current[tag], winners[tag] = top, <int32_t>winner
                for place in range(edges.contenders(previous, &places[0]) if token > start else 0):
                    source = edges.block_sources[places[place]]
                    for i in range(n_targets):
                        tag = edges.block_targets[i]
                        rival = previous[source] + edges.block_scores[places[place], i]
                        if rival > current[tag]:
                            current[tag], winners[tag] = rival, <int32_t>source
                for tag in range(n_tags):
                    current[tag] = current[tag] + scores[token, tag] if allowed[token, tag] else -INFINITY
                previous, current = current, previous
            top, winner = -INFINITY, 0
            for tag in range(n_tags):
                rival = previous[tag] + transitions[tag, n_tags]
                if rival > top:
                    top, winner = rival, tag
            for token in range(end - 1, start - 1, -1):
                path[token] = winner
                winner = came_from[token - start, winner]
            start = end
    return np.asarray(path)

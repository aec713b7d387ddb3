# The CRF's probabilities in float32. `crf/scaled.py` explains the arguments; `crf.pxi` is the twin.


def weigh_paths(
    const float[:, ::1] scores,
    const uint8_t[:, ::1] allowed,
    lengths,
    float sharpness,
    const float[:, :, ::1] onwards,
    const float[:, :, ::1] backwards,
    const float[::1] within,
    const float[:, ::1] edges,
    *,
    bint keep_ratios,
):
    """Return alpha, the marginals and the ratios, each [tokens, tags], and the log-partitions."""
    cdef int64_t n_tokens = scores.shape[0], n_tags = scores.shape[1], n_labels = n_tags // 4
    strips = (padded(2 * n_labels + 1) // PANEL, 2 * n_labels + 1, PANEL)
    shapes = [np.shape(allowed), np.shape(onwards), np.shape(backwards), np.shape(within), np.shape(edges)]
    expected = [(n_tokens, 4 * n_labels + 1), strips, strips, (4 * n_labels,), (2, n_tags)]
    if shapes != expected or n_tags % 4 != 1 or lengths.sum() != n_tokens or lengths.min() < 1:
        raise ValueError(f"expected shapes {expected} for lengths {lengths}; got {shapes}")

    results = [empty(n_tokens, n_tags) for _ in range(2 + keep_ratios)]
    cdef float[:, ::1] alpha = results[0], marginals = results[1], ratios = results[1 + keep_ratios]
    cdef float[:, ::1] scratch = empty(1, chain_scratch(n_labels))
    cdef int64_t[:, ::1] order = longest_first(lengths)
    cdef double[::1] totals = np.zeros(order.shape[1])
    cdef ScaledChain chain = ScaledChain(
        n_labels,
        Sequences(order.shape[1], &order[0, 0], &order[1, 0]),
        &scores[0, 0],
        &allowed[0, 0],
        sharpness,
        &onwards[0, 0, 0],
        &backwards[0, 0, 0],
        &within[0],
        &edges[0, 0],
        &alpha[0, 0],
        &ratios[0, 0],
        &marginals[0, 0],
        &totals[0],
    )
    cdef int chosen = instructions()
    with nogil:
        run_chain(&chain, &scratch[0, 0], chosen)
    log_partitions = np.asarray(totals)[np.argsort(order[0])]
    return results[0], results[1], results[2] if keep_ratios else None, log_partitions

# The kernels that torch's modules call in training. torch's own operations are their twins.


def recur(
    float[:, :, ::1] gates,
    float[:, :, ::1] cells,
    float[:, :, ::1] states,
    const float[:, :, :, ::1] panels,
    lengths,
    *,
    bint backward,
    bint rounded=False,
):
    """Run both directions in place. Arrays are [tokens, 2, ...]; `panels` is [2, strips, ...].

    Forward, `gates` turns from the input's share into the activations, and `cells` and `states`
    are filled. Backward, `states` holds their gradient, and `gates` turns into its own.
    With `rounded`, the panels hold pairs of bfloat16, and so have half the depth.
    """
    cdef int64_t n_tokens = states.shape[0], width = states.shape[2]
    depth, columns = (4 * width, width) if backward else (width, 4 * width)
    if rounded and (width % 2 or not HAS_BFLOAT16):
        raise ValueError("a rounded product needs bfloat16, and an even width")
    depth //= 1 + rounded
    shapes = [np.shape(gates), np.shape(cells), np.shape(states), np.shape(panels)]
    expected = [(n_tokens, 2, size) for size in (4 * width, width, width)]
    expected.append((2, -(-columns // PANEL_WIDTH), depth, PANEL_WIDTH))
    if shapes != expected or lengths.sum() != n_tokens or lengths.min() < 1:
        raise ValueError(f"expected shapes {expected} for lengths {lengths}; got {shapes}")

    cdef int64_t[:, ::1] order = longest_first(lengths)
    cdef float[:, ::1] scratch = empty(1, lstm_scratch(width))
    cdef Sequences sequences = Sequences(order.shape[1], &order[0, 0], &order[1, 0])
    cdef float[:, ::1] spare = empty(GROUP, 2 * width)
    cdef Product product = rounded_product() if rounded else NULL
    cdef Training lstm = Training(
        width, sequences, &panels[0, 0, 0, 0], &gates[0, 0, 0], &cells[0, 0, 0], &states[0, 0, 0],
        product, &spare[0, 0],
    )
    cdef int chosen = instructions()
    with nogil:
        run_training(&lstm, &scratch[0, 0], backward, chosen)


def accumulate(const float[:, :] left, const float[:, :] right, float[:, ::1] out, bint rounded=False):
    """out += left @ right, with the factors in bfloat16 if they are to be `rounded`"""
    cdef int64_t rows = out.shape[0], columns = out.shape[1], depth = left.shape[1], size = 4
    if not (HAS_BFLOAT16 if rounded else HAS_AVX512):
        raise RuntimeError("this product needs AVX-512, and a rounded one its bfloat16")
    if left.shape[0] != rows or right.shape[0] != depth or right.shape[1] != columns:
        raise ValueError(f"cannot add {np.shape(left)} @ {np.shape(right)} to {np.shape(out)}")
    if not (rows and columns and depth):
        return
    cdef float[::1] scratch = np.empty(PRODUCT_SCRATCH, np.float32)
    cdef Factor a = Factor(&left[0, 0], left.strides[0] // size, left.strides[1] // size)
    cdef Factor b = Factor(&right[0, 0], right.strides[1] // size, right.strides[0] // size)
    cdef float[::1] spare = np.empty(1 + rounded * (rows + columns) * ((depth + 1) // 2), np.float32)
    with nogil:
        if rounded:
            add_rounded_product(a, b, rows, columns, depth, &out[0, 0], &scratch[0], &spare[0])
        else:
            add_product(a, b, rows, columns, depth, &out[0, 0], &scratch[0])

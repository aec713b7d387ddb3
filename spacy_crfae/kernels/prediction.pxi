# The network's layers for prediction. Each checks the shapes and indices that it is given.


cdef int check_indices(const int64_t[::1] indices, int64_t count, int64_t limit) except -1:
    cdef Py_ssize_t i
    if indices.shape[0] != count:
        raise ValueError(f"expected {count} indices; got {indices.shape[0]}")
    for i in range(count):
        if not 0 <= indices[i] < limit:
            raise ValueError(f"expected indices below {limit}; got {indices[i]}")
    return 0


cdef class Call:
    """A kernel with checked arguments, which it keeps alive."""

    cdef int instructions

    cdef void run(self) noexcept nogil:
        pass


cdef class Plan:
    """Kernels that are given a plan only say where their result will be, until it is run.

    They then run in order with no stop for the GIL, which another thread may hold for long.
    """

    cdef list calls

    def __init__(self):
        self.calls = []

    def run(self):
        cdef list calls = self.calls
        cdef Py_ssize_t i, count = len(calls)
        cdef uintptr_t[::1] pointers = np.array([id(call) for call in calls], np.uintp)
        self.calls = []
        with nogil:
            for i in range(count):
                (<Call><PyObject*>pointers[i]).run()


cdef run_or_plan(Call call, Plan plan):
    call.instructions = instructions()
    if plan is not None:
        plan.calls.append(call)
    else:
        with nogil:
            call.run()


def can_quantise():
    """Whether this processor multiplies bytes faster than floats."""
    return quantised_product(instructions()) != NULL


cdef Product choose_product(bint is_quantised, int64_t depth, int64_t panel_rows) except? NULL:
    if panel_rows != (strip_rows(depth) if is_quantised else depth):
        raise ValueError(f"cannot put a product of depth {depth} in strips of {panel_rows} rows")
    if is_quantised and not can_quantise():
        raise ValueError("this processor has no dot products of bytes")
    return quantised_product(instructions()) if is_quantised else NULL


cdef class AffineCall(Call):
    cdef const float[:, ::1] left
    cdef const float[:, :, ::1] panels
    cdef const float[::1] bias
    cdef float[:, ::1] out
    cdef float[::1] scratch
    cdef Product product

    cdef void run(self) noexcept nogil:
        run_affine(
            self.left.shape[0], &self.left[0, 0], self.left.shape[1], &self.panels[0, 0, 0],
            &self.bias[0], self.out.shape[1], &self.out[0, 0], self.product, &self.scratch[0],
            self.instructions,
        )


def affine(
    const float[:, ::1] left,
    const float[:, :, ::1] panels,
    const float[::1] bias,
    float[:, ::1] out,
    bint is_quantised=False,
    Plan plan=None,
):
    """out = left @ the matrix that `panels` [strips, depth, PANEL] holds + bias

    `quantised.h` has the layout of quantised panels.
    """
    cdef int64_t rows = left.shape[0], depth = left.shape[1], columns = panels.shape[0] * PANEL
    cdef AffineCall call = AffineCall()
    call.product = choose_product(is_quantised, depth, panels.shape[1])
    if panels.shape[2] != PANEL or not bias.shape[0] == out.shape[1] == columns or out.shape[0] != rows:
        raise ValueError(f"cannot put {np.shape(left)} @ {np.shape(panels)} in {np.shape(out)}")
    call.left, call.panels, call.bias, call.out = left, panels, bias, out
    call.scratch = np.empty(quantised_scratch(depth), np.float32)
    run_or_plan(call, plan)


cdef class AddCall(Call):
    cdef float[:, ::1] total
    cdef const float[:, ::1] table
    cdef const int64_t[::1] rows

    cdef void run(self) noexcept nogil:
        cdef Py_ssize_t width = self.total.shape[1], token, i
        cdef const float *row
        cdef float *out
        for token in range(self.total.shape[0]):
            row, out = &self.table[self.rows[token], 0], &self.total[token, 0]
            for i in range(width):
                out[i] += row[i]


def add_rows(
    float[:, ::1] total, const float[:, ::1] table, const int64_t[::1] rows, Plan plan=None
):
    """total [tokens, width] += the start of each token's row in `table`"""
    if table.shape[1] < total.shape[1]:
        raise ValueError(f"expected {total.shape[1]} columns or more; got {table.shape[1]}")
    check_indices(rows, total.shape[0], table.shape[0])
    cdef AddCall call = AddCall()
    call.total, call.table, call.rows = total, table, rows
    run_or_plan(call, plan)


def convolve_characters(const int64_t[:, ::1] characters, const float[:, :, ::1] shares):
    """[words, longest word] -> the largest value of each filter [words, filters]

    `shares` [characters, 3, filters] is what a character adds as a window's left, middle or right.
    """
    cdef Py_ssize_t longest = characters.shape[1], filters = shares.shape[2], word, i, k
    if shares.shape[1] != 3:
        raise ValueError(f"expected a window of 3; got {shares.shape[1]}")
    check_indices(np.ravel(characters), characters.shape[0] * longest, shares.shape[0])
    result = np.full((characters.shape[0], filters), -np.inf, np.float32)
    cdef float[:, ::1] pooled = result
    cdef const float *left
    cdef const float *middle
    cdef const float *right
    cdef float *top
    cdef float value
    with nogil:
        for word in range(characters.shape[0]):
            top = &pooled[word, 0]
            for i in range(longest):
                if characters[word, i] == 0:
                    break
                left = &shares[characters[word, i - 1] if i else 0, 0, 0]
                middle = &shares[characters[word, i], 1, 0]
                right = &shares[characters[word, i + 1] if i + 1 < longest else 0, 2, 0]
                for k in range(filters):
                    value = left[k] + middle[k] + right[k]
                    top[k] = top[k] if top[k] > value else value
    return result


cdef class LstmCall(Call):
    cdef Prediction lstm
    cdef float[:, ::1] scratch
    cdef tuple pointed_at

    cdef void run(self) noexcept nogil:
        run_prediction(&self.lstm, &self.scratch[0, 0], self.instructions)


def bilstm(
    list lookups,
    const float[:, :, :, ::1] panels,
    lengths,
    int64_t quantised_width=0,
    Plan plan=None,
):
    """-> the states [tokens, 2 * width]

    Each lookup is a table [rows, 2 * 4 * width or more] and each token's row in it. Their sum is
    the input's share of the gates. `panels` is the state weights, [2, strips, width, PANEL].
    If they are quantised, their shape does not tell the width.
    """
    cdef int64_t width = quantised_width or panels.shape[2], n_tokens = lengths.sum()
    cdef Product product = choose_product(quantised_width != 0, width, panels.shape[2])
    if panels.shape[0] != 2 or panels.shape[1] * PANEL != padded(4 * width):
        raise ValueError(f"the state weights cannot have the shape {np.shape(panels)}")
    if panels.shape[3] != PANEL or not lookups or lengths.min() < 1:
        raise ValueError(f"expected packed weights, a table and positive lengths; got {lengths}")

    cdef unsigned char[::1] memory = np.empty(len(lookups) * sizeof(Table), np.uint8)
    cdef Table* tables = <Table*>&memory[0]
    cdef const float[:, ::1] table
    cdef const int64_t[::1] rows
    for number, (table, rows) in enumerate(lookups):
        if table.shape[1] < 8 * width:
            raise ValueError(f"expected {8 * width} columns or more; got {table.shape[1]}")
        check_indices(rows, n_tokens, table.shape[0])
        tables[number] = Table(&table[0, 0], table.shape[1], &rows[0])

    cdef int64_t[:, ::1] order = longest_first(lengths)
    result = empty(n_tokens, 2 * width)
    cdef float[:, ::1] states = result
    cdef Sequences sequences = Sequences(order.shape[1], &order[0, 0], &order[1, 0])
    cdef LstmCall call = LstmCall()
    call.lstm = Prediction(
        width, len(lookups), sequences, tables, &panels[0, 0, 0, 0], &states[0, 0], product,
        panels.shape[2],
    )
    call.scratch = empty(1, lstm_scratch(width))
    call.pointed_at = tuple(lookups), memory, order, panels, result
    run_or_plan(call, plan)
    return result


cdef class PoolCall(Call):
    cdef const float[:, ::1] projected
    cdef const int64_t[::1] groups
    cdef float[:, ::1] totals, hidden
    cdef float[::1] weights
    cdef float smoothing

    cdef void run(self) noexcept nogil:
        cdef Py_ssize_t n_tokens = self.hidden.shape[0], width = self.hidden.shape[1], token, i
        cdef const float *row
        cdef float *total
        cdef float *out
        cdef float weight, scale, value
        memset(&self.totals[0, 0], 0, sizeof(float) * self.totals.shape[0] * (width + 1))
        for token in range(n_tokens):
            row, total = &self.projected[token, 0], &self.totals[self.groups[token], 0]
            weight = self.weights[token] = 1 / (1 + expf(-row[2 * width]))
            total[width] += weight
            for i in range(width):
                total[i] += weight * row[width + i]
        for token in range(n_tokens):
            row, total = &self.projected[token, 0], &self.totals[self.groups[token], 0]
            weight, out = self.weights[token], &self.hidden[token, 0]
            scale = 1 / (total[width] - weight + self.smoothing)
            for i in range(width):
                value = row[i] + scale * (total[i] - weight * row[width + i])
                out[i] = 0 if value < 0 else value


def pool(
    const float[:, ::1] projected,
    const int64_t[::1] groups,
    Py_ssize_t width,
    float smoothing,
    Plan plan=None,
):
    """Document pooling, after its hidden layer's product: -> [tokens, width]

    A row of `projected` begins with the product for the token itself [width], the product for
    the other tokens of its group [width], and the logit of its weight.
    """
    cdef Py_ssize_t n_tokens = projected.shape[0]
    if projected.shape[1] <= 2 * width:
        raise ValueError(f"expected over {2 * width} columns; got {projected.shape[1]}")
    check_indices(groups, n_tokens, n_tokens)
    cdef PoolCall call = PoolCall()
    call.projected, call.groups, call.smoothing = projected, groups, smoothing
    call.totals, call.weights = empty(n_tokens, width + 1), np.empty(n_tokens, np.float32)
    call.hidden = result = empty(n_tokens, width)
    run_or_plan(call, plan)
    return result

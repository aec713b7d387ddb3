# Objects by the 64-bit hash of some text, as spaCy keeps its strings. Unlike a dict, it is asked
# without making a string first.

cdef uint64_t SEED = int.from_bytes(os.urandom(8), "little")

cdef struct Slot:
    uint64_t key
    PyObject* value  # NULL while the slot is free


cdef inline uint64_t key_of(str text, Py_ssize_t start, Py_ssize_t end):
    cdef uint64_t key = SEED
    cdef Py_ssize_t i
    for i in range(start, end):
        key = (key + <uint64_t><Py_UCS4>text[i] + 1) * <uint64_t>0x9E3779B97F4A7C15ULL
        key ^= key >> 29
    return key


@cython.final
cdef class Store:
    """It starts afresh when it is full."""

    cdef Slot* slots
    cdef uint64_t size  # a power of two, and over twice the number of values
    cdef list values  # which keeps them alive

    def __cinit__(self):
        self.values = []
        self.resize(64, 0)

    def __dealloc__(self):
        free(self.slots)

    cdef inline Slot* find(self, uint64_t key) noexcept:
        cdef uint64_t place = key & (self.size - 1)
        while self.slots[place].value and self.slots[place].key != key:
            place = (place + 1) & (self.size - 1)
        return self.slots + place

    cdef inline get(self, uint64_t key):
        cdef PyObject* value = self.find(key).value
        return <object>value if value else None

    cdef put(self, uint64_t key, value):
        if len(self.values) >= MOST_CHUNKS:
            self.resize(64, 0)
            self.values.clear()
        elif 2 * <uint64_t>len(self.values) + 2 >= self.size:
            self.resize(4 * self.size, self.size)
        self.values.append(value)
        self.find(key)[0] = Slot(key, <PyObject*>value)

    cdef resize(self, uint64_t size, uint64_t n_kept):
        cdef Slot* old = self.slots
        cdef Slot* new = <Slot*>calloc(size, sizeof(Slot))
        cdef uint64_t i
        if not new:
            raise MemoryError
        self.slots, self.size = new, size
        for i in range(n_kept):
            if old[i].value:
                self.find(old[i].key)[0] = old[i]
        free(old)

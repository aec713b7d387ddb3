# New lexemes for words and numbers, with the attributes that spaCy's getters would give them.
# The twin is spaCy itself, which makes a lexeme for any string that a Doc is given.

cdef extern from "Python.h":
    int PyGC_Disable()
    int PyGC_Enable()

cdef enum StandIn:
    CALL, CONSTANT, LOWER, FIRST, LAST_THREE, SHAPE, LIKE_ADDRESS, LIKE_NUMBER, LOWER_IS_IN
    LOOKUP_OR_LOWER

STAND_INS = (
    "CALL CONSTANT LOWER FIRST LAST_THREE SHAPE LIKE_ADDRESS LIKE_NUMBER LOWER_IS_IN LOOKUP_OR_LOWER"
).split()


@cython.final
cdef class Step:
    cdef int attr
    cdef StandIn stand_in
    cdef object setter, given


@cython.final
cdef class Lexemes:
    """`plan` gives the steps for the vocabulary's getters: see `text/lexemes.py`."""

    cdef object vocab, add_string, plan, getters, vectors
    cdef list steps
    cdef dict string_ids
    cdef uint64_t constant_flags
    cdef bint remember

    def __init__(self, vocab, plan):
        self.vocab, self.add_string, self.plan = vocab, vocab.strings.add, plan
        self.string_ids = {}

    cdef begin(self, bint remember):
        """Call this for each text, since the getters may have changed."""
        cdef Step step
        self.remember = remember
        if self.vocab.lex_attr_getters == self.getters and self.vocab.vectors is self.vectors:
            return
        cdef list steps = []
        cdef uint64_t flags = 0
        planned = self.plan(self.vocab)
        for attr, setter, name, given in planned or ():
            if name == "CONSTANT" and attr < 64:
                flags |= <uint64_t>bool(given) << <int>attr
                continue
            steps.append(step := Step())
            step.attr, step.setter, step.given = attr, setter, given
            step.stand_in = <StandIn><int>STAND_INS.index(name)
        self.steps, self.constant_flags = None if planned is None else steps, flags
        self.getters, self.vectors = dict(self.vocab.lex_attr_getters), self.vocab.vectors

    cdef add(self, str word):
        """The word's id."""
        cdef Step step
        cdef uint64_t flags = self.constant_flags
        cdef list steps = self.steps, values = []
        cdef dict norm_getter = {}
        orth = self.add_string(word)
        if steps is None or not is_word(word) or orth in self.vocab:
            return orth
        cdef str lower = word.lower()
        lower_id = None
        for step in steps:
            value = value_of(step, word, lower)
            if value is None:
                continue
            if step.attr < 64:
                flags |= <uint64_t>bool(value) << step.attr
                continue
            if value is lower:
                value = lower_id = lower_id or (orth if lower == word else self.add_string(lower))
            else:
                value = self.id_of(value, step.stand_in)
            if step.setter is None:  # a norm's setter would save the word in a lookup table
                norm_getter[step.attr] = {word: value}.get
            else:
                values.append(step.setter)
                values.append(value)
        self.create(orth, norm_getter, flags, values)
        return orth

    cdef id_of(self, value, StandIn stand_in):
        if type(value) is not str:
            return value
        if stand_in == CALL:
            return self.add_string(value)
        if (found := self.string_ids.get(value)) is None:
            found = self.add_string(value)
            if self.remember and len(self.string_ids) < MOST_CHUNKS:
                self.string_ids[value] = found
        return found

    cdef create(self, orth, dict norm_getter, uint64_t flags, list values):
        """No Python code runs in here, not even a finaliser, so no thread sees it half done."""
        cdef Py_ssize_t i
        cdef int was_collecting = PyGC_Disable()
        getters, self.vocab.lex_attr_getters = self.vocab.lex_attr_getters, norm_getter
        try:
            lexeme = self.vocab[orth]
            lexeme.flags = flags
            for i in range(0, len(values), 2):
                setattr(lexeme, values[i], values[i + 1])
        finally:
            self.vocab.lex_attr_getters = getters
            if was_collecting:
                PyGC_Enable()


cdef inline bint is_word(str text):
    """Whether it has a letter or a digit, and is not so long that its shape is "LONG"."""
    cdef Py_UCS4 character
    for character in text:
        if character.isalnum():
            return len(text) < 100
    return False


cdef value_of(Step step, str word, str lower):
    if step.stand_in == CONSTANT:
        return step.given
    if step.stand_in == LOWER:
        return lower
    if step.stand_in == FIRST:
        return word[:1]
    if step.stand_in == LAST_THREE:
        return word[max(len(word) - 3, 0) :]
    if step.stand_in == SHAPE:
        return shape_of(word)
    if step.stand_in == LIKE_ADDRESS:
        return (u"." in word or u":" in word) and step.given(word)
    if step.stand_in == LIKE_NUMBER:
        return lower in step.given[0] if word.isalpha() else step.given[1](word)
    if step.stand_in == LOWER_IS_IN:
        return lower in step.given
    if step.stand_in == LOOKUP_OR_LOWER:
        for lookup in step.given:
            if word in lookup:
                return lookup[word]
        return lower
    return step.given(word)


cdef str shape_of(str word):
    cdef Py_UCS4 shape[100]
    cdef Py_UCS4 mark, last = 0
    cdef Py_ssize_t length = 0, repeats = -1
    for mark in word:
        if mark.isalpha():
            mark = u"X" if mark.isupper() else u"x"
        elif mark.isdigit():
            mark = u"d"
        repeats, last = repeats + 1 if mark == last else 0, mark
        if repeats < 4:
            shape[length] = mark
            length += 1
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, shape, length)

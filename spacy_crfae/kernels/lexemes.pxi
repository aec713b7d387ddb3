# Stand-ins for spaCy's getters of lexical attributes, which are their twins.


cdef class Getter:
    """It is pickled as the getter that it stands for, so a Doc unpickles without this package."""

    cdef object original, known

    def __init__(self, original, known=None):
        self.original, self.known = original, known

    def __reduce__(self):
        return operator.getitem, ((self.original,), 0)


cdef class FalseOfWords(Getter):
    def __call__(self, str text):
        return False if text.isalnum() else self.original(text)


cdef class Constant(Getter):
    def __call__(self, text):
        return self.known


cdef class LowerIsIn(Getter):
    def __call__(self, str text):
        return text.lower() in self.known


cdef class LookupOrLower(Getter):
    def __call__(self, str text):
        for lookup in self.known:
            if text in lookup:
                return lookup[text]
        return text.lower()


cdef class Shape(Getter):
    def __call__(self, str text):
        cdef Py_UCS4 shape[99]
        cdef Py_UCS4 character, last = 0
        cdef Py_ssize_t length = 0, repeats = -1
        if len(text) > 99:
            return self.original(text)
        for character in text:
            if character.isalpha():
                character = u"X" if character.isupper() else u"x"
            elif character.isdigit():
                character = u"d"
            repeats = repeats + 1 if character == last else 0
            last = character
            if repeats < 4:
                shape[length] = character
                length += 1
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, shape, length)

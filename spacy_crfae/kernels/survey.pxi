# Quick looks at texts and words. `plain_text.py` has the twins, and explains them.


def join_words(list words, const int64_t[::1] numbers, spaces, const int64_t[::1] bounds):
    cdef const uint8_t[::1] has_space = spaces.view(np.uint8)
    cdef Py_ssize_t doc, token, size, i
    cdef Py_UCS4[::1] text = np.empty(64, np.uint32)
    cdef str word
    check_indices(numbers, has_space.shape[0], len(words))
    check_indices(bounds, bounds.shape[0], numbers.shape[0] + 1)
    texts = []
    for doc in range(bounds.shape[0] - 1):
        size = 0
        for token in range(bounds[doc], bounds[doc + 1]):
            word = words[numbers[token]]
            if size + len(word) >= text.shape[0]:
                text = np.resize(np.asarray(text.base), 2 * (size + len(word)))
            for i in range(len(word)):
                text[size + i] = word[i]
            size += len(word)
            text[size] = u" "
            size += has_space[token] != 0
        texts.append(PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, &text[0], size))
    return texts


def describe_words(list words):
    cdef Py_ssize_t place
    cdef Py_UCS4 character
    cdef str word
    cdef bint is_odd, has_lower, has_upper
    result = np.zeros((3, len(words)), np.uint8)
    cdef uint8_t[:, ::1] flags = result
    for place, word in enumerate(words):
        is_odd = has_lower = has_upper = False
        for character in word:
            is_odd |= kind_of(character) < 1 and character != u"."
            has_lower |= u"a" <= character <= u"z"
            has_upper |= u"A" <= character <= u"Z"
        flags[0, place] = is_odd
        flags[1, place] = word.islower() if is_odd else has_lower and not has_upper
        flags[2, place] = word.isupper() if is_odd else has_upper and not has_lower
    return result.view(bool)


def has_signs(str text):
    cdef Py_UCS4 character, last = u"\n", second_last = u"\n"
    cdef bint starts_line = True, follows_number = False, follows_key = False
    for character in text:
        if character in u"<[{|=*_`~\\\t\u00b9\u00b2\u00b3\u2020\u2021":
            return True
        if character > 0x7F and (
            character in u"\u00a0\u00ad\u034f\u037e\u061c\u180e\u1fef\u3000"
            or 0x2000 <= character <= 0x2011
            or 0x2028 <= character <= 0x2079
            or character >= 0xFEFF
        ):
            return True
        if starts_line and character in u">#+:\u2022-":
            return True
        if follows_number and character in u".)":
            return True
        if follows_key and character == u":":
            return True
        if character in u"\"'" and (last == u":" or last == u"(" and second_last != u" "):
            return True
        if second_last == u"," and last in u"\"'" and character != u" ":
            return True
        if last == u"&" and character != u" " or last == u"'" and character == u"'":
            return True
        if last == u'"' and character == u":" or last == u";" and character != u" ":
            return True
        if last == u"," and character not in u" \"'\u201d\u2019":
            if not (kind_of(character) == 2 and kind_of(second_last) == 2):
                return True
        follows_number = (starts_line or follows_number) and kind_of(character) == 2
        follows_key = (starts_line or follows_key) and (kind_of(character) > 0 or character == u"-")
        starts_line = character == u"\n" or starts_line and character == u" "
        second_last, last = last, character
    return False

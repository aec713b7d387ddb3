# A text's tokens, from those of its chunks. `plain_text.py` has the twin, and explains the methods.
#
# The first sight of a chunk costs far more than all later ones, so chunks that the rules cannot
# tell apart are split only once. An *atom* is a run of ASCII letters, a run of digits, or any other
# character. A chunk's *outline* keeps of a word only its case, and of a number only its length:
# "(Lyon)," and "(Bergen)," have the same, and are cut between the same atoms.

cdef enum:
    LONGEST_OUTLINED = 40
    MOST_ATOMS = 12
    SHORTEST_WORD = 2  # the rules name single letters in classes, such as [CFK]
    FIRST_STAND_IN = 0xE000  # characters for private use, which no outlined chunk has

cdef struct Atoms:
    Py_ssize_t count
    Py_ssize_t bounds[MOST_ATOMS + 1]
    Py_ssize_t blurred[MOST_ATOMS + 1]  # how many before each bound the outline does not spell


cdef inline int kind_of(Py_UCS4 character):
    """1 for an ASCII letter, 2 for a digit, 0 for a sign that stands for itself, or else -1."""
    if u"a" <= character <= u"z" or u"A" <= character <= u"Z":
        return 1
    if u"0" <= character <= u"9":
        return 2
    if character in u"&\\" or character <= u" ":  # the first two may begin an escape
        return -1
    if character < 0x7F or 0xAE <= character < 0x250 or 0x2012 <= character <= 0x2027:
        return 0
    return 0 if character in u"\u00a3\u20ac\u00ab" else -1


@cython.final
cdef class Chunks:
    cdef object split, vocab
    cdef Lexemes lexemes
    cdef frozenset specials, literals
    cdef dict cuts_by_outline
    cdef Store known

    def __init__(self, split, vocab, *, frozenset specials, frozenset literals, plan_lexemes):
        self.split, self.vocab, self.specials, self.literals = split, vocab, specials, literals
        self.lexemes = Lexemes(vocab, plan_lexemes)
        self.known, self.cuts_by_outline = Store(), {}

    def gather(self, list sections, frozenset phrases):
        cdef bint remember = not self.vocab.in_memory_zone
        cdef Store learnt = self.known if remember else Store()
        cdef list words = [], spaces = [], norms = []
        cdef str section
        cdef Py_ssize_t start, end, length
        cdef bint is_space, is_phrase, takes_space = False
        cdef uint64_t key
        self.lexemes.begin(remember)
        for section in sections:
            start, length = 0, len(section)
            is_phrase = len(phrases) and section in phrases
            while start < length:
                if takes_space and section[start] == u" ":
                    spaces[len(spaces) - 1], takes_space = True, False
                    start += 1
                    continue
                is_space, end = section[start].isspace(), length if is_phrase else start + 1
                while end < length and section[end].isspace() == is_space:
                    end += 1
                key = key_of(section, start, end)
                found = self.known.get(key)
                if found is None and (remember or (found := learnt.get(key)) is None):
                    found = self.learn(section[start:end], learnt)
                    learnt.put(key, found)
                if type(found) is tuple:
                    for word in <tuple>found:
                        if type(word) is tuple:
                            norms.append((len(words), (<tuple>word)[1]))
                            word = (<tuple>word)[0]
                        words.append(word)
                        spaces.append(False)
                else:
                    words.append(found)
                    spaces.append(False)
                start, takes_space = end, not is_space
        return words, spaces, norms

    cdef learn(self, str chunk, Store learnt):
        """One token's id, or a tuple with an id, or an id and a norm, for each token."""
        cdef Atoms atoms
        cdef Py_ssize_t first = 0, last
        cdef list ids = []
        outline = self.outline(chunk, &atoms)
        if (cuts := self.cuts_by_outline.get(outline)) is not None:
            if len(<tuple>cuts) == 1:
                return self.id_of(chunk, learnt)
            for last in <tuple>cuts:
                ids.append(self.id_of(chunk[atoms.bounds[first] : atoms.bounds[last]], learnt))
                first = last
            return tuple(ids)
        pieces = self.split(chunk)
        if outline is not None:
            self.note_cuts(outline, pieces, &atoms)
        for text, norm in pieces:
            orth = self.id_of(text, learnt)
            ids.append(orth if norm is None else (orth, norm))
        return ids[0] if len(ids) == 1 and type(ids[0]) is int else tuple(ids)

    cdef id_of(self, str word, Store learnt):
        cdef uint64_t key = ~key_of(word, 0, len(word))  # as a token, and not as a chunk
        if (found := learnt.get(key)) is None:
            learnt.put(key, found := self.lexemes.add(word))
        return found

    cdef note_cuts(self, str outline, pieces, Atoms* atoms):
        cdef Py_ssize_t atom = 0, end = 0
        cuts = []
        for text, norm in pieces:
            end += len(text)
            while atom < atoms.count and atoms.bounds[atom] < end:
                atom += 1
            if norm is not None or atoms.bounds[atom] != end:
                return
            cuts.append(atom)
        if len(self.cuts_by_outline) >= MOST_CHUNKS:
            self.cuts_by_outline.clear()
        self.cuts_by_outline[outline] = tuple(cuts)

    cdef outline(self, str chunk, Atoms* atoms):
        """None if the chunk must be split by the rules themselves."""
        cdef Py_UCS4 outline[LONGEST_OUTLINED]
        cdef Py_ssize_t length = len(chunk), size = 0, start = 0, end, i, j, dots = 0
        cdef int kind, case
        cdef bint is_blurred
        if self.literals is None or length > LONGEST_OUTLINED:
            return None
        atoms.count = atoms.bounds[0] = atoms.blurred[0] = 0
        while start < length:
            kind, end = kind_of(chunk[start]), start + 1
            dots += chunk[start] == u"."
            if kind < 0 or atoms.count == MOST_ATOMS or dots == 3:  # as in an IP address
                return None
            while kind and end < length and kind_of(chunk[end]) == kind:
                end += 1
            is_blurred = kind == 2 or end - start >= SHORTEST_WORD and (
                end - start == length or chunk[start:end].lower() not in self.literals
            )
            if kind == 1 and is_blurred:
                case = 0
                for i in range(start + 2, end - 2):
                    case |= chunk[i] < u"a"
                case = 2 * case + (end - start > 2)
                for i in (start, start + 1, end - 2, end - 1):
                    case = 2 * case + (chunk[i] < u"a")
                outline[size] = FIRST_STAND_IN + case
                size += 1
                if end < length and chunk[end] == u"'":  # Danish keeps it after s, x and z
                    outline[size] = chunk[end - 1]
                    size += 1
            else:
                for i in range(start, end):
                    outline[size] = u"0" if is_blurred else chunk[i]
                    size += 1
            atoms.count += 1
            atoms.bounds[atoms.count] = start = end
            atoms.blurred[atoms.count] = atoms.blurred[atoms.count - 1] + is_blurred
        for i in range(atoms.count):
            for j in range(i + 1, atoms.count + 1):
                if atoms.blurred[j] > atoms.blurred[i]:
                    if chunk[atoms.bounds[i] : atoms.bounds[j]] in self.specials:
                        return None
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, outline, size)

"""A name that is hidden once is hidden wherever it recurs, in any case and inside file names.

A recurrence takes the score of the name, so a lower threshold never hides less, and the threshold
can be calibrated on all that is hidden.
"""

import bisect
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import accumulate, compress

from spacy_crfae.redaction.findings import Finding, is_person

Name = tuple[str, ...]

# From here up, a run of tokens is one name, and not several that are more and less likely.
_CONFIDENT = 0.5
# Less likely tokens are no names. Only calibration reads so far down, and would be slow.
_LEAST_SCORE = 1e-3
_MOST_TOKENS = 16
_WORD = re.compile(r"([^\W_]+)")
_SCRIPTS_WITHOUT_SPACES = "\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af"
# A sign that words may be run together here, as in ann_lee2.pdf or @AnnLee.
_GLUE = re.compile(
    rf"[_@/\\#.](?:(?<!\.)\w|(?<=\w\.)[A-Za-z]{{2}})|[A-Z\d](?<=[a-z].)|[{_SCRIPTS_WITHOUT_SPACES}]"
)
_CHUNK = re.compile(r'[^\s"<>]{0,255}')
_UNSPACED = re.compile(f"[{_SCRIPTS_WITHOUT_SPACES}]")
_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SHORTEST_PART, _LONGEST_PART = 4, 40
_SHORTEST_CODE = 5


class Words:
    """A text's runs of letters and digits, with keys that ignore case and accents."""

    def __init__(self, text: str, is_fixed: bytearray | None = None) -> None:
        self.text, pieces = text, _WORD.split(text)
        bounds = list(accumulate(map(len, pieces)))
        self.spellings, self.starts, self.ends = pieces[1::2], bounds[:-1:2], bounds[1::2]
        if is_fixed is not None:
            is_free = [not is_fixed[end - 1] for end in self.ends]
            self.spellings = list(compress(self.spellings, is_free))
            self.starts, self.ends = (
                list(compress(one, is_free)) for one in (self.starts, self.ends)
            )
        self.keys = [word.lower() if word.isascii() else _folded(word) for word in self.spellings]

    def within(self, start: int, end: int) -> slice:
        return slice(bisect.bisect_right(self.ends, start), bisect.bisect_left(self.starts, end))

    def glued(self) -> Iterator[int]:
        done = 0
        while hint := _GLUE.search(self.text, done):
            before = self.text[max(hint.start() - 255, done) : hint.start()][::-1]
            start = hint.start() - _CHUNK.match(before).end()  # type: ignore[union-attr]
            done = _CHUNK.match(self.text, hint.end()).end()  # type: ignore[union-attr]
            yield from range(*self.within(start, done).indices(len(self.keys)))


class Names:
    """The names of one document."""

    def __init__(self, stop_words: Container[str]) -> None:
        self._stop_words = stop_words
        self._scores: dict[Name, tuple[float, str]] = {}
        self._joined: dict[str, tuple[float, str]] = {}

    def learn(self, words: Words, runs: Iterable[Finding]) -> None:
        for start, end, label, score, _ in runs:
            spellings, keys = words.spellings[which := words.within(start, end)], words.keys[which]
            if keys and (start > words.starts[which.start] or end < words.ends[which.stop - 1]):
                spellings = _WORD.findall(words.text, start, end)  # as in a script with no spaces
                keys = list(map(_folded, spellings))
            self._learn(spellings, keys, label, score)

    def recurrences(self, words: Words) -> Iterator[Finding]:
        if not self._scores:
            return
        lengths, keys = defaultdict(set), words.keys
        for name in self._scores:
            lengths[name[0]].add(len(name))
        for i in compress(range(len(keys)), map(lengths.__contains__, keys)):
            for length in lengths[keys[i]]:
                if (found := self._scores.get(name := tuple(keys[i : i + length]))) is None:
                    continue
                # "will" is no recurrence of Will.
                if (
                    len(name) > 1
                    or keys[i] not in self._stop_words
                    or not words.spellings[i].islower()
                ):
                    yield Finding(
                        words.starts[i], words.ends[i + len(name) - 1], found[1], found[0]
                    )
        sizes = None
        for i in words.glued():
            sizes = sizes or {len(key) for key in self._joined}
            yield from self._inside(words, i, sizes)

    def _learn(self, spellings: list[str], keys: list[str], label: str, score: float) -> None:
        is_sure, is_personal = score >= _CONFIDENT, is_person(label)
        # An article or a possessive may be missing elsewhere.
        telling = [i for i, key in enumerate(keys) if len(key) > 1 and key not in self._stop_words]
        if is_personal:
            for word, key in zip(spellings, keys, strict=True):
                if len(key) > 1 and not (key in self._stop_words and word.islower()):
                    self._add((key,), label, score)
        if not telling:
            if is_sure and keys and not any(word.islower() or word.isdigit() for word in spellings):
                self._add(tuple(keys), label, score)
            return
        name, core = tuple(keys[telling[0] : telling[-1] + 1]), "".join(keys)
        if core.isdigit() and len(core) < _SHORTEST_CODE:
            return
        if is_sure or is_personal or not "".join(spellings).islower():
            self._add(name, label, score)
            if len(name) > 1:
                self._add(("".join(name),), label, score)
            if len(name) > 1 and is_personal:
                self._add((name[0][0] + name[-1],), label, score, is_whole_word=False)

    def _add(self, name: Name, label: str, score: float, *, is_whole_word: bool = True) -> None:
        if is_whole_word and self._scores.get(name, (-1,))[0] < score:
            self._scores[name] = score, label
        key = name[0]
        may_be_glued = len(name) == 1 and len(key) <= _LONGEST_PART and key not in self._stop_words
        if may_be_glued and self._joined.get(key, (-1,))[0] < score:
            self._joined[key] = score, label

    def _inside(self, words: Words, i: int, sizes: set[int]) -> Iterator[Finding]:
        key, word, start = words.keys[i], words.spellings[i], words.starts[i]
        shortest = 2 if _UNSPACED.search(key) else _SHORTEST_PART
        places = [(a, a + n) for n in sizes if n >= shortest for a in range(len(key) - n + 1)]
        is_aligned = len(key) == len(word)
        places += [part.span() for part in _PARTS.finditer(word)] if is_aligned else ()
        for first, last in places:
            if found := self._joined.get(key[first:last]):
                bounds = (start + first, start + last) if is_aligned else (start, words.ends[i])
                yield Finding(*bounds, found[1], found[0])


def runs_of(tokens: list[Finding], text: str) -> Iterator[Finding]:
    """Every run of tokens that some threshold would hide, with the highest such threshold."""
    run: list[Finding] = []
    for token in tokens:
        if token.score < _LEAST_SCORE:
            continue
        if run and (token.label != run[-1].label or not _are_neighbours(run[-1], token, text)):
            yield from _at_each_level(run)
            run = []
        run.append(token)
    yield from _at_each_level(run)


def _are_neighbours(first: Finding, second: Finding, text: str) -> bool:
    return first.end <= second.start <= first.end + 1 and text[first.end : second.start] in (
        "",
        " ",
    )


def _at_each_level(run: list[Finding]) -> Iterator[Finding]:
    levels = [min(token.score, _CONFIDENT) for token in run]
    for i, level in enumerate(levels):
        if i and level == levels[i - 1]:
            continue
        first, last = i, i + 1
        while first and levels[first - 1] >= level and i - first <= _MOST_TOKENS:
            first -= 1
        while last < len(run) and levels[last] >= level and last - i <= _MOST_TOKENS:
            last += 1
        score = max(token.score for token in run[first:last]) if level == _CONFIDENT else level
        if last - first <= _MOST_TOKENS:
            yield Finding(run[first].start, run[last - 1].end, run[i].label, score)
    if len(run) > _MOST_TOKENS:  # as in a list of names with no commas
        yield from run


def _folded(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.casefold())
    return unicodedata.normalize(
        "NFC", "".join(c for c in letters if not "\u0300" <= c <= "\u036f")
    )

"""A text in its plain spelling, and the parts of it that must stay for its markup to be valid."""

import bisect
import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from spacy_crfae.redaction.findings import CERTAIN, Finding
from spacy_crfae.text.addresses import find_addresses
from spacy_crfae.text.markup import Kind, find_markup, markdown, tags, wiki
from spacy_crfae.text.spelling import respell

_FREE = re.compile(rb"\0+")
# Quotation marks and commas at either end give nothing away.
_END = r"""[^\s"'\u2018\u2019\u201c\u201d\u00ab\u00bb,;:]"""
_LINE = re.compile(rf"{_END}(?:[^\r\n]*{_END})?")
_HAS_A_WORD = re.compile(r"[^\W_]")
_JSON_OPENING = re.compile(r'\ufeff?\s*[\[{"]')
_JSON_VALUE = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|(?P<number>-?\d[\d.eE+-]*)')
_JSON_ESCAPE = re.compile(r"\\(?:u....|.)")


class Layout:
    """Findings count in `plain`, which has no escapes, so that none is ever cut in two."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.plain, self._offsets = respell(text)
        self._is_respelt = not isinstance(self._offsets, range)
        self.is_fixed = bytearray(len(self.plain))  # 1 for each character of markup
        self.targets: list[tuple[int, int]] = []  # of links, which no model reads
        self.unquoted: list[tuple[int, int]] = []  # where a space would end a value, in order
        self.json_numbers: list[tuple[int, int]] = []  # in order
        self.is_json = is_json(text)
        self.has_markup = self.is_json
        if marks := [mark for mark in find_markup(text) if mark.kind != Kind.ASIDE]:
            self.has_markup = True
            for start, end in self.in_plain(np.array(marks)[:, :2]).tolist():
                self._fix(start, end, 1)
            self._free_values()
        if self.is_json:
            self._fix_json()

    def in_plain(self, offsets: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._offsets, offsets) if self._is_respelt else offsets

    def in_text(self, offset: int) -> int:
        return self._offsets[offset]

    def link_findings(self) -> Iterator[Finding]:
        return (Finding(*bounds, "URL", CERTAIN, is_by_rule=True) for bounds in self.targets)

    def pieces(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The parts of a stretch that can be replaced: it is cut at markup and at line breaks."""
        free: Any = [(start, end)]
        if self.has_markup:
            free = (match.span() for match in _FREE.finditer(self.is_fixed, start, end))
        for bounds in free:
            for line in _LINE.finditer(self.plain, *bounds):
                if _HAS_A_WORD.search(line[0]):
                    yield line.span()

    def _free_values(self) -> None:
        for start, end, is_target, is_quoted in tags.attribute_values(self.plain):
            if self.is_fixed[start - 1]:  # so it was taken for a tag
                self._fix(start, end, 0)
                self.targets += [(start, end)] * is_target
                self.unquoted += [(start, end)] * (not is_quoted)
        links = list(markdown.link_targets(self.plain))
        for first, last, _ in wiki.find(self.plain) if "://" in self.plain else ():
            links += [(first + a, first + b) for a, b in find_addresses(self.plain[first:last])]
        for start, end in links:
            if self.is_fixed[start]:
                self._fix(start, end, 0)
                self.targets.append((start, end))
                self.unquoted.append((start, end))
        self.unquoted.sort()

    def _fix_json(self) -> None:
        """Only numbers and the insides of strings are free, whatever else they were taken for."""
        fixed, numbers, done = [], [], 0
        for value in _JSON_VALUE.finditer(self.text):
            quote = 0 if value["number"] else 1
            fixed.append((done, value.start() + quote))
            done = value.end() - quote
            numbers += [value.span()] * (not quote)
        escapes = _JSON_ESCAPE.finditer(self.text)
        fixed += [one.span() for one in escapes if one[0][1] in "bf"]  # which are not decoded
        self.json_numbers = self.in_plain(np.array(numbers, int).reshape(-1, 2)).tolist()
        for start, end in self.in_plain(np.array([*fixed, (done, len(self.text))])).tolist():
            self._fix(start, end, 1)
        for start, end in self.json_numbers:
            self._fix(start, end, 0)

    def _fix(self, start: int, end: int, flag: int) -> None:
        self.is_fixed[start:end] = bytes([flag]) * (end - start)


def is_json(text: str) -> bool:
    if not _JSON_OPENING.match(text):
        return False
    try:
        json.loads(text.removeprefix("\ufeff"), parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def around(stretches: list[tuple[int, int]], place: int) -> tuple[int, int] | None:
    """The one of these, which are in order, that holds this place."""
    found = bisect.bisect_right(stretches, place, key=lambda stretch: stretch[0]) - 1
    return stretches[found] if found >= 0 and place < stretches[found][1] else None

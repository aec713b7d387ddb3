"""Which characters are text and which are markup.

No format is guessed or declared. Each finder knows one notation and reads the whole text, so one
notation may lie inside another, and a sign that fits none of them is text.
"""

import bisect
from collections.abc import Iterable

from spacy_crfae import kernels
from spacy_crfae.text.addresses import find_addresses, may_hold_address
from spacy_crfae.text.markup import fields, json_strings, markdown, tags, wiki
from spacy_crfae.text.markup.marks import Kind, Mark
from spacy_crfae.text.spelling import respell

__all__ = ["Kind", "Mark", "cuts_at", "find_markup"]

_FINDERS = tags.find, markdown.find, wiki.find, fields.find


def find_markup(text: str) -> list[Mark]:
    """The marks, sorted by start. They may overlap. The time is linear in the text's length."""
    return find_all(text) if kernels.fastest().has_signs(text) else []


def cuts_at(marks: list[Mark], text: str) -> list[int]:
    """The offsets at which marks part tokens, in order. They leave whitespace whole."""
    offsets = sorted({offset for start, end, _ in marks for offset in (start, end)})
    return [cut for cut in offsets if cut and not text[cut - 1 : cut + 1].isspace()]


def find_all(text: str) -> list[Mark]:
    """`find_markup` without its quick way out for prose."""
    marks = list(json_strings.find(text))
    # What a JSON string holds is a text of its own, with lines of its own.
    plain, offsets = respell(_on_own_lines(text, marks))
    inner = [mark for find in _FINDERS for mark in find(plain)]
    if len(plain) != len(text):
        inner += json_strings.find(plain)
    if inner:
        kept = _outside_addresses(inner, plain)
        marks += (Mark(offsets[start], offsets[end], kind) for start, end, kind in kept)
    return sorted(marks)


def _on_own_lines(text: str, marks: list[Mark]) -> str:
    parts: list[str] = []
    done = 0
    for start, end, _ in marks:
        parts += text[done:start], "\n" * (end - start)
        done = end
    return "".join(parts) + text[done:]


def _outside_addresses(marks: list[Mark], text: str) -> Iterable[Mark]:
    if not may_hold_address(text):
        return marks
    bounds = [offset for address in find_addresses(text) for offset in address]

    def is_inside(offset: int) -> bool:
        place = bisect.bisect_left(bounds, offset)
        return place % 2 == 1 and bounds[place] != offset

    return (mark for mark in marks if not (is_inside(mark.start) or is_inside(mark.end)))

"""Which characters are text and which are markup.

No format is guessed or declared. Each finder knows one notation and reads the whole text, so one
notation may lie inside another, and a sign that fits none of them is text.
"""

import bisect
from collections.abc import Iterable

from spacy_crfae import kernels
from spacy_crfae.text.addresses import find_addresses
from spacy_crfae.text.markup import fields, json_strings, markdown, tags, wiki
from spacy_crfae.text.markup.marks import Kind, Mark
from spacy_crfae.text.spelling import respell

__all__ = ["Kind", "Mark", "cuts_at", "find_markup"]

# Each round is blind to the markup of those before it, so the = of an attribute parts no fields.
_ROUNDS = (tags.find,), (markdown.find, wiki.find), (fields.find,)
_BLANKS = {Kind.INLINE: "\0", Kind.EDGE: "\n"}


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
    plain, offsets = respell(_blanked(text, marks))
    # Escapes may have hidden JSON inside JSON.
    inner = latest = list(json_strings.find(plain)) if len(plain) != len(text) else []
    rest = plain
    for finders in _ROUNDS:
        rest = _blanked(rest, latest)
        latest = sorted(mark for find in finders for mark in find(rest))
        inner = inner + latest
    kept = _outside_addresses(inner, plain) if inner else ()
    return sorted([*marks, *(Mark(offsets[a], offsets[b], kind) for a, b, kind in kept)])


def _blanked(text: str, marks: list[Mark]) -> str:
    """The same length. What lies between two edges is then a text with lines of its own."""
    parts: list[str] = []
    done = 0
    for start, end, kind in marks:
        if kind in _BLANKS and end > done:
            parts += text[done:start], _BLANKS[kind] * (end - max(start, done))
            done = end
    return "".join(parts) + text[done:]


def _outside_addresses(marks: list[Mark], text: str) -> Iterable[Mark]:
    if not (bounds := [offset for address in find_addresses(text) for offset in address]):
        return marks

    def is_inside(offset: int) -> bool:
        place = bisect.bisect_left(bounds, offset)
        return place % 2 == 1 and bounds[place] != offset

    return (mark for mark in marks if not (is_inside(mark.start) or is_inside(mark.end)))

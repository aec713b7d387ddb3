"""The punctuation of JSON, and of Python's literals. Keys, strings and numbers are all text."""

import re
from collections.abc import Iterator

from spacy_crfae.text.markup.marks import Kind, Mark

_DOUBLE, _SINGLE = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"', r"'[^'\\\n]*(?:\\.[^'\\\n]*)*'"
_STRING = re.compile(f"{_DOUBLE}|{_SINGLE}")
# A string that opens a list or an object, or a short one that is followed by a value.
_OPENING = re.compile(r"""[{\[]\s*(?=["'])""")
_KEY = re.compile(r'"(?<![^\s,]")[^"\\\n]{1,64}":\s?(?=["\[{])')
_SCALAR = r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_GLUE = re.compile(rf"[\s,:\[\]{{}}]+|(?:true|false|null|True|False|None)\b|(?P<number>{_SCALAR})")
_AFTER_STRING = re.compile(r"\s*[,:\]}]|[ \t]*(?:[\r\n]|\Z)")


def find(text: str) -> Iterator[Mark]:
    """In order, and with no overlap. A cut-off or broken value is read up to the fault."""
    starts = [match.start() for match in _KEY.finditer(text)] if '":' in text else []
    if "{" in text or "[" in text:
        starts += (match.start() for match in _OPENING.finditer(text))
    done = 0
    for start in sorted(starts):
        if start >= done:
            marks, done = _read_value(text, start)
            yield from marks


def _read_value(text: str, place: int) -> tuple[list[Mark], int]:
    """The marks from here on, and how far the text was read."""
    marks: list[Mark] = []
    has_string = False
    while True:
        if glue := _GLUE.match(text, place):
            if not glue["number"]:
                marks.append(Mark(place, glue.end(), Kind.EDGE))
            place = glue.end()
        elif (string := _STRING.match(text, place)) and _AFTER_STRING.match(text, string.end()):
            end, has_string = string.end(), True
            marks += Mark(place, place + 1, Kind.EDGE), Mark(end - 1, end, Kind.EDGE)
            place = end
        else:
            break
    if has_string and not string and text[place : place + 1] == '"':
        marks.append(Mark(place, place + 1, Kind.EDGE))
        place += 1
    return marks if has_string else [], place

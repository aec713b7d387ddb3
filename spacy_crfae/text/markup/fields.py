"""The edges of fields: in tables, delimited records, headers, and the `key=value` pairs of logs."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby

from spacy_crfae.text.markup.marks import Kind, Mark

_BAR = re.compile(r"\|")
# A key of one letter is rather a variable, as in "n=12".
_ASSIGNMENT = re.compile(
    r"""=(?<=\w\w=)(?<!\d\d=)(?:(?P<quoted>"[^"\n]*"|'[^'\n]*')|(?=[\w(\[{<]))"""
)
# Quoted as code has it, with no space before, or as the name before an email address.
_LITERAL = re.compile(
    r"""(["'])(?:(?<=[^\s\d][,:].)|(?<=[\d"'][,].)|(?<=\w\(.))\w[^"'\n]{0,255}\1(?=[,;)\]}\r\n]|\Z)"""
)
_ADDRESSEE = re.compile(r'"[^"\n]{1,64}"(?=[ ]?<[^\s<>@]{1,64}@)')
_HEADERS = re.compile(r"\n(?:[ ]*[A-Za-z0-9_-]{1,32}:[ ][^\n]*\n){2,}")
_KEY = re.compile(r"[\w.-]*")
_LONGEST_KEY = 64
# A comma that prose would follow with a space, unless it is in a number or closes a quotation.
_TIGHT = {
    mark: re.compile(rf"""{mark}(?:[^\s\d"'\u201d\u2019]|["']\S|(?<!\d{mark})\d)""")
    for mark in ",;"
}
_QUOTED = r'"[^"]*(?:""[^"]*)*"'
_FIELD = {mark: re.compile(rf"{_QUOTED}(?=[{mark}\r\n]|\Z)|[^{mark}\r\n]*") for mark in ",;"}
_LINE = re.compile(r"[^\r\n]*[\r\n]*")
_THOUSANDS = re.compile(r",(?<=\d,)(?<!\d{4},)\d{3}(?!\d)")
_TABS = re.compile(r"\t+")
_SENTENCE_ENDS = tuple(".!?\"'\u201d\u2019")


def find(text: str) -> Iterator[Mark]:
    if "|" in text:
        yield from (Mark(*bar.span(), Kind.EDGE) for bar in _BAR.finditer(text))
    if "=" in text:
        yield from _pairs(text)
    for pattern in (_LITERAL, _ADDRESSEE) if "@" in text else [_LITERAL]:
        for start, end in (match.span() for match in pattern.finditer(text)):
            yield from (Mark(start, start + 1, Kind.EDGE), Mark(end - 1, end, Kind.EDGE))
    for headers in _HEADERS.finditer(f"\n{text}\n") if "\n" in text else ():
        for end in accumulate(len(line) + 1 for line in headers[0].split("\n")[:-1]):
            place = min(headers.start() + end - 1, len(text))
            yield Mark(place, place, Kind.EDGE)
    if "\t" in text:
        yield from _tabs(text)
    for separator, tight in _TIGHT.items():
        if separator in text and tight.search(text):
            yield from _records(text, separator)


def _pairs(text: str) -> Iterator[Mark]:
    for pair in _ASSIGNMENT.finditer(text):
        sign, end = pair.span()
        backwards = text[max(sign - _LONGEST_KEY, 0) : sign][::-1]
        start = sign - _match(_KEY, backwards, 0).end()
        if not (text[start:sign].istitle() and text[start - 1 : start] == " "):  # Ann Lee=3
            yield Mark(start, start, Kind.EDGE)
        yield Mark(sign, sign + 1 + bool(pair["quoted"]), Kind.EDGE)
        if pair["quoted"]:
            yield Mark(end - 1, end, Kind.EDGE)


def _tabs(text: str) -> Iterator[Mark]:
    """Tabs part cells where a block's lines all have as many, and are not one stray sentence."""
    offset = 0
    for _, group in groupby(text.splitlines(keepends=True), str.isspace):
        lines = list(group)
        block = "".join(lines)
        is_sentence = len(lines) == 1 and block.rstrip().endswith(_SENTENCE_ENDS)
        is_regular = len({line.count("\t") for line in lines}) == 1 and "\t" in lines[0].strip()
        if is_regular and not is_sentence:
            cell_ends = (tabs.end() for tabs in _TABS.finditer(block))
            for end in (*accumulate(map(len, lines)), *cell_ends):
                yield Mark(offset + end, offset + end, Kind.EDGE)
        offset += len(block)


def _records(text: str, separator: str) -> Iterator[Mark]:
    place = 0
    while place < len(text):
        line = _match(_LINE, text, place)
        marks = _record(text, place, separator) if separator in line[0] else []
        yield from marks
        place = _match(_LINE, text, marks[-1].end).end() if marks else line.end()


def _record(text: str, start: int, separator: str) -> list[Mark]:
    """The marks of the record that starts here, or none if this line reads as prose."""
    marks, evidence, place = [Mark(start, start, Kind.EDGE)], 0, start
    has_quotes = False
    while True:
        first, place = (field := _match(_FIELD[separator], text, place)).span()
        if is_quoted := len(field[0]) > 1 and field[0][0] == field[0][-1] == '"':
            marks += Mark(first, first + 1, Kind.EDGE), Mark(place - 1, place, Kind.EDGE)
            doubled = re.finditer('""', text[first + 1 : place - 1])
            marks += (Mark(first + 1 + q.start(), first + q.end(), Kind.INLINE) for q in doubled)
        evidence, has_quotes = evidence + is_quoted, has_quotes or is_quoted
        if not text.startswith(separator, place):
            is_sentence = not has_quotes and field[0].rstrip().endswith((".", "!", "?"))
            return [] if evidence < 2 or is_sentence else [*marks, Mark(place, place, Kind.EDGE)]
        if text.startswith(" ", place + 1):
            return []
        is_in_number = separator == "," and _THOUSANDS.match(text, place)
        evidence += bool(_TIGHT[separator].match(text, place))
        if not is_in_number:
            marks.append(Mark(place, place + 1, Kind.EDGE))
        place += 1


def _match(pattern: re.Pattern, text: str, place: int) -> re.Match:
    match = pattern.match(text, place)
    assert match, "these patterns may match nothing"
    return match

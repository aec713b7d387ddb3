"""JSON Lines and plain text, with one record on each line."""

import itertools
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TextIO

from spacy_crfae.errors import InputError
from spacy_crfae.lines import ENCODING_REMEDY, is_too_long, is_undecoded, next_line, open_text
from spacy_crfae.scale.records import Record, Slice
from spacy_crfae.scale.stores import Location

MAX_LINE_LENGTH = 10_000_000
# A line counts for at least this much, which bounds the number of records in a part.
_SMALLEST_LINE = 50
_ARRAY_OR_INDENTED = re.compile(r"\ufeff?\s*(\[\s*\{|\{\s*[\r\n])")


def slices(whole: Slice, size: int, encoding: str) -> Iterator[Slice]:
    with open_input(whole.path, encoding) as stream:
        if whole.format == "jsonl" and _ARRAY_OR_INDENTED.match(stream.read(100)):
            problem = "this is not JSON Lines. Put each record on a line of its own, with no array."
            raise InputError.at(whole.path, 1, problem)
        stream.seek(0)
        yield from cut(whole, stream, ([line] for line in lines_in(stream)), size)


def read(source: Slice, encoding: str) -> Iterator[Record]:
    for number, line in enumerate(lines_of(source, encoding), source.first):
        text = line.rstrip("\r\n")
        if problem := line_problem(text, encoding):
            yield Record(source, number, text, problem)
        elif text.strip():
            yield _parse(source, number, text)


@contextmanager
def open_input(path: Location, encoding: str) -> Iterator[TextIO]:
    """Open a file, and refuse it if its encoding would have every record rejected."""
    error = InputError.at(path, None, f"this is not {encoding} text. {ENCODING_REMEDY}")
    with open_text(path, encoding) as stream:
        try:
            if "\0" in stream.read(10):
                raise error
            stream.seek(0)
            yield stream
        except UnicodeError:
            raise error from None


def cut(start: Slice, stream: TextIO, records: Iterator[list[str]], size: int) -> Iterator[Slice]:
    """Group the records, each given as the lines that it took from the stream, into slices."""
    first = start.first
    while True:
        position, count, length = stream.tell(), 0, 0
        for lines in records:
            count += len(lines)
            length += max(sum(len(one) - one.endswith("\r\n") for one in lines), _SMALLEST_LINE)
            if length >= size:
                break
        if not count:
            return
        yield replace(start, position=position, first=first, count=count, size=length)
        first += count


def lines_in(stream: TextIO) -> Iterator[str]:
    """Yield each line. One that is past the limit is cut off just beyond it."""
    while line := next_line(stream, MAX_LINE_LENGTH):
        rest = line
        while rest and not rest.endswith(("\n", "\r")):
            rest = next_line(stream, MAX_LINE_LENGTH)
        # Files that were joined together have byte-order marks in the middle too.
        yield line.removeprefix("\ufeff")


def lines_of(source: Slice, encoding: str) -> Iterator[str]:
    with open_input(source.path, encoding) as stream:
        stream.read(1)  # from which UTF-16 learns its byte order
        stream.seek(source.position)
        yield from itertools.islice(lines_in(stream), source.count)


def line_problem(line: str, encoding: str) -> str | None:
    if is_too_long(line, MAX_LINE_LENGTH):
        return f"the line has over {MAX_LINE_LENGTH:,} characters"
    return f"this is not {encoding} text. See --encoding" if is_undecoded(line) else None


def _parse(source: Slice, number: int, line: str) -> Record:
    if source.format == "text":
        return Record(source, number, {"id": f"{source.name}:{number}", "text": line})
    try:
        return Record(source, number, json.loads(line))
    except json.JSONDecodeError as error:
        reason = f"{error.msg.removesuffix(' at')} at column {error.colno}"
    except (ValueError, RecursionError):
        reason = "a number is too long, or the nesting too deep"
    return Record(source, number, line, f"this is not one whole JSON record ({reason})")

"""Lines split into cells, by whichever separator the file uses."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from spacy_crfae.corpus import possessive
from spacy_crfae.corpus.schemes import is_clear_tag, split_tag
from spacy_crfae.corpus.source import SourceFile
from spacy_crfae.errors import InputError

SEPARATOR_NAMES = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"}
CSV_SEPARATORS = ",;|"
SAMPLE_LINES = 2_000

_QUOTED = possessive.compile(r'"(?:[^"]|"")*+"')
_QUOTING = 'A quotation mark that is a token must be written as """".'


class CsvError(InputError):
    """The csv module cannot parse the file, which may only show that it is in another dialect."""


class Row(NamedTuple):
    line: int
    cells: list[str]


def choose_separator(file: SourceFile, candidates: Iterable[str]) -> str:
    """Pick the separator that uncovers a tag on most lines, or else splits most lines."""
    sample = [line for line in _sample(file) if not line.startswith("#")] or _sample(file)

    def merit(separator: str) -> tuple[int, int]:
        rows = [line.strip(" \t").split(separator) for line in sample]
        rows = [row for row in rows if len(row) > 1]
        tagged = sum(any(_is_tag_alone(cell) for cell in row) for row in rows)
        return tagged if 5 * tagged >= len(sample) else 0, len(rows)

    return max(candidates, key=merit)


def read_rows(file: SourceFile, separator: str) -> Iterator[Row]:
    if separator in CSV_SEPARATORS or (separator == "\t" and _has_quoted_cells(file)):
        yield from _quoted_rows(file, separator)
        return
    for number, line in file.lines():
        cells = line.rstrip("\r\n").split(separator)
        if separator == " ":
            yield Row(number, [cell for cell in (cell.strip("\t") for cell in cells) if cell])
        else:
            yield Row(number, [cell.strip(" ") for cell in cells])


def split_at_spaces(line: str) -> list[str]:
    """Split at ASCII whitespace alone, because a word may hold a no-break space."""
    return re.findall(r"[^ \t\r\n]+", line)


def is_blank(row: Row) -> bool:
    return not "".join(row.cells).strip()


def is_token_row(row: Row) -> bool:
    """Guess whether the row holds a token, before the columns are known."""
    if is_blank(row) or row.cells[0].startswith("-DOCSTART-"):
        return False
    return not row.cells[0].startswith("#") or (
        "=" not in row.cells and any(map(is_clear_tag, row.cells[1:]))
    )


def _sample(file: SourceFile) -> list[str]:
    lines = (line.rstrip("\r\n") for _, line in file.lines() if line.strip())
    return list(itertools.islice(lines, SAMPLE_LINES))


def _is_tag_alone(cell: str) -> bool:
    """A label may hold anything, so a line that starts with its tag is not enough."""
    cell = cell.strip(' "')
    return is_clear_tag(cell) and not any(mark in cell for mark in "\t,;|")


def _has_quoted_cells(file: SourceFile) -> bool:
    """Spreadsheets quote cells in tab files too; in any other, a quotation mark is a token."""
    has_evidence = False
    for _, line in file.lines():
        if '"' not in line or line.startswith("#"):
            continue
        for cell in line.rstrip("\r\n").split("\t"):
            if '"' not in cell:
                continue
            if not _QUOTED.fullmatch(cell.strip(" ")):
                return False
            inner = cell.strip(" ")[1:-1]
            has_evidence |= split_tag(inner) is not None or any(mark in inner for mark in '",;')
    return has_evidence


def csv_rows(file: SourceFile, **dialect: Any) -> Iterator[Row]:
    """Parse the file with the csv module. Cells keep their outer spaces."""
    reader = csv.reader((line for _, line in file.lines()), **dialect)
    start = 1
    try:
        for cells in reader:
            yield Row(start, cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise CsvError.at(
            file.path, start, f"the row is not valid CSV ({error}). {_QUOTING}"
        ) from None


def _quoted_rows(file: SourceFile, separator: str) -> Iterator[Row]:
    for line, cells in csv_rows(file, delimiter=separator, skipinitialspace=True):
        # An unclosed quotation mark swallows the rows below it, tags and all.
        if any(_holds_rows(cell, separator) for cell in cells if "\n" in cell or "\r" in cell):
            raise file.error(line, f"a quoted cell runs on into the next rows. {_QUOTING}")
        yield Row(line, [cell.strip(" ") for cell in cells])


def _holds_rows(cell: str, separator: str) -> bool:
    first_line = cell.splitlines()[0]
    return first_line.startswith(separator) or any(map(split_tag, first_line.split(separator)))

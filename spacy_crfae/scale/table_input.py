"""CSV and TSV, with a header and one record in each row."""

import csv
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from spacy_crfae.corpus.containers.header import MAX_TITLE_ROWS
from spacy_crfae.corpus.source import shown
from spacy_crfae.errors import InputError
from spacy_crfae.scale import line_input
from spacy_crfae.scale.records import Record, Slice, Table
from spacy_crfae.scale.stores import Location


def slices(whole: Slice, size: int, encoding: str) -> Iterator[Slice]:
    with line_input.open_input(whole.path, encoding) as stream:
        opening = list(itertools.islice(line_input.lines_in(stream), MAX_TITLE_ROWS))
        if not "".join(opening).strip():
            return
        table, header_line = _find_header(whole.path, opening)
        # Spreadsheets quote cells in tab files. In any other, a quotation mark is part of the text.
        if table.separator == "\t":
            rows = _rows(itertools.chain(opening, line_input.lines_in(stream)), table)
            table = replace(table, has_quoting=all(isinstance(row, list) for _, row in rows))
        stream.seek(0)
        lines = line_input.lines_in(stream)
        for _ in range(header_line):
            next(lines)
        start = replace(whole, first=header_line + 1, table=table)
        yield from line_input.cut(start, stream, (taken for taken, _ in _rows(lines, table)), size)


def read(source: Slice, encoding: str) -> Iterator[Record]:
    number, table = source.first, source.table
    for taken, row in _rows(line_input.lines_of(source, encoding), table):
        text = "".join(taken).rstrip("\r\n")
        problem = line_input.line_problem(text, encoding) or _row_problem(row, table)
        if problem:
            last = f", and it runs on to line {number + len(taken) - 1}" if taken[1:] else ""
            yield Record(source, number, text, problem + last)
        elif "".join(row).strip() and _names(row) != table.columns:
            cells = itertools.chain(row, itertools.repeat(""))
            yield Record(source, number, dict(zip(table.columns, cells, strict=False)))
        number += len(taken)


def _find_header(path: Location, lines: list[str]) -> tuple[Table, int]:
    """Find the first line that names a column "text", and give its number too."""
    for (number, line), separator in itertools.product(enumerate(lines, start=1), "\t,;|"):
        for _, row in _rows([line], Table((), separator)):
            if isinstance(row, list) and "text" in (columns := _names(row)):
                is_spaced = len(row) > 1 and all(cell.startswith(" ") for cell in row[1:])
                return Table(columns, separator, has_space_after_separator=is_spaced), number
    first = shown("".join(lines[:1]).strip())
    problem = f"no column is named text in {first}. Add a header that names it so."
    raise InputError.at(path, 1, problem)


def _names(cells: Iterable[str]) -> tuple[str, ...]:
    """Name a column by its number if its own name is blank or taken."""
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, start=1):
        name = "text" if cell.strip().lower() == "text" else cell.strip()
        name = f"column {number}" if not name or name in names else name
        while name in names:
            name += "_"
        names[name] = None
    return tuple(names)


def _rows(lines: Iterable[str], table: Table) -> Iterator[tuple[list[str], list[str] | str]]:
    """Yield the lines that each row takes up, with its cells or else the parser's complaint."""
    csv.field_size_limit(max(csv.field_size_limit(), line_input.MAX_LINE_LENGTH))
    taken: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    quoting: Any = csv.QUOTE_MINIMAL if table.has_quoting else csv.QUOTE_NONE
    reader = csv.reader(
        noted(),
        delimiter=table.separator,
        quoting=quoting,
        skipinitialspace=table.has_space_after_separator,
        strict=True,
    )
    while True:
        try:
            row: list[str] | str = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            row = str(error)
        yield taken.copy(), row
        taken.clear()


def _row_problem(row: list[str] | str, table: Table) -> str | None:
    if isinstance(row, str):
        return f"the row is not valid CSV ({row})"
    is_cut_short = len(row) <= table.columns.index("text") and "".join(row).strip()
    if is_cut_short or any(row[len(table.columns) :]):
        return f"the row has {len(row)} cells, but the header has {len(table.columns)}"
    return None

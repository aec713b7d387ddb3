"""CSV and TSV with a header and a column of texts, as a record for each row."""

import contextlib
import itertools
from typing import Any

from spacy_crfae.corpus import keys
from spacy_crfae.corpus.containers.header import MAX_TITLE_ROWS
from spacy_crfae.corpus.containers.json_records import JsonRecord
from spacy_crfae.corpus.containers.python_literals import PARSE_ERRORS, parsed
from spacy_crfae.corpus.containers.record_tables import DIALECTS, filled_rows, named_cells
from spacy_crfae.corpus.containers.rows import CsvError, Row
from spacy_crfae.corpus.source import SourceFile

_USUAL_NAMES = (*keys.TEXT, *keys.SPANS, *keys.STRING, *keys.LABEL, "output", "response")


def read_sheet(file: SourceFile, limit: int | None = None) -> list[JsonRecord]:
    """Read the rows, or a sample of `limit` rows. A file with no such header gives none."""
    for dialect in DIALECTS:
        header = None
        try:
            opening = itertools.islice(filled_rows(file, dialect), MAX_TITLE_ROWS)
            header = next((row for row in opening if _is_header(row, file)), None)
            if header:
                return _read_below(header, dialect, file, limit)
        except CsvError:
            if header and not (limit or dialect.get("strict")):
                raise
    return []


def _read_below(
    header: Row, dialect: dict[str, Any], file: SourceFile, limit: int | None
) -> list[JsonRecord]:
    if all(name.startswith(" ") for name in header.cells[1:]):
        dialect = dialect | {"skipinitialspace": True}
    names, records = _names(header), []
    text_names = keys.present(dict.fromkeys(names, ""), keys.TEXT)
    below = (row for row in filled_rows(file, dialect) if row.line > header.line)
    for row in itertools.islice(below, limit):
        if _names(row) != names:
            # A sample may come from another kind of table, whose own reader will name its faults.
            row = row._replace(cells=row.cells[: len(names)]) if limit else row
            fields: dict[str, Any] = named_cells(row, names, file)
            fields |= {name: _value(fields[name]) for name in names if name not in text_names}
            records.append(JsonRecord(file.place(row.line), fields))
    return records


def _names(row: Row) -> list[str]:
    return [cell.strip() or str(number) for number, cell in enumerate(row.cells, start=1)]


def _is_header(row: Row, file: SourceFile) -> bool:
    filled = {cell.strip(): cell for cell in row.cells if cell.strip()}
    given = [str(name) for name in (file.options.word_column, file.options.tag_column) if name]
    return len(filled) > 1 and bool(keys.present(filled, (*given, *_USUAL_NAMES)))


def _value(cell: str) -> object:
    with contextlib.suppress(*PARSE_ERRORS):
        if cell.lstrip().startswith(("[", "{")):
            return parsed(cell.strip())
    return cell

"""Terms as people list them: one to a line, or in a table that may give each a label."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from spacy_crfae.errors import InputError
from spacy_crfae.lines import content_suffix

TERM_NAMES = ("pattern", "term", "terms", "phrase", "text", "name", "entity", "word", "keyword")
LABEL_NAMES = ("label", "entity type", "entity label", "type", "category", "class", "tag")
_MAX_TITLE_ROWS = 10
_BULLET = re.compile(r"(?:[-*\u2022]|\d+[.)]) +")
_LABEL = re.compile(r"[A-Z][A-Z_-]{2,}")

Lines = list[tuple[int, str]]
_Rows = list[tuple[int, list[str]]]


def read_terms(lines: Lines, path: Path, label: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each term's line and pattern. `label` is for terms that have none of their own."""
    lines = [(number, line) for number, line in lines if not line.startswith("# ")]
    is_sheet = content_suffix(path) in (".csv", ".tsv")
    for separator in (mark for mark in "\t,;|" if any(mark in line for _, line in lines)):
        rows = _rows(lines, separator, path)
        # In a plain list, "Austin, USA" is one name.
        has_cells = is_sheet or separator == "\t" or not any(", " in line for _, line in lines)
        # A label such as NAME could also head a column, so one familiar name counts least.
        table = _below_header(rows, names_needed=2) or _labelled(rows, label, has_cells)
        if table := table or (_below_header(rows, names_needed=1) if is_sheet else None):
            yield from _table_terms(*table, path, label)
            return
    for number, name in _names(lines, path, is_sheet=is_sheet):
        yield number, {"label": label, "pattern": name}


def plain_name(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


def _rows(lines: Lines, separator: str, path: Path) -> _Rows:
    rows = []
    for number, line in lines:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError.at(path, number, f"the row is not valid CSV ({error}).") from None
        if "".join(cells).strip():
            rows.append((number, [cell.strip() for cell in cells]))
    return rows


def _below_header(rows: _Rows, *, names_needed: int) -> tuple[_Rows, int, int | None, int] | None:
    """Give the rows below a header, the columns of the terms and of any labels, and the width."""
    for index, (_, header) in enumerate(rows[:_MAX_TITLE_ROWS]):
        names = list(map(plain_name, header))
        term, label = (
            next((names.index(name) for name in usual if name in names), None)
            for usual in (TERM_NAMES, LABEL_NAMES)
        )
        is_header = (term is not None) + (label is not None) >= names_needed
        if term is None and label is not None and len(names) == 2:
            term = 1 - label
        if term is not None and is_header and len(list(filter(None, names))) > 1:
            return [row for row in rows[index:] if row[1] != header], term, label, len(header)
    return None


def _labelled(rows: _Rows, label: str, has_cells: bool) -> tuple[_Rows, int, int, int] | None:
    """With no header, a table has two columns, of which one holds labels such as DRUG."""
    if not rows or any(len(cells) < 2 or any(cells[2:]) for _, cells in rows):
        return None
    columns = [{cells[index] for _, cells in rows} for index in (0, 1)]
    own = [index for index in (0, 1) if {cell.upper() for cell in columns[index]} == {label}]
    alike = [index for index in (0, 1) if has_cells and all(map(_LABEL.fullmatch, columns[index]))]
    found = own or alike
    return (rows, 1 - found[0], found[0], 2) if len(found) == 1 else None


def _table_terms(
    rows: _Rows, term: int, label_column: int | None, width: int, path: Path, label: str
) -> Iterator[tuple[int, dict[str, str]]]:
    for number, cells in rows:
        if any(cells[width:]):
            problem = f"expected {width} columns, but found {len(cells)}."
            raise InputError.at(path, number, f"{problem} Quote a term that holds the separator.")
        cells = cells + [""] * (width - len(cells))
        own_label = label if label_column is None else cells[label_column]
        if cells[term] and not own_label:
            raise InputError.at(path, number, f"{cells[term]!r:.80} has no label. Fill it in.")
        if cells[term]:
            yield number, {"label": own_label, "pattern": cells[term]}


def _names(lines: Lines, path: Path, *, is_sheet: bool) -> Iterator[tuple[int, str]]:
    # Spreadsheets pad rows with empty cells, and lists that were pasted from code end in commas.
    lines = [(number, name) for number, line in lines if (name := line.strip().strip(",;").strip())]
    if len(lines) == 1 and len(parts := re.split("[,;]", lines[0][1])) > 2:
        lines = [(lines[0][0], part.strip()) for part in parts if part.strip()]
    if (
        is_sheet
        and lines
        and plain_name(lines[0][1].strip('"')) in (*TERM_NAMES, path.stem.lower())
    ):
        lines = lines[1:]
    has_bullets = all(_BULLET.match(name) for _, name in lines)
    for number, name in lines:
        is_quoted = re.fullmatch(r'"(?:[^"]|"")*"', name)
        if "\t" in name or (is_sheet and not is_quoted and re.search(r"[,;]\S", name)):
            raise InputError.at(
                path,
                number,
                "has several columns. Give one name a line, or a header such as term,label.",
            )
        if is_quoted:  # as a spreadsheet saves a name with a comma
            name = name[1:-1].replace('""', '"')
        yield number, _BULLET.sub("", name, count=1) if has_bullets else name

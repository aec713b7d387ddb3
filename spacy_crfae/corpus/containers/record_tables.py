"""CSV and TSV with a whole sentence or text in each row, and its tags or spans in one cell."""

import contextlib
import csv
import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from spacy_crfae.corpus import possessive
from spacy_crfae.corpus.containers.header import (
    MAX_TITLE_ROWS,
    TAG_NAMES,
    WORD_NAMES,
    given_columns,
    name_merit,
)
from spacy_crfae.corpus.containers.json_records import JsonRecord
from spacy_crfae.corpus.containers.python_literals import PARSE_ERRORS, parsed
from spacy_crfae.corpus.containers.rows import (
    SEPARATOR_NAMES,
    CsvError,
    Row,
    csv_rows,
    is_blank,
    split_at_spaces,
)
from spacy_crfae.corpus.keys import plain_name
from spacy_crfae.corpus.records import Place
from spacy_crfae.corpus.schemes import is_clear_tag, is_integer, split_tag
from spacy_crfae.corpus.source import SourceFile, shown

SAMPLE_ROWS = 200
DIALECTS: list[dict[str, Any]] = [
    # In a tab file that is not valid CSV, quotation marks are part of the text.
    {"delimiter": "\t", "strict": True},
    {"delimiter": "\t", "quoting": csv.QUOTE_NONE},
    *({"delimiter": mark, "skipinitialspace": skip} for skip in (False, True) for mark in ",;|"),
]
_ITEM = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d++"""
# NumPy prints an array with no commas, and Python would join its strings into one.
_NUMPY_ARRAY = possessive.compile(rf"\[\s*+(?:(?:{_ITEM})\s*+)++\]")
_TAG = re.compile(r"[^\s,;|]+")
_REGIONS = re.compile(r"""\s*\[\s*\{\s*["']""")
_TAG_NAMES = (*TAG_NAMES, "entities", "spans")
_TEXT_NAMES = (*WORD_NAMES, "sentence")
_LABEL_STUDIO_COLUMN = "annotation_id"
_LABEL_STUDIO_NAMES = {"annotationid": _LABEL_STUDIO_COLUMN, "id": "id"}


# The file, with options that name its format and the columns that were chosen; and its records.
RecordTable = tuple[SourceFile, list[JsonRecord]]


class _Columns(NamedTuple):
    format: str
    header: Row | None
    names: list[str]
    # Label Studio's own reader finds these two.
    word: str = ""
    tag: str = ""
    has_listed_words: bool = False


def read_record_table(file: SourceFile) -> RecordTable | None:
    """Read the file if it is such a table."""
    for dialect in DIALECTS:
        try:
            sample = list(itertools.islice(filled_rows(file, dialect), SAMPLE_ROWS))
        except CsvError:
            continue
        if (columns := _find_columns(sample, file)) is None:
            continue
        header = columns.header
        if header and all(name.startswith(" ") for name in header.cells[1:]):
            dialect = dialect | {"skipinitialspace": True}
            header = next(row for row in filled_rows(file, dialect) if row.line == header.line)
        try:
            rows = list(filled_rows(file, dialect))
        except CsvError:
            if dialect.get("strict"):
                continue
            raise
        file.note(f"a record to a row; separated by {SEPARATOR_NAMES[dialect['delimiter']]}")
        if header:
            file.note(f"header on line {header.line}")
            rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
        return _read_table(rows, columns, file)
    return None


def filled_rows(file: SourceFile, dialect: dict[str, Any]) -> Iterator[Row]:
    return itertools.filterfalse(is_blank, csv_rows(file, **dialect))


def named_cells(row: Row, names: list[str], file: SourceFile) -> dict[str, str]:
    if any(cell.strip() for cell in row.cells[len(names) :]):
        raise file.error(
            row.line,
            f"expected {len(names)} columns, but found {len(row.cells)}. "
            "Put quotation marks around a cell that holds the separator.",
        )
    return dict(itertools.zip_longest(names, row.cells[: len(names)], fillvalue=""))


def _find_columns(sample: list[Row], file: SourceFile) -> _Columns | None:
    below = list(itertools.dropwhile(lambda row: not any(map(_shape, row.cells)), sample))
    above = sample[: min(len(sample) - len(below), MAX_TITLE_ROWS)]
    untagged = (row for row in above if not any(map(is_clear_tag, row.cells)))
    header = max(untagged, key=_header_merit, default=None)
    names = [name.strip() for name in header.cells] if header else []
    usual = [_LABEL_STUDIO_NAMES.get(plain_name(name), name) for name in names]
    if _LABEL_STUDIO_COLUMN in usual and (below or "annotator" in names):
        return _Columns("label-studio", header, usual)
    width = statistics.mode([len(row.cells) for row in below] or [0])
    rows = [row.cells for row in below if len(row.cells) == width]
    if width < 2 or 2 * len(rows) <= len(below):
        return None
    if len(names) < width:
        header, names = None, [""] * width
    names = [name or str(number) for number, name in enumerate(names, start=1)]
    cells = dict(zip(names, zip(*rows, strict=True), strict=False))
    found = _choose_columns(cells, header, names)
    given = given_columns(names, width, file, file.options.tag_column) if found else (None, None)
    word, tag = (None if index is None else names[index] for index in given)
    return _choose_columns(cells, header, names, word, tag) if word or tag else found


def _choose_columns(
    cells: Mapping[str, Sequence[str]],
    header: Row | None,
    names: list[str],
    word: str | None = None,
    tag: str | None = None,
) -> _Columns | None:
    """Choose the columns that are not given. The result is None for a table of single tokens."""
    shapes = {name: shape for name, column in cells.items() if (shape := _column_shape(column))}
    has_lone_tags = any(all(map(_is_lone_tag, column)) for column in cells.values())
    if not shapes or len(cells) < 2 or has_lone_tags:
        return None
    is_chosen = bool(word or tag)
    tag = tag or max(reversed(shapes), key=lambda name: name_merit(name, _TAG_NAMES))
    has_tags = shapes.get(tag, "tags") == "tags"
    lengths = [len(_tags(cell)) for cell in cells.get(tag, ())]

    def text_merit(name: str) -> tuple[bool, int, int]:
        pairs = zip(cells[name], lengths, strict=False)
        paired = sum(len(_words(cell)) == length > 1 for cell, length in pairs)
        is_paired = has_tags and 2 * paired >= len(cells[name])
        return is_paired, name_merit(name, _TEXT_NAMES), sum(map(len, cells[name]))

    word = word or max((name for name in cells if name != tag), key=text_merit)
    column = cells.get(word, ())
    is_listed = 2 * sum(_parsed(cell) is not None for cell in column) > len(column)
    has_sentences = is_listed or 2 * sum(len(_words(cell)) > 1 for cell in column) >= len(column)
    if has_tags and not (is_chosen or (has_sentences and any(text_merit(word)[:2]))):
        return None
    format = "huggingface" if has_tags else "token-spans" if is_listed else "doccano"
    return _Columns(format, header, names, word, tag, is_listed)


def _is_lone_tag(cell: str) -> bool:
    return is_clear_tag(cell) and bool(_TAG.fullmatch(cell))


def _header_merit(row: Row) -> tuple[bool, int]:
    names = {plain_name(cell) for cell in row.cells} - {""}
    return len(names) > 1 and bool(names & {*_TAG_NAMES, *_TEXT_NAMES, "annotationid"}), len(names)


def _column_shape(column: Sequence[str]) -> str | None:
    """Say whether most of a column's cells hold "tags" or "spans"."""
    shapes = Counter(_shape(cell) for cell in column if cell.strip())
    shape = "tags" if shapes["tags"] > shapes["spans"] - column.count("[]") else "spans"
    return shape if 2 * (shapes["tags"] + shapes["spans"]) >= max(1, shapes.total()) else None


def _shape(cell: str) -> str | None:
    items = _parsed(cell)
    if items == [] or (items and isinstance(items[0], list | dict)):
        return "spans"
    tags = list(map(str, _tags(cell)))
    is_tags = all(split_tag(tag) or is_integer(tag) for tag in tags) or {"O", "OTHER"} & {*tags}
    return "tags" if is_tags and (items or len(tags) > 1) else None


def _read_table(rows: list[Row], columns: _Columns, file: SourceFile) -> RecordTable:
    listed = [columns.word] * columns.has_listed_words
    if columns.format == "label-studio":
        pairs = (pair for row in rows for pair in zip(columns.names, row.cells, strict=False))
        listed = list({name for name, cell in pairs if _REGIONS.match(cell)})
    records = []
    for row in rows:
        fields = named_cells(row, columns.names, file)
        records.append(JsonRecord(place := file.place(row.line), fields))
        fields.update(_values(fields, listed, columns, place))
    options = replace(
        file.options,
        format=columns.format if file.options.format in (None, "csv") else file.options.format,
        word_column=columns.word or file.options.word_column,
        tag_column=columns.tag or file.options.tag_column,
    )
    return replace(file, options=options), records


def _values(
    cells: dict[str, str], list_names: list[str], columns: _Columns, place: Place
) -> dict[str, Any]:
    """Turn the cells that hold annotation into lists. An empty one gives None."""

    def listed(name: str) -> list[Any] | None:
        if (items := _parsed(cells[name])) is None and cells[name].strip():
            raise place.error(f"{shown(cells[name])} is not a whole list. Export the file again.")
        return items

    values = {name: listed(name) for name in list_names}
    word, tag = columns.word, columns.tag
    if columns.format == "label-studio":
        return values
    if columns.format != "huggingface" or cells[tag].lstrip().startswith("["):
        values[tag] = listed(tag)
    else:
        values[tag] = _tags(cells[tag]) or None
    if columns.format == "huggingface":
        values.setdefault(word, _words(cells[word]))
    return values


def _words(cell: str) -> list[Any]:
    items = _parsed(cell)
    return split_at_spaces(cell) if items is None else items


def _tags(cell: str) -> list[Any]:
    return _parsed(cell) or _TAG.findall(cell)


def _parsed(cell: str) -> list[Any] | None:
    """Read a list as JSON, Python or NumPy writes it, or the one in {"entities": [...]}."""
    if not (text := cell.strip()).startswith(("[", "{")):
        return None
    if _NUMPY_ARRAY.fullmatch(text):
        text = f"[{','.join(possessive.compile(_ITEM).findall(text))}]"
    with contextlib.suppress(*PARSE_ERRORS):
        value = parsed(text)
        value = value.get("entities") if isinstance(value, dict) else value
        return value if isinstance(value, list) else None
    return None

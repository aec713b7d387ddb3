"""Which format a file is in, told from its contents."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from spacy_crfae.corpus.containers.json_records import (
    JSON_SUFFIXES,
    MAX_JSON_LINE_LENGTH,
    JsonRecord,
    read_json_records,
    unwrapped,
)
from spacy_crfae.corpus.containers.parquet import PARQUET_SUFFIXES, read_parquet_records
from spacy_crfae.corpus.containers.python_literals import is_python, read_python_records
from spacy_crfae.corpus.containers.record_tables import SAMPLE_ROWS, read_record_table
from spacy_crfae.corpus.containers.rows import CSV_SEPARATORS, SEPARATOR_NAMES, choose_separator
from spacy_crfae.corpus.containers.sheets import read_sheet
from spacy_crfae.corpus.formats import FORMATS, Format, brat, inline_tags
from spacy_crfae.corpus.formats.json_spans import requiring_tag_key
from spacy_crfae.corpus.refusals import no_annotation_error, refuse_known_lines, refuse_suffix
from spacy_crfae.corpus.source import SourceFile
from spacy_crfae.lines import content_suffix, has_code_fence

_RECORD_READERS = {name: one.reader for name, one in FORMATS.items() if one.told_by == "record"}
FIRST_LINES = 50
_START_OF_LINE = 2_000

_TABLE_SUFFIXES = (".csv", ".tsv")
_MARKUP_SUFFIXES = (".xml", ".sgml", ".sgm", ".html", ".htm", ".yml", ".yaml")
# A column file may start with a bracket as its first token, but a tag or part of speech follows.
_RECORDS_START = re.compile(
    r"""\s* (?: \{ \s* (?: ["']\w | \}$ | $ )
              | \[ \s* (?: [\[{(] \s* (?: ["'] | $ ) | "[^,] | null | \]?$ )
              | \( ["'] \w .* [\[{]
              | \w+ \s* = \s* \[ )""",
    re.VERBOSE,
)


class Detected(NamedTuple):
    # Its options name its format and, for a table of records, its columns.
    file: SourceFile
    # This is None for a format that is not made of records.
    records: Iterable[JsonRecord] | None = None

    @property
    def format(self) -> Format:
        return FORMATS[str(self.file.options.format)]

    def read(self) -> Any:
        read = self.format.reader.read
        return read(self.file) if self.records is None else read(self.records, self.file)


def detect_format(file: SourceFile) -> Detected:
    """Name the file's format, unless the user has, and open its records if it has any."""
    given, suffix = file.options.format, content_suffix(file.path)
    wants_records = given is not None and FORMATS[given].told_by in ("record", "records")
    if given and given != "csv" and not wants_records:
        return Detected(file)
    if not given:
        refuse_suffix(suffix, file)
        if suffix == ".spacy":
            return Detected(file.opened_as("spacy"))
        if suffix == ".ann" or (suffix == ".txt" and brat.partner(file.path, ".ann").is_file()):
            return Detected(file.opened_as("brat"))
    if suffix in PARQUET_SUFFIXES and given != "csv":
        return _detect_record_format(read_parquet_records(file), file)

    lines = _first_lines(file)
    if has_code_fence(lines, file.path):
        lines = _first_lines(file := replace(file, is_fenced=True))
    opening = "\n".join(lines)[:_START_OF_LINE]
    is_json = given != "csv" and (
        suffix in (*JSON_SUFFIXES, ".py") or _RECORDS_START.match(opening.partition("\n")[0])
    )
    for name, format in FORMATS.items() if not (given or is_json) else ():
        if format.told_by == "lines" and format.reader.recognises(lines):
            return Detected(file.opened_as(name))
    if (not is_json or suffix in _TABLE_SUFFIXES) and (table := _detect_table(file)):
        return table
    if is_json or wants_records:
        if suffix == ".py" or is_python(opening):
            return _detect_record_format(unwrapped(read_python_records(file), file), file)
        return _detect_record_format(read_json_records(file), file)
    if not given:
        if suffix not in (*_TABLE_SUFFIXES, *_MARKUP_SUFFIXES) and inline_tags.recognises(lines):
            return Detected(file.opened_as("inline"))
        refuse_known_lines(lines, file)
    is_csv = given or choose_separator(file, SEPARATOR_NAMES) in CSV_SEPARATORS
    return Detected(file.opened_as("csv" if is_csv else "columns"))


def _first_lines(file: SourceFile) -> list[str]:
    """List the first lines that are not blank, each cut to a length that is quick to search."""
    lines = (line[:_START_OF_LINE].rstrip() for _, line in file.lines(MAX_JSON_LINE_LENGTH))
    return list(itertools.islice(filter(None, lines), FIRST_LINES))


def _detect_table(file: SourceFile) -> Detected | None:
    """Open a table whose rows hold whole texts. One with a token to a row gives None."""
    given, sample = file.options.format, read_sheet(file, SAMPLE_ROWS)
    name = _format_of_all(sample, file) if given in (None, "csv") else given
    if sample and name and FORMATS[name].told_by == "records":
        return Detected(file.opened_as(name), read_sheet(file))
    table = read_record_table(file)
    return Detected(*table) if table else None


def _detect_record_format(stream: Iterable[JsonRecord], file: SourceFile) -> Detected:
    """Take the format that the records show together, or else that of the first to show one."""
    records = list(requiring_tag_key(stream, file))
    if name := file.options.format or _format_of_all(records, file):
        return Detected(file.opened_as(name), records)
    shown_formats = (_record_format(record.value, file) for record in records)
    if name := next(filter(None, shown_formats), None if records else "doccano"):
        return Detected(file.opened_as(name), _all_in_format(name, records, file))
    raise no_annotation_error(records, file)


def _format_of_all(records: list[JsonRecord], file: SourceFile) -> str | None:
    readers = ((name, one.reader) for name, one in FORMATS.items() if one.told_by == "records")
    return next((name for name, reader in readers if reader.recognises(records, file)), None)


def _record_format(value: Any, file: SourceFile) -> str | None:
    options, fields = file.options, value if isinstance(value, dict) else {}
    name = next((name for name, form in _RECORD_READERS.items() if form.recognises(value)), None)
    marks = fields.get(options.tag_column) if name in (None, "doccano") else None
    if not (isinstance(marks, list) and marks):
        return name
    if not isinstance(marks[0], list | dict):
        return "huggingface"
    words = fields.get(options.word_column or ("text" if "text" in fields else "tokens"))
    return "token-spans" if isinstance(words, list) else "doccano"


def _all_in_format(name: str, records: list[JsonRecord], file: SourceFile) -> Iterator[JsonRecord]:
    """Refuse a record in another format, because the reader would pass over its entities."""
    for record in records:
        other = _record_format(record.value, file)
        if other not in (None, name) and not _RECORD_READERS[name].recognises(record.value):
            raise record.place.error(
                f"this record is in the {other} format, but those above are in the {name} format. "
                "Put each format in a file of its own."
            )
        yield record

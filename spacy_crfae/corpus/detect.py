"""Which format a file is in, told from its contents."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from spacy_crfae.corpus import possessive
from spacy_crfae.corpus.containers.json_records import (
    JSON_SUFFIXES,
    MAX_JSON_LINE_LENGTH,
    JsonRecord,
    read_json_records,
    unwrapped,
)
from spacy_crfae.corpus.containers.parquet import PARQUET_SUFFIXES, read_parquet_records
from spacy_crfae.corpus.containers.python_literals import is_python, read_python_records
from spacy_crfae.corpus.containers.record_tables import read_record_table
from spacy_crfae.corpus.containers.rows import CSV_SEPARATORS, SEPARATOR_NAMES, choose_separator
from spacy_crfae.corpus.formats import FORMATS, Format, brat
from spacy_crfae.corpus.formats.json_spans import is_list_of_spans, requiring_tag_key
from spacy_crfae.corpus.schemes import is_clear_tag
from spacy_crfae.corpus.source import SourceFile, shown
from spacy_crfae.lines import content_suffix

_RECORD_READERS = {name: one.reader for name, one in FORMATS.items() if one.told_by == "record"}
FIRST_LINES = 50
_START_OF_LINE = 2_000

_REMEDY_BY_SUFFIX = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), "Save the sheet as CSV in UTF-8."),
    **dict.fromkeys((".zip", ".bz2", ".xz", ".tgz", ".7z", ".tar"), "Unpack it first."),
    ".arrow": "Write it as Parquet, with Dataset.to_parquet.",
}
# Each of these is known by a pattern in its first lines.
_UNREADABLE_FORMATS = {
    "PubTator": r"^[^|\s]+\|t\|",
    "WebAnno TSV 2": r"\A ?# (?:de\.tudarmstadt|webanno)\.",
    "HTML": r"(?i)\A\s*<(?:!doctype html|html)",
    "XML or SGML markup": r"\A\s*<(?:[?!]|[A-Za-z][^<>]*+>(?![ \t,;]++\S++$))|\w</[\w:.-]++>",
    "YAML": r"\A(?:#.*\n)*+(?:---$|version: |nlu:$)|^ *- (?:intent|text): ",
    "Markdown": r"^## intent:",
}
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
    if given and given != "csv" and given not in _RECORD_READERS:
        return Detected(file)
    if not given:
        if suffix in _REMEDY_BY_SUFFIX:
            raise file.error(None, f"{suffix} files cannot be read. {_REMEDY_BY_SUFFIX[suffix]}")
        if suffix == ".spacy":
            return Detected(file.opened_as("spacy"))
        if suffix == ".ann" or (suffix == ".txt" and brat.partner(file.path, ".ann").is_file()):
            return Detected(file.opened_as("brat"))
    if suffix in PARQUET_SUFFIXES and given != "csv":
        return _detect_record_format(read_parquet_records(file), file)

    lines = _first_lines(file)
    opening = "\n".join(lines)[:_START_OF_LINE]
    is_json = given != "csv" and (
        suffix in (*JSON_SUFFIXES, ".py") or _RECORDS_START.match(opening.partition("\n")[0])
    )
    for name, format in FORMATS.items() if not (given or is_json) else ():
        if format.told_by == "lines" and format.reader.recognises(lines):
            return Detected(file.opened_as(name))
    if (not is_json or suffix in (".csv", ".tsv")) and (table := read_record_table(file)):
        return Detected(*table)
    if is_json or given in _RECORD_READERS:
        if suffix == ".py" or is_python(opening):
            return _detect_record_format(unwrapped(read_python_records(file), file), file)
        return _detect_record_format(read_json_records(file), file)
    if not given:
        _refuse_unreadable(lines, file)
    is_csv = given or choose_separator(file, SEPARATOR_NAMES) in CSV_SEPARATORS
    return Detected(file.opened_as("csv" if is_csv else "columns"))


def _first_lines(file: SourceFile) -> list[str]:
    """List the first lines that are not blank, each cut to a length that is quick to search."""
    lines = (line[:_START_OF_LINE].rstrip() for _, line in file.lines(MAX_JSON_LINE_LENGTH))
    return list(itertools.islice(filter(None, lines), FIRST_LINES))


def _refuse_unreadable(lines: list[str], file: SourceFile) -> None:
    tagged = sum(any(map(is_clear_tag, re.split(r'[\s,;|"]+', line))) for line in lines)
    for name, pattern in _UNREADABLE_FORMATS.items() if 2 * tagged < len(lines) else ():
        if possessive.compile(pattern, re.MULTILINE).search("\n".join(lines)):
            raise file.error(
                None,
                f"this is {name}, which cannot be read. Export it with a token and its tag on "
                'each line, or as JSON Lines like {"text": "Ida left", "label": [[0, 3, "PER"]]}.',
            )


def _detect_record_format(records: Iterable[JsonRecord], file: SourceFile) -> Detected:
    """Take the format from the first record that shows one."""
    records = requiring_tag_key(records, file)
    if file.options.format:
        return Detected(file, records)
    seen = []
    for record in records:
        seen.append(record)
        if name := _record_format(record.value, file):
            others = _all_in_format(name, records, file)
            return Detected(file.opened_as(name), itertools.chain(seen, others))
    if not seen:
        return Detected(file.opened_as("doccano"), seen)
    problem = f"found no entity annotation in records such as {shown(seen[0].value)}."
    raise seen[0].place.error(f"{problem} {_advice(seen)}")


def _advice(records: list[JsonRecord]) -> str:
    """Name an option only if a record shows that it would work."""
    for fields in (record.value for record in records if isinstance(record.value, dict)):
        if "paragraphs" in fields:
            return "For spaCy 2's JSON with paragraphs, run `spacy convert` first."
        lists = {key: value for key, value in fields.items() if isinstance(value, list)}
        for key, items in lists.items():
            if is_list_of_spans(items):
                return f"Read its spans with --tag-column {key}."
            others = (name for name in lists if name != key and len(lists[name]) == len(items))
            if "O" in items and (words := next(others, None)):
                return f"Read its tags with --word-column {words} --tag-column {key}."
    return 'Write each like {"text": "Ida left", "label": [[0, 3, "PER"]]}.'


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


def _all_in_format(
    name: str, records: Iterator[JsonRecord], file: SourceFile
) -> Iterator[JsonRecord]:
    """Refuse a record in another format, because the reader would pass over its entities."""
    for record in records:
        other = _record_format(record.value, file)
        if other not in (None, name) and not _RECORD_READERS[name].recognises(record.value):
            raise record.place.error(
                f"this record is in the {other} format, but those above are in the {name} format. "
                "Put each format in a file of its own."
            )
        yield record

"""WebAnno TSV 3, as INCEpTION and WebAnno export it: one document, with a token to a line."""

import re
from collections.abc import Iterator, Sequence

from spacy_crfae.corpus.containers.header import find_column
from spacy_crfae.corpus.records import SpannedText, TextSpan
from spacy_crfae.corpus.source import SourceFile, shown

FIRST_LINE = "#FORMAT=WebAnno TSV 3"
_FIXED_COLUMNS = ("number", "offsets", "token")
_ROW = re.compile(r"(\d+)-\d+(\.\d+)?\t(\d{1,9})-(\d{1,9})\t[^\t]")
_STACKED = re.compile(r"(?:\\.|[^\\|])+")
_NUMBERED = re.compile(r"(.*?)(?:(?<!\\)\[(\d+)\])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r"}


def recognises(lines: Sequence[str]) -> bool:
    return bool(lines) and lines[0].startswith(FIRST_LINE)


def read(file: SourceFile) -> Iterator[SpannedText]:
    lines = [(number, line.rstrip("\r\n")) for number, line in file.lines() if line.strip()]
    if (column := _choose_column([line for _, line in lines], file)) is None:
        return
    # The export of a project has a file for each annotator of a document.
    record = SpannedText(file.place(), "", task_id=FIRST_LINE)
    pieces: list[str] = []
    spans: dict[tuple[str, str], TextSpan] = {}
    # The file's offsets count UTF-16 units and all whitespace, so they show only the spacing.
    length, start, token_offsets, sentence = 0, 0, (0, 0), None
    for number, line in lines:
        if line.startswith("#"):
            continue
        cells = [cell.strip(" ") for cell in line.split("\t")]
        if not (row := _ROW.match("\t".join(cells))) or len(cells) <= column:
            problem = (
                f"{shown(line)} is not a row of WebAnno TSV with {column + 1} columns or more."
            )
            raise file.error(number, f"{problem} Export the file again.")
        word, offsets = _unescaped(cells[2]), (int(row[3]), int(row[4]))
        is_part_of_token = bool(row[2])
        if not is_part_of_token:
            gap = " " if pieces and offsets[0] != token_offsets[1] else ""
            start, token_offsets = length + len(gap), offsets
            length = start + len(word)
            pieces.append(gap + word)
            record.words.append(word)
            if row[1] != sentence:
                sentence = row[1]
                record.sentence_starts.append(start)
        begin = min(start + offsets[0] - token_offsets[0], length - len(word))
        for label, span_id in _values(cells[column]):
            span = TextSpan(begin, begin + len(word), label, file.place(number))
            earlier = spans.setdefault(key := (span_id or f"line {number}", label), span)
            spans[key] = earlier._replace(end=max(earlier.end, span.end))
    record.text, record.entities = "".join(pieces), list(spans.values())
    yield record


def _choose_column(lines: list[str], file: SourceFile) -> int | None:
    """Find the column of labels among the features of the span layers that the header lists."""
    names, custom = list(_FIXED_COLUMNS), []
    for line in lines:
        if line.startswith("#T_SP="):
            layer, *features = line.strip().split("|")
            columns = [f"{layer.rpartition('.')[2]}.{name}" for name in features or [""]]
            names += columns
            if layer.startswith("#T_SP=webanno.custom."):
                custom += [name for name in columns if not name.endswith((".", ".identifier"))]
    if len(names) == len(_FIXED_COLUMNS):
        return None
    candidates = ["NamedEntity.value"] if "NamedEntity.value" in names else custom
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    filled = [name for name in custom if _has_labels(names.index(name), rows)]
    # With no labels at all, as in an annotator's blank copy, any feature gives the same.
    if len(candidates) > 1:
        candidates = filled or candidates[:1]
    if not file.options.tag_column and len(candidates) != 1:
        advice = f" Choose one with --tag-column: {', '.join(custom)}." if custom else ""
        raise file.error(None, f"the file has no layer named NamedEntity.{advice}")
    choice = file.options.tag_column or candidates[0]
    column = find_column(choice, "--tag-column", names, len(names), file)
    file.note(f"labels from {names[column]}")
    if others := [name for name in filled if name != names[column]]:
        file.note(f"--tag-column can also read {', '.join(others)}")
    return column


def _has_labels(column: int, rows: list[list[str]]) -> bool:
    """A feature that is a checkbox has "false" wherever nobody has set it."""
    cells = (row[column].strip() for row in rows if len(row) > column)
    return any(label not in ("", "false") for cell in cells for label, _ in _values(cell))


def _values(cell: str) -> Iterator[tuple[str, str | None]]:
    """Yield each label in a cell like `PER[1]|LOC`, with the number that ties its tokens."""
    for value in _STACKED.findall(cell):
        if value != "_" and (match := _NUMBERED.fullmatch(value)):
            yield "" if match[1] == "*" else _unescaped(match[1]), match[2]


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text)

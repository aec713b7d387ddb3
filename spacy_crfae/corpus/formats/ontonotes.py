"""OntoNotes in CoNLL-2012 form, where brackets mark entities: `(ORG*`, `*`, `*)`, `(GPE)`."""

import re
from collections.abc import Sequence

from spacy_crfae.corpus import possessive
from spacy_crfae.corpus.containers.header import find_column
from spacy_crfae.corpus.containers.rows import split_at_spaces
from spacy_crfae.corpus.records import TaggedSentence
from spacy_crfae.corpus.sentences import SentenceCollector
from spacy_crfae.corpus.source import SourceFile, shown

WORD_COLUMN, ENTITY_COLUMN = 4, 11
_BEGIN_DOCUMENT = re.compile(r"#\s*begin document")
_BRACKETS = possessive.compile(r"(?P<opened>(?:\([^()*]+)*+)\*?(?P<closed>\)*)")


def recognises(lines: Sequence[str]) -> bool:
    rows = [line.split() for line in lines if not line.startswith("#")][:1]
    cells = [row[ENTITY_COLUMN - 1] for row in rows if len(row) >= ENTITY_COLUMN]
    return any(cell[0] in "(*" and _BRACKETS.fullmatch(cell) for cell in cells) or (
        bool(cells) and any(map(_BEGIN_DOCUMENT.match, lines))
    )


def read(file: SourceFile) -> list[TaggedSentence]:
    collector, brackets = SentenceCollector(), _Brackets(file)
    columns: tuple[int, int] | None = None
    for number, line in file.lines():
        cells = split_at_spaces(line)
        if not cells or cells[0].startswith("#"):
            brackets.require_closed()
            collector.end_sentence()
            if _BEGIN_DOCUMENT.match(line.lstrip()):
                collector.start_document()
            continue
        word, tag = columns = columns or _choose_columns(file, max(len(cells), ENTITY_COLUMN))
        if len(cells) <= max(columns):
            raise file.error(
                number,
                f"expected at least {max(columns) + 1} columns, but found {len(cells)}. Correct "
                "the row, or name the columns with --word-column and --tag-column.",
            )
        # A slash marks the punctuation that ends a spoken sentence, as in "/." and "/?".
        spelling = cells[word][1:] if cells[word] in ("/.", "/?", "/-") else cells[word]
        collector.add(spelling, brackets.to_tag(cells[tag], number), number)
    brackets.require_closed()
    return collector.sentences


def _choose_columns(file: SourceFile, width: int) -> tuple[int, int]:
    word = find_column(file.options.word_column or WORD_COLUMN, "--word-column", [], width, file)
    tag = find_column(file.options.tag_column or ENTITY_COLUMN, "--tag-column", [], width, file)
    file.note(f"words in column {word + 1}, brackets in column {tag + 1}")
    return word, tag


class _Brackets:
    """Turns brackets into the IOB2 tags of the outermost entities."""

    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._open: list[tuple[str, int]] = []

    def to_tag(self, cell: str, line: int) -> str:
        if cell == "-" and not self._open:
            return cell
        match = _BRACKETS.fullmatch(cell)
        labels = match["opened"].split("(")[1:] if match else []
        if not match or len(match["closed"]) > len(self._open) + len(labels):
            raise self._file.error(
                line,
                f"{shown(cell)} is not (LABEL*, *, (LABEL), or a *) that closes an entity. "
                "Correct it, or name the column of entities with --tag-column.",
            )
        position = "I" if self._open else "B"
        for label in labels:
            if self._open:
                place = self._file.place(line)
                self._file.repair(place, fault="nested entity", action="left out", detail=label)
            self._open.append((label, line))
        tag = f"{position}-{self._open[0][0]}" if self._open else "O"
        del self._open[len(self._open) - len(match["closed"]) :]
        return tag

    def require_closed(self) -> None:
        if self._open:
            label, line = self._open[0]
            raise self._file.error(line, f"({label} is not closed in its sentence. End it with *).")

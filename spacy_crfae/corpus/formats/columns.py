"""One token to a line, in columns: CoNLL files and their kin, and spreadsheet exports."""

import itertools
import re
import sys

from spacy_crfae.corpus.containers.header import find_header
from spacy_crfae.corpus.containers.rows import (
    CSV_SEPARATORS,
    SEPARATOR_NAMES,
    Row,
    choose_separator,
    is_blank,
    read_rows,
)
from spacy_crfae.corpus.formats.layout import Layout, choose_layout
from spacy_crfae.corpus.records import TaggedSentence
from spacy_crfae.corpus.schemes import OUTSIDE_TAGS, UNANNOTATED_TAGS, is_clear_tag
from spacy_crfae.corpus.sentences import SentenceCollector
from spacy_crfae.corpus.source import SourceFile, shown

SAMPLE_ROWS = 20_000
NEW_DOCUMENT_COMMENT = re.compile(r"#\s*newdoc\b")


def read(file: SourceFile) -> list[TaggedSentence]:
    is_csv = file.options.format == "csv"
    separator = choose_separator(file, CSV_SEPARATORS + "\t" if is_csv else "\t ")
    file.note(f"separated by {SEPARATOR_NAMES[separator]}")
    rows = read_rows(file, separator)
    sample = list(itertools.islice(rows, SAMPLE_ROWS))
    is_spaced = separator == " "
    layout = choose_layout(sample, find_header(sample, file, is_spaced=is_spaced), file)
    if layout is None:
        return []
    if layout.header:
        file.note(f"header on line {layout.header.line}")
        sample = [row for row in sample if row.line > layout.header.line]
    is_label_studio = any(row.cells[1:3] == ["-X-", "_"] for row in sample)
    table = _Table(file, layout, is_spaced=is_spaced, is_label_studio=is_label_studio)
    for row in itertools.chain(sample, rows):
        table.add(row)
    return table.collector.sentences


class _Table:
    def __init__(
        self, file: SourceFile, layout: Layout, *, is_spaced: bool, is_label_studio: bool
    ) -> None:
        self.collector = SentenceCollector()
        self._file = file
        self._layout = layout
        self._is_spaced = is_spaced
        self._is_label_studio = is_label_studio
        self._latest_ids: dict[int, str] = {}

    def add(self, row: Row) -> None:
        layout, cells = self._layout, row.cells
        if is_blank(row):
            # Where ids part the sentences, an empty row is only spacing.
            if layout.sentence_id is None:
                self.collector.end_sentence()
        elif "-DOCSTART-" in cells or cells[0].startswith("-DOCSTART- "):
            self._check_document_mark(row)
            # Label Studio puts this one line above all its tasks, each of which is a document.
            if cells == ["-DOCSTART-", "-X-", "O"] and self._is_label_studio:
                self.collector.end_sentence()
            else:
                self.collector.start_document()
        elif cells[0].startswith("#") and self._is_comment(cells):
            if NEW_DOCUMENT_COMMENT.match(" ".join(cells)):
                self.collector.start_document()
        elif layout.header and cells == layout.header.cells:
            self.collector.end_sentence()
            self._latest_ids.clear()
        else:
            cells = self._fitted(row)
            self._follow_ids(cells)
            self._add_token(row.line, cells[layout.word], *self._tags(cells))

    def _tags(self, cells: list[str]) -> list[str]:
        """With --nested, further tags lie in other columns, past the last one, or after a |."""
        layout = self._layout
        if not self._file.options.nested:
            return [cells[layout.tag]]
        stacked = cells[layout.tag].split("|")
        further = [(cells[index:] or [""])[0] or "O" for index in layout.inner_tags]
        further += filter(is_clear_tag, cells[layout.width :])
        return (stacked if all(map(is_clear_tag, stacked)) else [cells[layout.tag]]) + further

    def _is_comment(self, cells: list[str]) -> bool:
        layout = self._layout
        if cells[0] == "#" and cells[2:3] == ["="] and self._is_spaced:
            return True
        tag = ""
        if len(cells) > layout.tag and not (self._is_spaced and len(cells) != layout.width):
            tag = cells[layout.tag]
        if is_clear_tag(tag) or tag in UNANNOTATED_TAGS or (tag and tag in layout.known_tags):
            return False
        # Within a sentence, a row with something like a tag is a faulty token: it must not vanish.
        has_tag = any(map(is_clear_tag, cells[1:])) or (tag and not self._is_spaced)
        if has_tag and self.collector.is_in_sentence:
            return False
        # "#lyon" is more likely a token with a faulty tag, unless it stands between sentences.
        is_hashtag = re.match(r"#\w", cells[0]) and not NEW_DOCUMENT_COMMENT.match(cells[0])
        return not (is_hashtag and (self.collector.is_in_sentence or len(cells) == layout.width))

    def _check_document_mark(self, row: Row) -> None:
        """Joining files glues a mark that has no line end to the next file's first token."""
        width = self._layout.width
        last = row.cells[-width:]
        is_glued = len(row.cells) > width and re.match(r"O.", last[0])
        if is_glued and is_clear_tag(last[self._layout.tag]):
            raise self._file.error(
                row.line,
                f"a token follows -DOCSTART- on the same line, in {shown(' '.join(row.cells))}. "
                "Put a line break before the token.",
            )

    def _fitted(self, row: Row) -> list[str]:
        """Give the row's cells, if it has as many as the others or a known reason not to."""
        layout, cells, width = self._layout, row.cells, len(row.cells)
        if width == layout.width:
            return cells
        has_needed_cells = width > max(layout.word, layout.tag)
        extra = list(filter(None, cells[layout.width :]))
        # Editors trim empty cells from the end of a line, and spreadsheets add them.
        if not self._is_spaced and has_needed_cells and not extra:
            return cells
        tag = cells[layout.tag] if has_needed_cells else ""
        is_entity = is_clear_tag(tag) and tag not in OUTSIDE_TAGS
        # Between spaces, a further tag may instead show that a word has moved the columns.
        has_fixed_columns = not self._is_spaced or (layout.tag == 1 and is_entity)
        if extra and has_fixed_columns and all(map(is_clear_tag, [tag, *extra])):
            starts = [inner for inner in extra if inner[0] in "BSU"]
            for inner in () if self._file.options.nested else starts:
                self._file.report.passed_over += 1
                place = self._file.place(row.line)
                self._file.repair(place, fault="nested entity", action="left out", detail=inner)
            return cells
        is_label_last = self._is_spaced and is_entity and layout.tag == layout.width - 1
        if is_label_last and not any(map(is_clear_tag, extra)) and extra[0][0] not in "#0":
            self._file.note("labels with spaces")
            return [*cells[: layout.tag], " ".join(cells[layout.tag :])]
        remedy = "Give the row its word and tag, separated as in the other rows, or remove it."
        if width > layout.width:
            remedy = "If a word holds the separator, use tabs between columns, or quote it in CSV."
        raise self._file.error(
            row.line,
            f"expected {layout.width} columns, but {shown(' '.join(row.cells))} has {width}. "
            + remedy,
        )

    def _follow_ids(self, cells: list[str]) -> None:
        layout = self._layout
        if layout.sentence_id is not None and self._has_new_id(cells, layout.sentence_id):
            self.collector.end_sentence()
        if layout.document_id is not None and self._has_new_id(cells, layout.document_id):
            self.collector.start_document()
        if layout.token_number is not None:
            number = cells[layout.token_number]
            if number == self._latest_ids.setdefault(layout.token_number, number):
                self.collector.end_sentence()

    def _has_new_id(self, cells: list[str], column: int) -> bool:
        # An id may be written on its first row only.
        value = cells[column] if column < len(cells) else ""
        if not value or value == self._latest_ids.get(column):
            return False
        self._latest_ids[column] = value
        return True

    def _add_token(self, line: int, word: str, tag: str, *inner: str) -> None:
        if not tag:
            raise self._file.error(
                line,
                f"{shown(word)} has no tag. Write O outside entities, or - if it is not annotated.",
            )
        if word:
            sentence = self.collector.add(word, tag, line)
            if self._file.options.nested:
                sentence.inner_tags.append(tuple(map(sys.intern, inner)))
        elif tag in OUTSIDE_TAGS or tag in UNANNOTATED_TAGS:
            place = self._file.place(line)
            self._file.repair(place, fault="row with no word", action="left out", detail=tag)
        else:
            raise self._file.error(line, f"the tag {shown(tag)} has no word. Fill the word in.")

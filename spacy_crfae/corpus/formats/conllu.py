"""CoNLL-U with entities in MISC, and CoNLL-U Plus with a column for them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from spacy_crfae.corpus.containers.header import find_column
from spacy_crfae.corpus.containers.rows import Row, is_blank, read_rows
from spacy_crfae.corpus.formats.columns import NEW_DOCUMENT_COMMENT
from spacy_crfae.corpus.records import TaggedSentence
from spacy_crfae.corpus.schemes import split_tag
from spacy_crfae.corpus.sentences import SentenceCollector
from spacy_crfae.corpus.source import SourceFile, shown

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
ENTITY_KEYS = ("ner", "ne", "name", "tag")
_COLUMNS_COMMENT = re.compile(r"#\s*global\.columns\s*=(.*)")
_ENTITY_COLUMN = re.compile(r"(.*[:_])?(NE|NER|NAMEDENTITY|ENTITY|NE_?TAG|NER_?TAG)", re.IGNORECASE)
_TOKEN_ID = re.compile(r"\d{1,9}(?:(?P<mark>[-.])(?P<last>\d{1,9}))?")
_NO_TAG = "_"


class _Range(NamedTuple):
    """A multi-word token such as "3-4 zum", whose words follow it."""

    last_id: str
    tag: str
    has_space: bool


def recognises(lines: Sequence[str]) -> bool:
    if any(map(_COLUMNS_COMMENT.match, lines)):
        return True
    rows = [line.split("\t") for line in lines if not line.startswith("#")][:1]
    return any(len(row) in (10, 11) and _TOKEN_ID.fullmatch(row[0]) for row in rows)


def read(file: SourceFile) -> list[TaggedSentence]:
    reader = _Reader(file)
    for row in read_rows(file, "\t"):
        reader.add(row)
    sentences = reader.collector.sentences
    tags = {tag for sentence in sentences for tag in sentence.tags}
    if tags == {_NO_TAG}:
        raise file.error(
            None,
            "no token has an entity tag, in MISC under NER, NE, name or Tag, or in a column of its "
            "own. Name the column or the MISC key with --tag-column.",
        )
    has_spacing = any(False in (sentence.spaces or ()) for sentence in sentences)
    # Some treebanks tag every token, and others only the entities.
    tags_only_entities = _NO_TAG in tags and "O" not in tags
    if tags_only_entities:
        file.note("tokens with no tag taken as O, since none is tagged O")
    for sentence in sentences:
        if tags_only_entities:
            sentence.tags = ["O" if tag == _NO_TAG else tag for tag in sentence.tags]
        if not has_spacing:
            sentence.spaces = None
    return sentences


class _Reader:
    def __init__(self, file: SourceFile) -> None:
        self.collector = SentenceCollector()
        self._file = file
        self._names: list[str] = []
        self._range: _Range | None = None

    def add(self, row: Row) -> None:
        first = row.cells[0]
        if is_blank(row):
            self.collector.end_sentence()
        elif match := _COLUMNS_COMMENT.match(" ".join(row.cells)):
            self._choose_columns(match[1].split())
        elif NEW_DOCUMENT_COMMENT.match(first):
            self.collector.start_document()
        elif not self._is_comment(row):
            self._add_token(row)

    def _is_comment(self, row: Row) -> bool:
        has_words_first = bool(self._names) and self._word == 0
        is_token = has_words_first and len(row.cells) == len(self._names) and row.cells[-1]
        return row.cells[0].startswith("#") and not is_token

    def _choose_columns(self, names: list[str]) -> None:
        file, given = self._file, self._file.options.tag_column
        self._names = names
        word = file.options.word_column or "FORM"
        self._word = find_column(word, "--word-column", names, len(names), file)
        self._keys: Sequence[str] = ENTITY_KEYS
        self._tag = next(
            (i for i, name in enumerate(names) if _ENTITY_COLUMN.fullmatch(name)), None
        )
        if given is None:
            return
        if str(given).isdecimal() or str(given).upper() in map(str.upper, names):
            self._tag = find_column(given, "--tag-column", names, len(names), file)
        else:
            self._tag, self._keys = None, [str(given).lower()]

    def _add_token(self, row: Row) -> None:
        if not self._names:
            has_extra_column = any(row.cells[len(COLUMNS) :])
            self._choose_columns([*COLUMNS, "NER"] if has_extra_column else list(COLUMNS))
        width = len(self._names)
        cells = dict(zip(self._names, row.cells, strict=False))
        token_id = _TOKEN_ID.fullmatch(cells.get("ID", "1"))
        if (
            len(row.cells) < width
            or any(row.cells[width:])
            or not (token_id and row.cells[self._word])
        ):
            raise self._file.error(
                row.line,
                f"expected {width} columns with tabs between them, starting with a token's number "
                f"and word, not {shown(' '.join(row.cells))}. Correct the row.",
            )
        misc = cells.get("MISC", "").split("|")
        tag, has_space = self._find_tag(row, misc), "SpaceAfter=No" not in misc
        if token_id["mark"] == "-":
            self._range = _Range(token_id["last"], tag, has_space)
        elif not token_id["mark"]:
            self._add_word(row, token_id[0], tag, has_space)

    def _add_word(self, row: Row, number: str, tag: str, has_space: bool) -> None:
        if number == "1" and "ID" in self._names:
            self.collector.end_sentence()
        if self._range:
            if tag == _NO_TAG and self._range.tag not in (_NO_TAG, "O"):
                raise self._file.error(
                    row.line,
                    f"the tag {self._range.tag} is on a multi-word token, and this word of it has "
                    "none. Tag each word.",
                )
            tag = self._range.tag if tag == _NO_TAG else tag
            if number == self._range.last_id:
                has_space, self._range = has_space and self._range.has_space, None
        sentence = self.collector.add(row.cells[self._word], tag, row.line)
        sentence.spaces = sentence.spaces or []
        sentence.spaces.append(has_space)

    def _find_tag(self, row: Row, misc: list[str]) -> str:
        if self._tag is not None and self._names[self._tag] != "MISC":
            self._file.note(f"tags in column {self._tag + 1}")
            return "O" if row.cells[self._tag] == "*" else row.cells[self._tag]
        values = {key.lower(): value for key, _, value in (item.partition("=") for item in misc)}
        for key in self._keys:
            if values.get(key):
                self._file.note("tags in MISC")
                return "-" if values[key] == "_" else values[key]
        return next((item for item in misc if "=" not in item and split_tag(item)), _NO_TAG)

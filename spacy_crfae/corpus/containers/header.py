"""The row that names a table's columns."""

import itertools
from collections.abc import Sequence

from spacy_crfae.corpus.containers.rows import Row, is_blank, is_token_row
from spacy_crfae.corpus.keys import plain_name
from spacy_crfae.corpus.schemes import UNANNOTATED_TAGS, is_integer, split_tag
from spacy_crfae.corpus.source import SourceFile, shown

# In order of preference, as `plain_name` spells them.
WORD_NAMES = ("word", "words", "form", "token", "tokens", "text")
TAG_NAMES = (
    "ner",
    "nertag",
    "nertags",
    "ne",
    "entity",
    "label",
    "labels",
    "tag",
    "tags",
    "bio",
    "gold",
)
MAX_TITLE_ROWS = 10


def find_header(sample: list[Row], file: SourceFile, *, is_spaced: bool) -> Row | None:
    header = _find_by_names(sample, file)
    # Files with spaces between their columns do not come from spreadsheets.
    return header if header or is_spaced else _find_by_lack_of_tag(sample, file)


def name_merit(name: str, usual: Sequence[str]) -> int:
    """Rate a column's name: highest for the first of the usual names, and 0 for an unknown one."""
    return len(usual) - usual.index(plain_name(name)) if plain_name(name) in usual else 0


def given_columns(
    names: Sequence[str], width: int, file: SourceFile, tag_choice: int | str | None
) -> tuple[int | None, int | None]:
    """Resolve --word-column and this choice of --tag-column, each if it is given."""
    word, tag = (
        None if choice is None else find_column(choice, flag, names, width, file)
        for choice, flag in (
            (file.options.word_column, "--word-column"),
            (tag_choice, "--tag-column"),
        )
    )
    return word, tag


def find_column(
    choice: int | str, flag: str, names: Sequence[str], width: int, file: SourceFile
) -> int:
    """Resolve a column that the user gave by number or by name."""
    wanted = str(choice).strip().casefold()
    if is_integer(wanted) and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    folded = [name.casefold() for name in names]
    if wanted in folded:
        return folded.index(wanted)
    by_name = f", or one of {', '.join(filter(None, names))}" if names else ""
    raise file.error(
        None, f"{flag} {choice} is no column. Use a number from 1 to {width}{by_name}."
    )


def _find_by_names(sample: list[Row], file: SourceFile) -> Row | None:
    given = map(str, filter(None, (file.options.word_column, file.options.tag_column)))
    given_names = {plain_name(name) for name in given if not is_integer(name)}
    filled = (row for row in sample if not is_blank(row))
    for row in itertools.islice(filled, MAX_TITLE_ROWS):
        names = {plain_name(cell) for cell in row.cells}
        is_comment = row.cells[0].startswith("#") and "=" in " ".join(row.cells)
        if len(row.cells) < 2 or is_comment:
            continue
        if names & given_names or (names & set(WORD_NAMES) and names & set(TAG_NAMES)):
            return None if "O" in row.cells else row
        if any(map(split_tag, row.cells)):
            return None
    return None


def _find_by_lack_of_tag(sample: list[Row], file: SourceFile) -> Row | None:
    """A first row that alone has no tag is a header, whatever language it is in."""
    rows = [row for row in sample if is_token_row(row)]
    if len(rows) < 2 or len(rows[0].cells) < 2 or any(map(split_tag, rows[0].cells)):
        return None
    first = rows[0]
    below = [row.cells for row in rows if len(row.cells) == len(first.cells)]
    for name, column in zip(first.cells, zip(*below, strict=True), strict=True):
        tags = [split_tag(cell) for cell in set(column) - UNANNOTATED_TAGS - {name}]
        labels = {tag.label for tag in tags if tag and tag.position in "BI"}
        could_be_tag = not name or name in UNANNOTATED_TAGS or is_integer(name)
        if None in tags or not labels or could_be_tag or name.endswith(tuple(labels)):
            continue
        if plain_name(name) not in TAG_NAMES:
            # It may instead be a token whose tag has a slip.
            file.repair(
                file.place(first.line),
                fault="first row with no tag",
                action="taken as a header",
                detail=shown(" ".join(first.cells)),
            )
        return first
    return None

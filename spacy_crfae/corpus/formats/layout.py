"""Which columns of a table hold the words, the tags and the sentence ids."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from spacy_crfae.corpus.containers.header import (
    TAG_NAMES,
    WORD_NAMES,
    find_column,
    given_columns,
    name_merit,
)
from spacy_crfae.corpus.containers.rows import Row, is_blank, is_token_row
from spacy_crfae.corpus.keys import plain_name
from spacy_crfae.corpus.schemes import (
    UNANNOTATED_TAGS,
    is_clear_tag,
    is_integer,
    outside_word,
    split_tag,
)
from spacy_crfae.corpus.source import SourceFile, shown

_SENTENCE_NAME = re.compile(r"sent(ence)?(id|idx|index|no|nr|num|number)?")
_DOCUMENT_NAME = re.compile(r"doc(ument)?(id|idx|index|no|nr|num|number|name)?")
_PREDICTION_NAME = re.compile(r"y?pred.*")
# Syntactic chunks are tagged just like entities in the CoNLL shared tasks.
CHUNK_LABELS = frozenset(
    {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"}
    | {"NC", "VC", "PC"}
)


@dataclass(frozen=True)
class Layout:
    """Where a table keeps what. Columns are counted from 0."""

    width: int
    word: int
    tag: int
    header: Row | None
    sentence_id: int | None
    document_id: int | None
    # A token's number within its sentence.
    token_number: int | None
    # Values seen in the tag column, by which a "#" token is told from a comment.
    known_tags: frozenset[str]
    # With --nested, the columns of the further tags.
    inner_tags: tuple[int, ...]


def choose_layout(sample: list[Row], header: Row | None, file: SourceFile) -> Layout | None:
    """Work out the columns from a file's first rows. None means that it has no tokens."""
    below = [row for row in sample if header is None or row.line > header.line]
    rows = [row for row in below if is_token_row(row) and row.cells != (header and header.cells)]
    if not rows:
        return None
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    if not widths:
        raise _no_tags_error(file, rows[0], [])
    # A nested tag or a label with a space adds cells, but never to a row outside all entities.
    outside = Counter(len(row.cells) for row in rows if row.cells[1:][-1:] == ["O"])
    if 2 * outside.total() > sum("O" in row.cells for row in rows):
        widths = outside
    width = len(header.cells) if header else widths.most_common(1)[0][0]
    # Rows of another width are refused later, with their line; here they would only mislead.
    usable = [row for row in rows if len(row.cells) == width] or rows
    columns = [[(row.cells[i:] or [""])[0] for row in usable] for i in range(width)]
    names = header.cells if header else []

    first_choice, *inner_choices = (
        str(file.options.tag_column).split(",")
        if file.options.nested and file.options.tag_column is not None
        else [file.options.tag_column]
    )
    word, tag = given_columns(names, width, file, first_choice)
    tag_columns = [index for index in _rank_tag_columns(columns) if index != word]
    if tag is None:
        tag = _choose_tag_column(columns, names, tag_columns)
    if tag is None:
        raise _no_tags_error(file, rows[0], columns)
    others = [index for index in range(width) if index != tag]
    if word is None:
        word = _choose_word_column(columns, names, others)
        _require_words(columns[word], names[word] if names else "", usable[0], file)
    if word == tag:
        raise file.error(None, "--word-column and --tag-column must be different columns.")
    others.remove(word)

    sentence_id = _column_named(_SENTENCE_NAME, names, others)
    token_number = None
    if sentence_id is None and not any(
        is_blank(row) and rows[0].line < row.line < rows[-1].line for row in below
    ):
        sentence_id, token_number = _find_sentence_marks(columns, others)
    document_id = _column_named(_DOCUMENT_NAME, names, others)

    predicted = _column_named(_PREDICTION_NAME, names, tag_columns)
    in_order = sorted({tag, *tag_columns} - {word}, key=lambda index: (index == predicted, index))
    file.report.tag_columns = [index + 1 for index in in_order]
    file.note(f"words in column {word + 1}, tags in column {tag + 1}")
    inner = [find_column(str(one), "--tag-column", names, width, file) for one in inner_choices]
    if file.options.nested and first_choice is None:
        of_entities = (i for i in sorted(tag_columns) if not _has_chunks(columns[i]))
        inner = [index for index in of_entities if index in others and index != predicted]
    for index in inner:
        file.note(f"nested tags in column {index + 1}")
    for index in tag_columns:
        if index in others and index not in inner and _entity_labels(columns[index]):
            file.note(f"column {index + 1} also has tags (--tag-column {index + 1} reads those)")
            if _lies_within(columns[index], columns[tag]):
                file.note(f"those of column {index + 1} are inner entities, which --nested keeps")
    for name, column in (
        ("token", token_number),
        ("sentence", sentence_id),
        ("document", document_id),
    ):
        if column is not None:
            file.note(f"{name} ids in column {column + 1}")
    known_tags = frozenset(columns[tag])
    return Layout(
        width, word, tag, header, sentence_id, document_id, token_number, known_tags, tuple(inner)
    )


def _entity_labels(column: list[str]) -> set[str]:
    tags = (split_tag(cell) for cell in set(column))
    return {tag.label for tag in tags if tag and tag.label}


def _has_chunks(column: list[str]) -> bool:
    labels = _entity_labels(column)
    return "NP" in labels or (bool(labels) and labels <= CHUNK_LABELS)


def _lies_within(inner: list[str], outer: list[str]) -> bool:
    """Predictions differ from inner entities in that they mostly repeat the other column."""
    pairs = [
        pair for pair in zip(inner, outer, strict=True) if split_tag(pair[0]) and pair[0] != "O"
    ]
    return all(other != "O" for _, other in pairs) and 2 * sum(a == b for a, b in pairs) < len(
        pairs
    )


def _rank_tag_columns(columns: list[list[str]]) -> list[int]:
    """List the columns that could hold the tags, the likeliest first.

    Of equals the first wins: outer entities come before nested ones, and gold before predicted.
    """
    ranks = {}
    has_o = any("O" in column for column in columns)
    for index, column in enumerate(columns):
        counts = Counter(cell for cell in column if cell not in UNANNOTATED_TAGS)
        if not has_o and (outside := outside_word(counts)) and not is_integer(outside):
            counts["O"] = counts.pop(outside)
        tagged = sum(count for cell, count in counts.items() if split_tag(cell))
        if 5 * tagged < counts.total() or not any(map(is_clear_tag, counts)):
            continue
        is_mostly_tags = 10 * tagged >= 9 * counts.total()
        has_entities = counts.keys() != {"O"}
        share = 1 if is_mostly_tags else tagged / counts.total()
        ranks[index] = (not _has_chunks(column), has_entities and share > 0.5, share)
    return sorted(ranks, key=ranks.__getitem__, reverse=True)


def _choose_tag_column(columns: list[list[str]], names: list[str], ranked: list[int]) -> int | None:
    if ranked:
        named = _first_named(TAG_NAMES, names, ranked)
        return ranked[0] if named is None else named
    named = _first_named(TAG_NAMES, names, range(len(columns)))
    if named is not None and not any(" " in cell for cell in columns[named][:1]):
        return named
    last = set(columns[-1])
    if all(is_integer(cell) or cell in UNANNOTATED_TAGS for cell in last):
        return len(columns) - 1
    return None


def _choose_word_column(columns: list[list[str]], names: list[str], others: list[int]) -> int:
    wordlike = [index for index in others if not _is_id_column(columns[index])] or others[-1:]
    named = _first_named(WORD_NAMES, names, wordlike)
    if named is not None:
        return named
    # Words are far more varied than parts of speech, and come before their lemmas.
    variety = {index: len(set(columns[index])) for index in wordlike}
    return next(index for index in wordlike if 2 * variety[index] > max(variety.values()))


def _require_words(column: list[str], name: str, first: Row, file: SourceFile) -> None:
    holds_sentences = len(column) > 1 and 2 * sum(cell.count(" ") > 1 for cell in column) > len(
        column
    )
    holds_ids = _SENTENCE_NAME.fullmatch(plain_name(name)) and _is_id_column(column)
    if holds_sentences or holds_ids:
        raise file.error(
            first.line,
            f"no column holds single words in {shown(' '.join(first.cells))}. Put one token on "
            "each row, or give each sentence a tag for every word.",
        )


def _is_id_column(column: list[str]) -> bool:
    return all(re.search(r"\d", cell) for cell in set(column) if cell)


def _first_named(wanted: Sequence[str], names: list[str], among: Sequence[int]) -> int | None:
    named = [index for index in among if names and name_merit(names[index], wanted)]
    return max(named, key=lambda index: name_merit(names[index], wanted), default=None)


def _column_named(pattern: re.Pattern[str], names: list[str], among: list[int]) -> int | None:
    return next((i for i in among if names and pattern.fullmatch(plain_name(names[i]))), None)


def _find_sentence_marks(
    columns: list[list[str]], others: list[int]
) -> tuple[int | None, int | None]:
    """Find a column of sentence ids, or else one of token numbers, that has no telling name."""
    sentence_counts = {}
    token_number = None
    for index in filter(lambda index: _is_id_column(columns[index]), others):
        column = columns[index]
        runs = [cell for cell, _ in itertools.groupby(filter(None, column))]
        if len(set(runs)) == len(runs):
            if 1 < len(runs) < len(column):
                sentence_counts[index] = len(runs)
        elif all(map(is_integer, column)) and all(
            int(after) in (int(before) + 1, int(column[0]))
            for before, after in itertools.pairwise(column)
        ):
            token_number = index
    if token_number is not None:
        return None, token_number
    return max(sentence_counts, key=sentence_counts.__getitem__, default=None), None


def _no_tags_error(file: SourceFile, row: Row, columns: list[list[str]]) -> Exception:
    """Advise --tag-column only for a column whose few short values could be labels."""
    likely = [
        f"If column {number} holds labels, read it with --tag-column {number}."
        for number, column in enumerate(columns, start=1)
        if 2 < 2 * len(set(column)) <= len(column)
        and all(re.fullmatch(r"[^\W\d][\w-]*", cell) for cell in set(column) - UNANNOTATED_TAGS)
        and not any(" " in other[0] for other in columns)
    ]
    return file.error(
        row.line,
        f"no column holds entity tags in {shown(' '.join(row.cells))}. Expected one token to a "
        f"line, with a tag such as O or B-PER, or a header such as text,entity,label. "
        f"{''.join(likely[-1:])}".rstrip(),
    )

"""Labelled text as a list of pieces, which can be edited without keeping track of offsets."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_crfae.features.precomputed import attach_targets, targets_of
from spacy_crfae.text.retokenizing import token_bounds


class Piece(NamedTuple):
    text: str
    label: str = ""  # empty outside an entity
    origin: int = -1  # where it began in the teacher's passage, unless it is new

    def respelt(self, text: str) -> "Piece":
        return Piece(text, self.label, self.origin if len(text) == len(self.text) else -1)


Text = list[Piece]
Offsets = tuple[int, int, str]  # an entity's first character, its end and its label


def from_offsets(text: str, entities: Iterable[Offsets]) -> Text:
    pieces, done = [], 0
    for start, end, label in entities:
        pieces += [Piece(text[done:start], "", done), Piece(text[start:end], label, start)]
        done = end
    return [*pieces, Piece(text[done:], "", done)]


def offsets_of(spans: Iterable[Span]) -> list[Offsets]:
    return [(span.start_char, span.end_char, span.label_) for span in spans]


def count_characters(texts: Iterable[Text]) -> int:
    return sum(len(piece.text) for text in texts for piece in text)


def plain(text: Text) -> str:
    return "".join(piece.text for piece in text)


def joined(texts: Iterable[Text], separator: str) -> Text:
    return [piece for text in texts for piece in (Piece(separator), *text)][1:]


def lines_of(text: Text) -> list[Text]:
    """An entity that holds a line break stays whole."""
    lines: list[Text] = [[]]
    for piece in text:
        origin = piece.origin
        for number, part in enumerate([piece.text] if piece.label else piece.text.split("\n")):
            lines += [[]] * (number > 0)
            lines[-1].append(Piece(part, piece.label, origin))
            origin += (len(part) + 1) * (origin >= 0)
    return lines


def to_doc(text: Text, nlp: Language) -> Doc:
    """Where the tokenizer does not cut at an entity's edge, those tokens are left unannotated."""
    doc = nlp(plain(text))
    entities, unknown, start = [], [], 0
    for piece in text:
        end = start + len(piece.text)
        if piece.label and (span := doc.char_span(start, end, piece.label)):
            entities.append(span)
        elif piece.label and (span := doc.char_span(start, end, alignment_mode="expand")):
            unknown += [token.i for token in span]
        start = end
    missing = [doc[i : i + 1] for i in set(unknown)]
    doc.set_ents(entities, missing=missing, default="outside")
    return doc


def carry_targets(original: Doc, text: Text, doc: Doc) -> None:
    """`doc` is made of `text`, and its tokens get the targets that they have in `original`."""
    origins = np.concatenate(
        [np.where(one.origin < 0, -1, one.origin + np.arange(len(one.text))) for one in text]
    )
    (starts, ends), (old_starts, old_ends) = token_bounds(doc), token_bounds(original)
    places = old_starts.searchsorted(origins[starts]).clip(max=len(original) - 1)
    is_same = (old_starts[places] == origins[starts]) & (old_ends[places] == origins[ends - 1] + 1)
    targets = {name: rows[places] for name, rows in targets_of(original).items()}
    for rows in targets.values():
        rows[~is_same] = 0
    attach_targets(doc, targets)

"""Long documents, cut into shorter ones at sentence bounds."""

import bisect
import itertools
from collections.abc import Container, Iterable
from operator import itemgetter
from typing import Any

from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc, Span, SpanGroup
from spacy.vocab import Vocab

from spacy_crfae.corpus.records import ENTITY_ATTRIBUTES
from spacy_crfae.overlap import bounds_outside_spans, sentences

_SPELLING: list[Any] = [ORTH, SPACY]


def split_doc(doc: Doc, max_length: int) -> list[Doc]:
    """Cut a Doc into pieces of at most `max_length` tokens, or not at all if that is 0.

    No sentence, entity or span is cut, so a piece that consists of one such may be longer.
    """
    if not max_length or len(doc) <= max_length:
        return [doc]
    return cut_doc(doc, _piece_bounds(doc, max_length))


def part_by_sentence(docs: Iterable[Doc], keys: Container[bytes]) -> tuple[list[Doc], list[Doc]]:
    """Return the stretches of the Docs that are made of other sentences, and of those in `keys`."""
    sides: tuple[list[Doc], list[Doc]] = [], []
    for doc in docs:
        # A sentence that tells nothing stays with the one before it.
        flags = [(one.start, one.key in keys) for one in sentences(doc) if one.is_telling]
        runs = [next(run) for _, run in itertools.groupby(flags or [(0, False)], itemgetter(1))]
        pieces = cut_doc(doc, [0, *(start for start, _ in runs[1:]), len(doc)])
        for piece, (_, is_among) in zip(pieces, runs, strict=True):
            sides[is_among].append(piece)
    return sides


def split_sentences(doc: Doc) -> list[Doc]:
    return cut_doc(doc, [*(sentence.start for sentence in sentences(doc)), len(doc)])


def cut_doc(doc: Doc, bounds: list[int]) -> list[Doc]:
    """`bounds` run from 0 to the Doc's length, and none lies inside a span."""
    if len(bounds) <= 2:
        return [doc]
    # Span.as_doc would take time in proportion to the whole Doc for each piece.
    attributes: Any = doc.to_array(list(ENTITY_ATTRIBUTES))
    pieces = [
        copy_words(doc, start, end).from_array(list(ENTITY_ATTRIBUTES), attributes[start:end])
        for start, end in itertools.pairwise(bounds)
    ]
    for key, group in doc.spans.items():
        scores = group.attrs.get("scores")
        has_scores = scores is not None and len(scores) == len(group)
        for piece in pieces:
            attrs = {**group.attrs, "scores": []} if has_scores else group.attrs
            piece.spans[key] = SpanGroup(piece, name=key, attrs=attrs)
        for number, span in enumerate(group):
            index = min(bisect.bisect_right(bounds, span.start), len(pieces)) - 1
            piece, offset = pieces[index], bounds[index]
            moved = Span(
                piece, span.start - offset, span.end - offset, span.label, kb_id=span.kb_id
            )
            piece.spans[key].append(moved)
            if has_scores:
                piece.spans[key].attrs["scores"].append(scores[number])
    return pieces


def copy_words(
    doc: Doc, start: int = 0, end: int | None = None, *, vocab: Vocab | None = None
) -> Doc:
    """Make a new Doc with these words and their spacing, and no annotation."""
    part: Any = doc if start == 0 and end is None else doc[start:end]
    columns = part.to_array(_SPELLING)
    words = [doc.vocab.strings[key] for key in columns[:, 0].tolist()]
    spaces = (columns[:, 1] > 0).tolist()
    copy = Doc(doc.vocab if vocab is None else vocab, words=words, spaces=spaces)
    copy.has_unknown_spaces = doc.has_unknown_spaces
    return copy


def _piece_bounds(doc: Doc, max_length: int) -> list[int]:
    bounds, cuts = [0], bounds_outside_spans(doc, doc.to_array("SENT_START") == 1)
    for cut, next_cut in itertools.pairwise([*cuts, len(doc)]):
        if next_cut - bounds[-1] > max_length:
            bounds.append(cut)
    return [*bounds, len(doc)]

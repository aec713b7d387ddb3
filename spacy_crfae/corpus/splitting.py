"""Long documents, cut into shorter ones at sentence bounds."""

import bisect
import itertools
from typing import Any

import numpy
from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc, Span, SpanGroup
from spacy.vocab import Vocab

from spacy_crfae.corpus.records import ENTITY_ATTRIBUTES

_SPELLING: list[Any] = [ORTH, SPACY]


def split_doc(doc: Doc, max_length: int) -> list[Doc]:
    """Cut a Doc into pieces of at most `max_length` tokens, or not at all if that is 0.

    No sentence, entity or span is cut, so a piece that consists of one such may be longer.
    """
    if not max_length or len(doc) <= max_length:
        return [doc]
    bounds = _piece_bounds(doc, max_length)
    if len(bounds) == 2:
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
            piece.spans[key] = SpanGroup(
                piece, name=key, attrs={"scores": []} if has_scores else {}
            )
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
    can_start = doc.to_array("SENT_START") == 1
    can_start[0] = False
    for span in itertools.chain(doc.ents, *doc.spans.values()):
        can_start[span.start + 1 : span.end] = False
    bounds = [0]
    for cut, next_cut in itertools.pairwise([*numpy.flatnonzero(can_start).tolist(), len(doc)]):
        if next_cut - bounds[-1] > max_length:
            bounds.append(cut)
    return [*bounds, len(doc)]

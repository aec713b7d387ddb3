"""A Doc with other tokens, and the annotations that it had."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.attrs import (
    DEP,
    ENT_ID,
    ENT_IOB,
    ENT_KB_ID,
    ENT_TYPE,
    HEAD,
    IDX,
    LEMMA,
    LENGTH,
    MORPH,
    NORM,
    ORTH,
    POS,
    SENT_START,
    TAG,
)
from spacy.tokens import Doc, Span, SpanGroup

_CARRIED = [NORM, TAG, POS, MORPH, LEMMA, DEP, HEAD, SENT_START]
_CARRIED += [ENT_IOB, ENT_TYPE, ENT_KB_ID, ENT_ID]
_OF_THE_DOC = "cats", "sentiment", "user_hooks", "user_token_hooks", "user_span_hooks"
INSIDE, BEGIN = 1, 3  # values of ENT_IOB


def token_bounds(doc: Doc) -> tuple[np.ndarray, np.ndarray]:
    """Where each token starts and ends, in characters."""
    starts, lengths = doc.to_array([IDX, LENGTH]).astype(np.int64).T
    return starts, starts + lengths


def is_inside_token(offsets: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    before = starts.searchsorted(offsets) - 1
    return (before >= 0) & (offsets < ends[before])


def cut_tokens(doc: Doc, offsets: Sequence[int]) -> None:
    """Make these character offsets, which lie inside tokens, into bounds of tokens.

    spaCy's retokenizer would go through the whole Doc for each token that it splits.
    """
    starts, ends = (np.union1d(bounds, offsets) for bounds in token_bounds(doc))
    retokenized(doc, doc.text, starts, ends, in_place=True)


def retokenized(
    doc: Doc, text: str, starts: np.ndarray, ends: np.ndarray, *, in_place: bool = False
) -> Doc:
    """The same text with these tokens. Each is annotated as the one that it starts in."""
    words = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    spaces = (np.append(starts[1:], len(text)) > ends).tolist()
    origins = token_bounds(doc)[0].searchsorted(starts, side="right") - 1
    return rebuilt(doc, words, spaces, origins, in_place=in_place)


def rebuilt(
    doc: Doc, words: list[Any], spaces: list[bool], origins: np.ndarray, *, in_place: bool = False
) -> Doc:
    """Each new token has the annotations of the token of `doc` that `origins` names.

    Span groups and heads are left out if the tokens come in another order.
    """
    is_in_order = bool((origins[1:] >= origins[:-1]).all())
    orths, *old = doc.to_array([ORTH, *_CARRIED])[origins].T
    kept = {name: getattr(doc, name) for name in (*_OF_THE_DOC, "has_unknown_spaces")}
    if len(doc.tensor) == len(doc):
        kept["tensor"] = doc.tensor[origins]
    groups = [
        (group.name, group.attrs, key, [_described(span, origins) for span in group])
        for key, group in doc.spans.items()
        if is_in_order
    ]
    # Joining two tokens could close a circle of heads.
    keeps_tree = is_in_order and np.count_nonzero(np.diff(origins)) + 1 == len(doc)
    memory = doc.mem
    new: Any = doc if in_place else Doc.__new__(Doc)
    Doc.__init__(new, doc.vocab, words, spaces, user_data=doc.user_data)
    if in_place:
        new.mem.own_pyref(memory)  # a Token that someone still holds points into it
    for name, value in kept.items():
        setattr(new, name, value)
    _annotate(new, dict(zip(_CARRIED, old, strict=True)), orths, origins, keeps_tree)
    for name, attrs, key, spans in groups:
        members = [Span(new, start, end, **named) for start, end, named in spans]
        new.spans[key] = SpanGroup(new, name=name, attrs=attrs, spans=members)
    return new


def _described(span: Span, origins: np.ndarray) -> tuple[int, int, dict[str, Any]]:
    start, end = origins.searchsorted([span.start, span.end]).tolist()
    return start, end, {"label": span.label, "kb_id": span.kb_id, "span_id": span.id}


def _annotate(
    doc: Doc, columns: dict[int, Any], old_orths: np.ndarray, origins: np.ndarray, keeps_tree: bool
) -> None:
    orths = doc.to_array(ORTH)
    is_changed, is_later = orths != old_orths, np.append(False, origins[1:] == origins[:-1])
    columns[NORM][is_changed] = 0
    columns[LEMMA] = np.where(is_changed & (columns[LEMMA] > 0), orths, columns[LEMMA])
    columns[ENT_IOB][is_later & (columns[ENT_IOB] == BEGIN) & (columns[ENT_TYPE] > 0)] = INSIDE
    sentence_starts, heads = columns.pop(SENT_START).astype(np.int64), columns.pop(HEAD)
    sentence_starts[is_later] = -1 if sentence_starts[origins > 0].any() else 0
    columns = {attr: values for attr, values in columns.items() if values.any()}
    if DEP in columns and keeps_tree:
        # A token's first part takes its place in the tree, and the others depend on that.
        targets = origins + np.where(is_later, 0, heads.astype(np.int64))
        columns[HEAD] = (origins.searchsorted(targets) - np.arange(len(origins))).astype(np.uint64)
        columns[DEP][is_later] = doc.vocab.strings.add("dep")
    else:
        columns[SENT_START] = sentence_starts.astype(np.uint64)
    values: Any = np.stack(list(columns.values()), axis=1)
    doc.from_array(list(columns), values)

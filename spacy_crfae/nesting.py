"""Entities inside entities.

An entity's depth is the number of others that hold it. Of two with the same bounds, the one whose
label sorts later counts as inside. Two entities cross if they overlap and neither holds the other.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

# This is the span group in which spaCy's `spancat` keeps its spans too.
NESTED_KEY = "sc"
CROSSES = -1

Layers = list[list[tuple[int, int, Any]]]  # the spans of each depth


def depths(spans: Sequence[tuple[int, int, Any]]) -> list[int]:
    """Give distinct (start, end, label) their depths. The shorter of two that cross gets -1."""
    found = [CROSSES] * len(spans)
    innermost = np.full(max((end for _, end, _ in spans), default=0), -1)
    for number in sorted(range(len(spans)), key=lambda i: (spans[i][0] - spans[i][1], spans[i])):
        owners = innermost[spans[number][0] : spans[number][1]]
        if len(owners) and (owners == owners[0]).all():
            found[number] = 0 if owners[0] < 0 else found[owners[0]] + 1
            owners[:] = number
    return found


def by_depth(spans: Iterable[tuple[int, int, Any]], count: int) -> Layers:
    """List the spans of the first `count` depths, each in order. Others are left out."""
    distinct = sorted(set(spans))
    pairs = list(zip(distinct, depths(distinct), strict=True))
    return [[span for span, own in pairs if own == depth] for depth in range(count)]


def with_innermost_repeated(layers: Layers) -> Layers:
    """A span that holds no other goes into every deeper layer too."""
    repeated = layers[:1]
    for layer in layers[1:]:
        starts = [start for start, *_ in layer]
        above = repeated[-1]
        empty = [one for one in above if bisect_left(starts, one[0]) == bisect_left(starts, one[1])]
        repeated.append(sorted(layer + empty))
    return repeated


def all_entities(doc: Doc, *, nested: bool, key: str = NESTED_KEY) -> Sequence[Span]:
    """A Doc with no span group has only its flat entities."""
    for name in (key, NESTED_KEY) if nested else ():
        if name in doc.spans:
            return list(doc.spans[name])
    return doc.ents


def labels_in(docs: Iterable[Doc], *, nested: bool = True) -> set[str]:
    return {span.label_ for doc in docs for span in all_entities(doc, nested=nested)}


def set_nested(doc: Doc, spans: Iterable[Span]) -> list[Span]:
    """Put the spans in the group and the outermost in `doc.ents`, and return those that cross."""
    distinct = {(span.start, span.end, span.label_): span for span in spans if len(span)}
    ranked = sorted(
        zip(distinct.values(), depths(list(distinct)), strict=True),
        key=lambda pair: (pair[0].start, pair[1]),
    )
    doc.spans[NESTED_KEY] = [span for span, depth in ranked if depth != CROSSES]
    doc.set_ents([], missing=list(doc.ents), default="unmodified")
    doc.set_ents([span for span, depth in ranked if depth == 0], default="unmodified")
    return [span for span, depth in ranked if depth == CROSSES]

"""Predictions, written on Docs."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from spacy.attrs import ENT_ID, ENT_IOB, ENT_KB_ID, ENT_TYPE, IDX, LENGTH
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span, SpanGroup

from spacy_crfae import tags
from spacy_crfae.features.tokens import read_columns
from spacy_crfae.pipeline import confidence
from spacy_crfae.pipeline.constraints import IOB_BEGIN, IOB_INSIDE, IOB_OUTSIDE, is_reserved
from spacy_crfae.pipeline.prediction import ScoredSpan

_ENTITY_ATTRS: list[Any] = [ENT_IOB, ENT_TYPE, ENT_KB_ID, ENT_ID]


def set_entities(
    docs: list[Doc],
    entities: list[Sequence[ScoredSpan]],
    labels: tuple[str, ...],
    *,
    overwrite: bool,
) -> None:
    """Reserved tokens stay as they are, unless `overwrite`; all others become O or an entity."""
    iob, offsets, lengths = read_columns(docs, [ENT_IOB, IDX, LENGTH]).T
    # Each column is slow to read and write, and a fresh Doc has no ids to keep or clear.
    attrs = _ENTITY_ATTRS if iob.any() else _ENTITY_ATTRS[:2]
    columns: Any = read_columns(docs, attrs) if iob.any() else np.zeros((len(iob), 2), np.uint64)
    is_free = slice(None) if overwrite else ~is_reserved(iob)
    columns[is_free] = (IOB_OUTSIDE, 0, 0, 0)[: len(attrs)]
    bounds = np.array([0, *map(len, docs)]).cumsum().tolist()
    spans = tags.Spans.from_triples(
        [
            (first + start, first + end, label)
            for found, first in zip(entities, bounds[:-1], strict=True)
            for start, end, label, _ in found
        ]
    )
    label_ids = np.array(list(map(get_string_id, labels)), dtype=np.uint64)
    owner, tokens, _ = tags.spans_to_tokens(spans)
    columns[tokens, 0] = IOB_INSIDE
    columns[spans.starts, 0] = IOB_BEGIN
    columns[tokens, 1] = label_ids[spans.labels[owner]]
    start_chars, end_chars = offsets[spans.starts], (offsets + lengths)[spans.ends - 1]
    characters = zip(start_chars.tolist(), end_chars.tolist(), strict=True)

    for vocab in {id(doc.vocab): doc.vocab for doc in docs}.values():
        for name in labels:
            vocab.strings.add(name)
    for doc, found, first, last in zip(docs, entities, bounds, bounds[1:], strict=False):
        if doc.user_data:
            _prune_predicted(doc, overwrite=overwrite)
        doc.from_array(attrs, columns[first:last])
        for _, _, label, score in found:
            start, end = next(characters)
            confidence.store_score(doc, confidence.PREDICTED, start, end, labels[label], score)


def _prune_predicted(doc: Doc, *, overwrite: bool) -> None:
    def survivors() -> Iterator[Span]:
        yield from () if overwrite else doc.ents
        for group in doc.spans.values():  # such as another crfae_ner's nested entities
            yield from group if "scores" in group.attrs else ()

    confidence.prune_scores(doc, confidence.PREDICTED, survivors)


def set_group(doc: Doc, inner: Sequence[ScoredSpan], labels: tuple[str, ...], *, key: str) -> None:
    """Put the Doc's entities in the group, each before those inside it."""
    spans = list(doc.ents)
    for start, end, label, score in inner:
        spans.append(span := Span(doc, start, end, labels[label]))
        bounds = span.start_char, span.end_char
        confidence.store_score(doc, confidence.PREDICTED, *bounds, span.label_, score)
    if inner:
        spans.sort(key=lambda span: (span.start, -span.end))
    # An entity that the Doc already had has no probability, and is taken as certain.
    scores = [1.0 if one is None else one for one in map(confidence.get_score, spans)]
    doc.spans[key] = SpanGroup(doc, name=key, attrs={"scores": scores}, spans=spans)


def set_candidates(
    doc: Doc, candidates: Sequence[ScoredSpan], labels: tuple[str, ...], *, key: str
) -> None:
    # Another crfae_ner's candidates keep their scores.
    others = (span for name, group in doc.spans.items() if name != key for span in group)
    confidence.prune_scores(doc, confidence.CANDIDATES, lambda: others)
    spans = [Span(doc, start, end, labels[label]) for start, end, label, _ in candidates]
    scores = [score for *_, score in candidates]
    # `attrs["scores"]` is where spaCy's `spancat` puts its scores too.
    doc.spans[key] = SpanGroup(doc, name=key, attrs={"scores": scores}, spans=spans)
    for span, score in zip(spans, scores, strict=True):
        bounds = span.start_char, span.end_char
        confidence.store_score(doc, confidence.CANDIDATES, *bounds, span.label_, score)

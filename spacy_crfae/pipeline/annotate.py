"""Writing a prediction onto its Doc."""

from typing import Any

import numpy as np
from spacy.attrs import ENT_ID, ENT_IOB, ENT_KB_ID, ENT_TYPE, IDX, LENGTH
from spacy.tokens import Doc, Span, SpanGroup

from spacy_crfae import tags
from spacy_crfae.pipeline import confidence
from spacy_crfae.pipeline.constraints import IOB_BEGIN, IOB_INSIDE, IOB_OUTSIDE, reserved_tokens
from spacy_crfae.pipeline.decode import Scored

_ENTITY_ATTRS = [ENT_IOB, ENT_TYPE, ENT_KB_ID, ENT_ID]


def set_entities(doc: Doc, entities: Scored, labels: tuple[str, ...], *, overwrite: bool) -> None:
    """Reserved tokens stay as they are, unless `overwrite`; all others become O or an entity."""
    if not len(doc):
        return
    confidence.prune_scores(doc, confidence.PREDICTED, lambda: () if overwrite else doc.ents)
    columns: Any = doc.to_array(_ENTITY_ATTRS)
    columns[slice(None) if overwrite else ~reserved_tokens(doc)] = (IOB_OUTSIDE, 0, 0, 0)
    label_ids = np.array([doc.vocab.strings.add(label) for label in labels], dtype=np.uint64)
    owner, tokens, _ = tags.spans_to_tokens(entities.spans)
    columns[tokens, 0] = IOB_INSIDE
    columns[entities.spans.starts, 0] = IOB_BEGIN
    columns[tokens, 1] = label_ids[entities.spans.labels[owner]]
    doc.from_array(_ENTITY_ATTRS, columns)
    _store_scores(doc, confidence.PREDICTED, entities, labels)


def set_candidates(doc: Doc, candidates: Scored, labels: tuple[str, ...], *, key: str) -> None:
    # Another crfae_ner's candidates keep their scores.
    others = (span for name, group in doc.spans.items() if name != key for span in group)
    confidence.prune_scores(doc, confidence.CANDIDATES, lambda: others)
    triples = zip(*(column.tolist() for column in candidates.spans), strict=True)
    spans = [Span(doc, start, end, labels[label]) for start, end, label in triples]
    # `attrs["scores"]` is where spaCy's `spancat` puts its scores too.
    attrs = {"scores": candidates.probabilities.tolist()}
    doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=spans)
    _store_scores(doc, confidence.CANDIDATES, candidates, labels)


def _store_scores(doc: Doc, store: str, scored: Scored, labels: tuple[str, ...]) -> None:
    if not len(scored.probabilities):
        return
    offsets, lengths = doc.to_array([IDX, LENGTH]).T
    starts, ends, label_numbers = scored.spans
    columns = (offsets[starts], (offsets + lengths)[ends - 1], label_numbers, scored.probabilities)
    for start, end, label, score in zip(*(column.tolist() for column in columns), strict=True):
        confidence.store_score(doc, store, start, end, labels[label], score)

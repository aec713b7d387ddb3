"""What is already known about some Docs' tokens, as segments and a mask of allowed tags."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, SENT_START

from spacy_crfae import tags
from spacy_crfae.crf.soft import span_marginals
from spacy_crfae.features import segments
from spacy_crfae.features.tokens import Tokens
from spacy_crfae.tags import Spans

IOB_MISSING, IOB_INSIDE, IOB_OUTSIDE, IOB_BEGIN = range(4)
FOREIGN_LABEL = -1
_NO_SPANS = Spans.from_triples([])


class SoftSpans(NamedTuple):
    """All that a teacher found likely in some Docs."""

    spans: Spans
    probabilities: np.ndarray  # [spans]
    is_covered: np.ndarray  # Boolean [visible tokens], true throughout those Docs


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """Its arrays and spans count in visible tokens."""

    starts: np.ndarray  # Boolean, true where a segment begins, which is never within a span
    outside: np.ndarray  # Boolean, true where a token is in no entity
    entities: Spans = _NO_SPANS  # FOREIGN_LABEL for a label that the model lacks
    incorrect: Spans = _NO_SPANS
    soft: SoftSpans | None = None
    # Boolean [tokens, labels]: those that the token's Doc is not annotated for
    open_labels: np.ndarray | None = None

    def __post_init__(self) -> None:
        for spans in (self.entities, self.incorrect, self.soft.spans if self.soft else _NO_SPANS):
            if len(spans.starts):
                owner, tokens, _ = tags.spans_to_tokens(spans)
                self.starts[tokens[tokens > spans.starts[owner]]] = False

    def allowed_tags(self, n_labels: int) -> np.ndarray:
        """Boolean [tokens, tags]"""
        allowed = np.ones((len(self.starts), tags.count_tags(n_labels)), dtype=bool)
        allowed[self.outside, 1:] = False
        if self.open_labels is not None:
            allowed[:, 1:] |= self.open_labels.repeat(tags.TAGS_PER_LABEL, axis=1)
        if n_labels and len(self.entities.starts):
            owner, tokens, positions = tags.spans_to_tokens(self.entities)
            labels, candidates = self.entities.labels[owner, None], np.arange(n_labels)
            allowed[tokens] = False
            # An entity with a foreign label may stand for one of any label.
            allowed[tokens[:, None], tags.tag_id(candidates, positions[:, None])] = (
                labels == candidates
            ) | (labels == FOREIGN_LABEL)
        return allowed

    def soft_targets(self, n_labels: int) -> np.ndarray | None:
        """[tokens, tags]: the teacher's marginals, and zeros in the Docs that it did not label."""
        if self.soft is None:
            return None
        spans, probabilities, is_covered = self.soft
        shape = len(self.starts), tags.count_tags(n_labels)
        return span_marginals(spans, probabilities, shape) * is_covered[:, None]


def is_reserved(iob: np.ndarray) -> np.ndarray:
    """Whether each token is blocked or in an entity. As in `ner`, an O is not binding."""
    return (iob == IOB_BEGIN) | (iob == IOB_INSIDE)


def from_docs(tokens: Tokens, labels: dict[str, int], *, overwrite: bool) -> Constraints:
    """The Docs' sentence bounds and, unless `overwrite`, the entities that they already have."""
    cuts = tokens[SENT_START] == 1
    if overwrite or not (reserved := is_reserved(tokens[ENT_IOB])).any():
        starts = segments.segment_starts(tokens, cuts)
        return Constraints(starts=starts, outside=np.zeros_like(starts))
    triples = [
        (first + entity.start, first + entity.end, labels.get(entity.label_, FOREIGN_LABEL))
        for doc, first in zip(tokens.docs, tokens.bounds.tolist(), strict=False)
        for entity in doc.ents
    ]
    outside = (reserved & (tokens[ENT_TYPE] == 0))[tokens.visible]
    # The mask cannot speak of whitespace, so a cut keeps new entities off what is reserved.
    reserved[tokens.visible] = False
    return Constraints(
        starts=segments.segment_starts(tokens, cuts | reserved),
        outside=outside,
        entities=among_visible(tokens, triples),
    )


def among_visible(tokens: Tokens, triples: list[tuple[int, int, int]]) -> Spans:
    """Count the bounds in visible tokens, which trims whitespace from the edges."""
    starts, ends, labels = Spans.from_triples(triples)
    spans = Spans(tokens.visible.searchsorted(starts), tokens.visible.searchsorted(ends), labels)
    return spans.select(spans.starts < spans.ends)

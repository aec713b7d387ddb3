"""What is already known about a Doc's tokens, as segments and a mask of allowed tags."""

from dataclasses import dataclass

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Doc
from spacy.training import Example

from spacy_crfae import tags
from spacy_crfae.errors import InputError
from spacy_crfae.features import segments
from spacy_crfae.tags import Spans

IOB_MISSING, IOB_INSIDE, IOB_OUTSIDE, IOB_BEGIN = range(4)
FOREIGN_LABEL = -1
_NO_SPANS = Spans.from_triples([])


@dataclass(frozen=True, kw_only=True)
class Known:
    """Over the visible tokens of one Doc, or of several end to end."""

    starts: np.ndarray  # Boolean, true where a segment begins
    outside: np.ndarray  # Boolean, true where a token is in no entity
    entities: Spans  # FOREIGN_LABEL for a label that the model lacks
    incorrect: Spans = _NO_SPANS

    @classmethod
    def concatenate(cls, parts: list["Known"]) -> "Known":
        offsets = np.cumsum([0, *(len(part.starts) for part in parts[:-1])])
        known = cls(
            starts=np.concatenate([part.starts for part in parts]),
            outside=np.concatenate([part.outside for part in parts]),
            entities=_concatenate([part.entities for part in parts], offsets),
            incorrect=_concatenate([part.incorrect for part in parts], offsets),
        )
        for spans in (known.entities, known.incorrect):
            owner, tokens, _ = tags.spans_to_tokens(spans)
            known.starts[tokens[tokens > spans.starts[owner]]] = False
        return known

    def allowed_tags(self, n_labels: int) -> np.ndarray:
        """Boolean [tokens, tags]"""
        allowed = np.ones((len(self.starts), tags.count_tags(n_labels)), dtype=bool)
        allowed[self.outside, 1:] = False
        if n_labels:
            owner, tokens, positions = tags.spans_to_tokens(self.entities)
            labels, candidates = self.entities.labels[owner, None], np.arange(n_labels)
            allowed[tokens] = False
            # An entity with a foreign label may stand for one of any label.
            allowed[tokens[:, None], tags.tag_id(candidates, positions[:, None])] = (
                labels == candidates
            ) | (labels == FOREIGN_LABEL)
        return allowed


def reserved_tokens(doc: Doc) -> np.ndarray:
    """Boolean: the tokens that are blocked or in an entity. As in `ner`, an O is not binding."""
    iob = doc.to_array(ENT_IOB)
    return (iob == IOB_BEGIN) | (iob == IOB_INSIDE)


def from_presets(
    doc: Doc, visible: np.ndarray, labels: dict[str, int], *, overwrite: bool
) -> Known:
    cuts = segments.sentence_starts(doc)
    outside, entities = np.zeros(len(visible), dtype=bool), _NO_SPANS
    if not overwrite and (reserved := reserved_tokens(doc)).any():
        outside = (reserved & (doc.to_array(ENT_TYPE) == 0))[visible]
        triples = [(e.start, e.end, labels.get(e.label_, FOREIGN_LABEL)) for e in doc.ents]
        entities = _among(visible, triples)
        # The mask cannot speak of whitespace, so a cut keeps new entities off what is reserved.
        reserved[visible] = False
        cuts |= reserved
    starts = segments.segment_starts(doc, visible, cuts)
    return Known(starts=starts, outside=outside, entities=entities)


def from_gold(
    example: Example,
    visible: np.ndarray,
    labels: dict[str, int],
    *,
    incorrect_spans_key: str | None,
    join_sentences: float,
) -> Known:
    """Missing, blocked and misaligned tokens stay unknown."""
    doc, gold = example.predicted, example.reference
    wrong = list(gold.spans.get(incorrect_spans_key, [])) if incorrect_spans_key else []
    if np.array_equal(doc.to_array("ORTH"), gold.to_array("ORTH")):
        entities, outside = gold.ents, gold.to_array(ENT_IOB) == IOB_OUTSIDE
        cuts = segments.sentence_starts(gold)
    else:
        entities, aligned_tags = example.get_aligned_ents_and_ner()
        outside = np.array([tag == "O" for tag in aligned_tags], dtype=bool)
        wrong = example.get_aligned_spans_y2x(wrong, allow_overlap=True)
        cuts = _aligned_sentence_starts(example)
    if unknown := {entity.label_ for entity in entities} - labels.keys():
        raise InputError(
            f"The data has labels that crfae_ner lacks: {sorted(unknown)}. Call `add_label` first, "
            "or list all labels in [initialize.components] (`spacy init labels` writes them)."
        )
    starts = segments.segment_starts(doc, visible, cuts | segments.sentence_starts(doc))
    # Raw text comes in paragraphs, so the network must also see sentences run together.
    starts[1:] &= np.random.random(len(starts[1:])) >= join_sentences
    right = [(span.start, span.end, labels[span.label_]) for span in entities]
    rejected = {(s.start, s.end, labels[s.label_]) for s in wrong if s.label_ in labels}
    return Known(
        starts=starts,
        outside=outside[visible],
        entities=_among(visible, right),
        incorrect=_among(visible, sorted(rejected.difference(right))),
    )


def _aligned_sentence_starts(example: Example) -> np.ndarray:
    # `get_aligned_sent_starts` fails on a sentence that begins with an unaligned whitespace token.
    alignment = example.alignment.y2x
    places = np.cumsum(alignment.lengths) - alignment.lengths
    places = places[segments.sentence_starts(example.reference)]
    cuts = np.zeros(len(example.predicted), dtype=bool)
    cuts[alignment.data[places[places < len(alignment.data)]]] = True
    return cuts


def _among(visible: np.ndarray, triples: list[tuple[int, int, int]]) -> Spans:
    """Count the bounds in visible tokens, which trims whitespace from the edges."""
    starts, ends, labels = Spans.from_triples(triples)
    spans = Spans(np.searchsorted(visible, starts), np.searchsorted(visible, ends), labels)
    return spans.select(spans.starts < spans.ends)


def _concatenate(parts: list[Spans], offsets: np.ndarray) -> Spans:
    starts, ends, labels = map(np.concatenate, zip(*parts, strict=True))
    shifts = np.repeat(offsets, [len(part.starts) for part in parts])
    return Spans(starts + shifts, ends + shifts, labels)

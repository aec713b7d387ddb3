"""A pipeline's own reading of some text, from which it relearns its labels as it gains another."""

import gzip
import random
import re
import string
from collections.abc import Collection, Iterator
from importlib import resources

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from spacy_crfae.corpus.readers import make_example
from spacy_crfae.coverage import COVERAGE_KEY, SOFT_SPANS_KEY, set_coverage
from spacy_crfae.evaluation.loading import batches_for
from spacy_crfae.nesting import all_entities, set_nested
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer, score_docs
from spacy_crfae.pipeline.decode import Prediction, decode

# Between these two probabilities a span is neither an entity nor outside one.
_DOUBTFUL, _SURE = 0.2, 0.8
_LEAST_PROBABILITY = 0.01
_HELD_OUT_EVERY = 5
_PASSAGES_A_DOCUMENT, _NAMES_A_DOCUMENT = 3, 12
_SLOT = re.compile(r"\{(\w+)\}")


def general_texts(words: int, *, is_held_out: bool) -> Iterator[str]:
    """Model-written English of many kinds, with names from the gazetteer, in about this length."""
    lines = resources.files(__package__).joinpath("rehearsal.txt").read_text("utf-8").splitlines()
    passages = [one for i, one in enumerate(lines) if (i % _HELD_OUT_EVERY == 0) == is_held_out]
    lists = resources.files("spacy_crfae.features") / "lists"
    fillers = {
        slot: gzip.decompress((lists / f"{label}.txt.gz").read_bytes()).decode().splitlines()
        for slot, label in {"name": "PER", "place": "LOC"}.items()
    } | {"initial": [f"{letter}." for letter in string.ascii_uppercase]}
    rng = random.Random(is_held_out)
    while words > 0:
        # A few names recur throughout a document, as they do in real ones.
        cast = {slot: rng.choices(names, k=_NAMES_A_DOCUMENT) for slot, names in fillers.items()}
        parts = _SLOT.split("\n".join(rng.sample(passages, _PASSAGES_A_DOCUMENT)))
        parts[1::2] = [rng.choice(cast[slot]).title() for slot in parts[1::2]]
        words -= len((text := "".join(parts)).split())
        yield text


def with_likely_spans(
    component: CRFAEEntityRecognizer,
    nlp: Language,
    docs: list[Doc],
    taught: Collection[str],
    *,
    nested: bool,
    temperature: float,
) -> list[Doc]:
    """Copy the Docs, with the component's probability for each span of its other labels.

    Unless entities may nest, those that the Docs have are held fixed, and constrain the rest.
    """
    blanks = [make_example(nlp, doc).predicted for doc in docs]
    copies, labels = [doc.copy() for doc in docs], component.labels
    remaining = iter(copies)
    for batch in batches_for(component, nlp, blanks):
        golds = [next(remaining) for _ in batch]
        for doc, gold in zip(batch, golds, strict=True):
            fixed = [] if nested else gold.ents
            doc.set_ents([Span(doc, span.start, span.end, span.label_) for span in fixed])
        predictions = [Prediction()] * len(batch)
        if scores := score_docs(component, batch, overwrite=False):
            predictions = decode(
                scores, temperature=temperature, candidate_floor=_LEAST_PROBABILITY
            )
        for gold, prediction in zip(golds, predictions, strict=True):
            likely = {
                (a, b, labels[i]): min(probability, 1.0)
                for spans in prediction.groups
                for a, b, i, probability in spans
                if labels[i] not in taught
            } | {(s.start, s.end, s.label_): 1.0 for s in all_entities(gold, nested=nested)}
            spans, attrs = [Span(gold, *one) for one in likely], {"scores": list(likely.values())}
            gold.spans[SOFT_SPANS_KEY] = SpanGroup(gold, attrs=attrs, spans=spans)
            set_coverage(gold, taught if gold.has_annotation("ENT_IOB") else ())
    return copies


def fill_in(doc: Doc, *, nested: bool) -> None:
    """Make entities of the spans that are sure, and leave the doubtful ones unannotated."""
    likely = list(zip(group := doc.spans[SOFT_SPANS_KEY], group.attrs["scores"], strict=True))
    is_unknown = (doc.to_array("ENT_IOB") == 0) & doc.has_annotation("ENT_IOB")
    if is_unknown.any():
        del doc.spans[SOFT_SPANS_KEY]  # which would say that no taught entity is there
    for span, probability in likely:
        is_unknown[span.start : span.end] |= _DOUBTFUL <= probability < _SURE
    doc.set_ents([], missing=[doc[i : i + 1] for i in np.flatnonzero(is_unknown).tolist()])
    sure = [span for span, probability in likely if probability >= _SURE]
    if nested:
        set_nested(doc, sure)
    else:
        doc.set_ents(sure, default="unmodified")
    del doc.spans[COVERAGE_KEY]

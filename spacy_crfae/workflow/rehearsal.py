"""A pipeline's own entities, added to data that annotates only some labels.

Training on them keeps the pipeline from forgetting its other labels. Where it is unsure, tokens
stay unannotated.
"""

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_crfae.corpus.readers import make_example
from spacy_crfae.evaluation.loading import batches_for
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer, score_docs
from spacy_crfae.pipeline.decode import Prediction, decode

# Between these two probabilities a span is neither an entity nor outside one.
_DOUBTFUL, _SURE = 0.2, 0.8


def fill_in_other_labels(
    component: CRFAEEntityRecognizer, nlp: Language, docs: list[Doc], annotated: list[str]
) -> list[Doc]:
    """Copies of `docs` that have, beside their own entities, those the component is sure of."""
    blanks = [make_example(nlp, doc).predicted for doc in docs]
    filled, golds = [], iter(docs)
    for batch in batches_for(component, nlp, blanks):
        batch_golds = [next(golds) for _ in batch]
        for doc, gold in zip(batch, batch_golds, strict=True):
            doc.set_ents([Span(doc, span.start, span.end, span.label) for span in gold.ents])
        predictions = [Prediction()] * len(batch)
        # The gold entities must constrain the rest, whatever the component's `overwrite` says.
        if scores := score_docs(component, batch, overwrite=False):
            predictions = decode(
                scores,
                temperature=component.temperature,
                entity_bonus=component.entity_bonus,
                threshold=_SURE,
                candidate_floor=_DOUBTFUL,
            )
        for gold, prediction in zip(batch_golds, predictions, strict=True):
            filled.append(_merge(gold, prediction, component.labels, annotated))
    return filled


def _merge(gold: Doc, prediction: Prediction, labels: tuple[str, ...], annotated: list[str]) -> Doc:
    doc = gold.copy()
    sure, doubtful = (
        [Span(doc, a, b, labels[i]) for a, b, i, _ in found if labels[i] not in annotated]
        for found in (prediction.entities, prediction.candidates)
    )
    entities = [*doc.ents, *sure]
    is_unknown = gold.to_array("ENT_IOB") == 0
    for span in doubtful:
        is_unknown[span.start : span.end] = True
    for span in entities:
        is_unknown[span.start : span.end] = False
    missing = [doc[i : i + 1] for i in np.flatnonzero(is_unknown).tolist()]
    doc.set_ents(entities, missing=missing, default="outside")
    return doc

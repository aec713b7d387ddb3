"""Fitting a component's temperature to annotated examples."""

from functools import partial

import numpy as np
from spacy.language import Language
from spacy.training import Example

from spacy_crfae.coverage import SOFT_SPANS_KEY, annotates
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.calibration import calibration_error, fit_temperature, judge
from spacy_crfae.evaluation.labels import LabelMismatch
from spacy_crfae.evaluation.loading import batches_for
from spacy_crfae.evaluation.scores import tag_examples
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer, score_docs
from spacy_crfae.pipeline.decode import Prediction, decode


def calibrate(
    component: CRFAEEntityRecognizer,
    nlp: Language,
    examples: list[Example],
    *,
    checks_labels: bool = True,
) -> str:
    """Set the temperature, and describe the change."""
    if checks_labels:
        tagged = tag_examples(nlp, examples)
        mismatch = LabelMismatch.between(nlp, tagged, component.labels, nested=component.nested)
        if mismatch.is_serious:
            raise InputError(
                f"{mismatch} If it marks only some, name each with --annotates. A temperature "
                "that was fitted to it would be wrong."
            )
    decoded = partial(decode, entity_bonus=component.entity_bonus)
    batches, verdicts, remaining = [], [], iter(examples)
    for docs in batches_for(component, nlp, [example.predicted.copy() for example in examples]):
        own = [next(remaining) for _ in docs]
        if scores := score_docs(component, docs):
            batches.append(scores)
            for example, prediction in zip(own, decoded(scores), strict=True):
                verdicts += _verdicts(component, example, prediction)
    is_judged = ~np.isnan(correct := np.array(verdicts, dtype=float))
    if not len(correct := correct[is_judged]):
        raise InputError(
            "The pipeline finds no entities in the annotated text, so there is nothing to "
            "calibrate on. Train it for longer, or give more text."
        )

    def probabilities(temperature: float) -> np.ndarray:
        found = (one for scores in batches for one in decoded(scores, temperature=temperature))
        return np.array([span[3] for one in found for span in (*one.entities, *one.inner)])[
            is_judged
        ]

    old, component.temperature = component.temperature, fit_temperature(probabilities, correct)
    before, after = (
        calibration_error(probabilities(t), correct) for t in (old, component.temperature)
    )
    return (
        f"Temperature {old:g} -> {component.temperature:g}. Expected calibration error over these "
        f"{len(correct):,} entities: {before:.3f} -> {after:.3f}"
    )


def _verdicts(
    component: CRFAEEntityRecognizer, example: Example, prediction: Prediction
) -> list[float | None]:
    """For a label that nobody annotated, an earlier model's calibrated probability stands in."""
    gold, found = example.reference, (*prediction.entities, *prediction.inner)
    spans = [(start, end, component.labels[label]) for start, end, label, _ in found]
    verdicts = judge(example, spans, nested=component.nested)
    if (group := gold.spans.get(SOFT_SPANS_KEY)) is None:
        return list(verdicts)
    triples = ((span.start, span.end, span.label_) for span in group)
    earlier = dict(zip(triples, group.attrs["scores"], strict=True))
    pairs = zip(spans, verdicts, strict=True)
    return [right if annotates(gold, span[2]) else earlier.get(span, 0.0) for span, right in pairs]

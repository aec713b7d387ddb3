"""Fitting the temperature of a saved pipeline."""

from collections.abc import Collection
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_crfae.corpus.readers import make_example
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.calibration import JudgedEntities
from spacy_crfae.evaluation.labels import LabelMismatch
from spacy_crfae.evaluation.loading import find_component
from spacy_crfae.evaluation.scores import tag_examples
from spacy_crfae.pipeline.component import entities_of


def calibrate_saved(
    nlp: Language,
    folder: Path,
    dev: list[Doc],
    name: str | None = None,
    annotated: Collection[str] = (),
) -> str:
    """Calibrate `nlp`, which was loaded from `folder`, save it there, and describe the change.

    With `annotated`, only the entities that it finds with those labels count.
    """
    component = find_component(nlp, name)
    if unknown := sorted(set(annotated).difference(component.labels)):
        raise InputError(
            f"--annotates names {unknown}, and the pipeline has {sorted(component.labels)}."
        )
    labels = annotated or component.labels
    examples = [make_example(nlp, doc) for doc in dev]
    # What the pipeline finds matters only if it has a label that the data lacks.
    entities_in_dev = (span for doc in dev for span in entities_of(component, doc))
    has_all = {span.label_ for span in entities_in_dev}.issuperset(labels)
    mismatch = LabelMismatch.between(
        nlp, examples if has_all else tag_examples(nlp, examples), labels, nested=component.nested
    )
    if mismatch.is_serious:
        advice = "" if annotated else " If it marks only some, name each with --annotates."
        raise InputError(f"{mismatch}{advice} A temperature that was fitted to it would be wrong.")
    entities = JudgedEntities(component, nlp, examples, labels)
    old, new = component.temperature, entities.best_temperature()
    component.temperature = new
    component.to_disk(folder / component.name)
    errors = f"{entities.error(old):.3f} -> {entities.error(new):.3f}"
    return (
        f"Temperature {old:g} -> {new:g}. Expected calibration error over these "
        f"{len(entities.correct):,} entities: {errors}"
    )

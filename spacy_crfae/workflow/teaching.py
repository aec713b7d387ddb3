"""Teaching a trained pipeline from data that annotates only some labels.

The pipeline first fills in its other labels itself, so that training rehearses them. Where it is
unsure, tokens stay unannotated.
"""

import math
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_crfae.corpus.readers import make_example
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import batches_for
from spacy_crfae.model.layer import get_shim
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer
from spacy_crfae.pipeline.decode import Prediction
from spacy_crfae.workflow import presets

# Between these two probabilities a span is neither an entity nor outside one.
_DOUBTFUL, _SURE = 0.2, 0.8
# The taught labels' own parameters learn fast. Moving the shared ones is what makes a model forget.
_LEARN_RATE, _TAUGHT_RATE_SCALE = 0.0001, 60
_SHARE_OF_STEPS = 0.25


def check_labels(docs: list[Doc], annotated: list[str], *, known: tuple[str, ...]) -> None:
    found = {span.label_ for doc in docs for span in doc.ents}
    if absent := sorted(set(annotated) - found):
        raise InputError(f"--annotates names {absent}, but the data has only {sorted(found)}.")
    if unnamed := sorted(found.difference(annotated, known)):
        raise InputError(f"The data also has the new labels {unnamed}. Add them with --annotates.")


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
        # The gold entities must constrain the rest, whatever the component does with presets.
        overwrite, component.overwrite = component.overwrite, False
        distribution = component._distribution(batch)
        component.overwrite = overwrite
        if distribution:
            predictions = distribution.predictions(
                temperature=component.temperature, threshold=_SURE, candidate_floor=_DOUBTFUL
            )
        for gold, prediction in zip(batch_golds, predictions, strict=True):
            filled.append(_merge(gold, prediction, component.labels, annotated))
    return filled


def _merge(gold: Doc, prediction: Prediction, labels: tuple[str, ...], annotated: list[str]) -> Doc:
    doc = gold.copy()
    sure, doubtful = (
        [Span(doc, a, b, labels[i]) for a, b, i, _ in found if labels[i] not in annotated]
        for found in prediction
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


def prepare_training(
    component: CRFAEEntityRecognizer,
    nlp: Language,
    train: list[Doc],
    annotated: list[str],
    paths: dict[str, Path],
    *,
    seed: int,
    steps: int | None,
) -> str:
    """Add the new labels, and set the pipeline's config to go on training the component alone."""
    for label in sorted({span.label_ for doc in train for span in doc.ents}):
        component.add_label(label)
    taught = map(component.labels.index, annotated)
    get_shim(component.model).label_rate_scales = dict.fromkeys(taught, _TAUGHT_RATE_SCALE)
    recipe, _ = presets.load_preset("baseline")
    size = presets.measure(train)
    presets.fit_to_corpus(recipe, size)
    steps = steps or math.ceil(_SHARE_OF_STEPS * recipe["training"]["max_steps"])
    recipe["training"]["optimizer"]["learn_rate"]["initial_rate"] = _LEARN_RATE
    plan = presets.fit_to_corpus(recipe, size, steps=steps)
    others = [name for name in nlp.pipe_names if name != component.name]
    config = nlp.config
    config["paths"].update({split: str(path) for split, path in paths.items()})
    config["corpora"] = recipe["corpora"]
    config["training"].update(
        recipe["training"],
        train_corpus="corpora.train",
        dev_corpus="corpora.dev",
        seed=seed,
        max_epochs=0,
        accumulate_gradient=1,
        before_update=None,
        frozen_components=others,
        annotating_components=[
            name
            for name in others
            if component.name in getattr(nlp.get_pipe(name), "listening_components", ())
        ],
        score_weights={**dict.fromkeys(config["training"]["score_weights"]), "ents_f": 1.0},
    )
    nlp.config = config
    return plan

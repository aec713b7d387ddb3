"""Teaching a trained pipeline from data that annotates only some labels."""

import math
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Config

from spacy_crfae.corpus.readers import make_example
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.scores import score_pipeline, score_table
from spacy_crfae.model.layer import get_shim
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer
from spacy_crfae.workflow import presets
from spacy_crfae.workflow.job import Trained, TrainingJob
from spacy_crfae.workflow.rehearsal import fill_in_other_labels

# The taught labels' own parameters learn fast. Moving the shared ones is what makes a model forget.
_LEARN_RATE, _TAUGHT_RATE_SCALE = 0.0001, 60
_SHARE_OF_STEPS = 0.25
_FEWEST_STEPS = 150  # with fewer, a well-trained pipeline goes on tagging the new names O


def check_labels(docs: list[Doc], annotated: list[str], *, known: tuple[str, ...]) -> None:
    found = {span.label_ for doc in docs for span in doc.ents}
    if absent := sorted(set(annotated) - found):
        raise InputError(f"--annotates names {absent}, but the data has only {sorted(found)}.")
    if unnamed := sorted(found.difference(annotated, known)):
        raise InputError(f"The data also has the new labels {unnamed}. Add them with --annotates.")


def teach(
    component: CRFAEEntityRecognizer,
    nlp: Language,
    splits: tuple[list[Doc], list[Doc]],
    annotated: list[str],
    *,
    seed: int,
    steps: int | None,
    **job_settings: Any,
) -> None:
    """Train the component on train and dev Docs that mark only some labels, and score it on dev."""
    train, dev = (fill_in_other_labels(component, nlp, docs, annotated) for docs in splits)
    for label in sorted({span.label_ for doc in train for span in doc.ents}):
        component.add_label(label)
    taught = map(component.labels.index, annotated)
    get_shim(component.model).label_rate_scales = dict.fromkeys(taught, _TAUGHT_RATE_SCALE)

    def print_scores(trained: Trained) -> None:
        """Nothing is calibrated, because the other labels of dev are the pipeline's own guesses."""
        best, docs = trained.load()
        scores = score_pipeline(best, [make_example(best, doc) for doc in docs])
        table = score_table({**scores, "ents_calibration_error": None})
        print(f"\nScores on dev. Labels other than {', '.join(annotated)} are compared with what")
        print(f"the pipeline found before.\n{table}\n")

    job = TrainingJob(
        config=_config(component, nlp, train, seed=seed, steps=steps),
        docs=(train, dev),
        base=nlp,
        base_changes=f"{component.name} is taught {sorted(annotated)}",
        **job_settings,
    )
    job.run(conclude=print_scores)


def _config(
    component: CRFAEEntityRecognizer,
    nlp: Language,
    train: list[Doc],
    *,
    seed: int,
    steps: int | None,
) -> Config:
    """Change the pipeline's config, to go on training the component alone."""
    recipe, _ = presets.load_preset("baseline")
    size = presets.measure(train)
    presets.fit_to_corpus(recipe, size)
    steps = steps or max(
        math.ceil(_SHARE_OF_STEPS * recipe["training"]["max_steps"]), _FEWEST_STEPS
    )
    recipe["training"]["optimizer"]["learn_rate"]["initial_rate"] = _LEARN_RATE
    print(presets.fit_to_corpus(recipe, size, steps=steps))
    others = [name for name in nlp.pipe_names if name != component.name]
    config = nlp.config.copy()
    config["paths"]["raw_text"] = None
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
    return config

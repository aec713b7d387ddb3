"""Going on from the best checkpoint with the dev data too, once it has done its work."""

import math
from collections.abc import Sequence

from spacy.tokens import Doc

from spacy_crfae.evaluation.loading import find_component, load_pipeline
from spacy_crfae.pipeline.component import entities_of
from spacy_crfae.workflow.job import Trained, TrainingJob
from spacy_crfae.workflow.output import LAST_MODEL, MODEL

_SHARE_OF_STEPS, _SHARE_OF_RATE = 0.4, 0.5
_WARM_UP_SHARE = 0.1


def refit(trained: Trained, train: list[Doc], raw_docs: Sequence[Doc], *, gpu_id: int) -> None:
    """Replace the best pipeline's weights. It keeps its temperature, and its scores on dev."""
    nlp, dev = trained.load()
    component, config = find_component(nlp), nlp.config.copy()
    for label in sorted({span.label_ for doc in dev for span in entities_of(component, doc)}):
        component.add_label(label)
    steps = math.ceil(_SHARE_OF_STEPS * max(trained.progress.step, 1))
    config["training"].update(max_steps=steps, eval_frequency=steps, patience=0)
    component.self_training_from = 0
    optimizer = config["training"]["optimizer"]
    if isinstance(schedule := optimizer["learn_rate"], dict):
        schedule["initial_rate"] *= _SHARE_OF_RATE
        schedule["warmup_steps"] = math.ceil(_WARM_UP_SHARE * steps)
    else:
        optimizer["learn_rate"] *= _SHARE_OF_RATE
    print(f"Training for {steps:,} more steps, on dev too. The scores below are of seen data.")
    folder = trained.folder / "refit"
    TrainingJob(
        config,
        folder,
        docs=(train + dev, dev),
        raw_docs=raw_docs,
        base=nlp,
        gpu_id=gpu_id,
        overwrite=True,
        keep_last=True,
        is_dev_seen=True,
    ).run(conclude=lambda _: None)
    refitted = find_component(load_pipeline(str(folder / LAST_MODEL)))
    refitted.to_disk(trained.folder / MODEL / component.name)

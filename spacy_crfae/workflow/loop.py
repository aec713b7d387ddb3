"""spaCy's training loop, with its state saved at each evaluation and restored after a stop.

To resume, the loop is replayed up to the checkpoint with empty batches and the recorded scores.
That takes a moment, and brings back what the loop keeps to itself: the step, the epoch, the order
of the examples.
"""

import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import Example, loop
from spacy.util import registry, resolve_dot_names
from thinc.api import fix_random_seed, set_gpu_allocator
from tqdm import tqdm

from spacy_crfae.atomic import atomic_output
from spacy_crfae.messages import say
from spacy_crfae.pipeline.credits import write_notices
from spacy_crfae.training.checkpoint import Checkpoint, Progress
from spacy_crfae.workflow.finishing import Finish
from spacy_crfae.workflow.output import LAST_MODEL, MODEL

CHECKPOINT = "checkpoint"


@dataclass(kw_only=True)
class TrainingLoop:
    """This leaves the best pipeline and the checkpoint in `folder`, and resumes from there."""

    folder: Path
    takes_last: bool  # for the best, because dev cannot choose
    progress: Progress = field(default_factory=Progress)
    _started: float = field(default_factory=time.process_time)

    @property
    def best(self) -> tuple[float, int]:
        """The chosen score and its step. Step 0 is a base as it was, which has learnt nothing."""
        points = list(zip(self.progress.scores, self.progress.steps, strict=True))
        return points[-1] if self.takes_last else max(points[1:] or points)

    def run(self, nlp: Language, finish: Finish, *, on_gpu: bool, keep_last: bool) -> None:
        config = nlp.config.interpolate()
        if config["training"]["seed"] is not None:
            fix_random_seed(config["training"]["seed"])
        if on_gpu and config["training"]["gpu_allocator"]:
            set_gpu_allocator(config["training"]["gpu_allocator"])
        settings = registry.resolve(config["training"], schema=ConfigSchemaTraining)
        optimizer, frozen = settings["optimizer"], settings["frozen_components"]
        train, dev = resolve_dot_names(config, [settings["train_corpus"], settings["dev_corpus"]])
        examples = list(dev(nlp))  # which spaCy would read again for each evaluation
        finish.dev = examples if finish.dev is None else finish.dev
        own = settings["before_to_disk"]
        before = loop.create_before_to_disk_callback(None if isinstance(own, Finish) else own)

        def save_pipeline(name: str) -> None:
            with nlp.use_params(optimizer.averages), atomic_output(self.folder / name) as draft:
                finish(before(nlp)).to_disk(draft)
                write_notices(nlp.meta, draft)

        steps = self._steps(nlp, train, examples, settings)
        with nlp.select_pipes(disable=frozen):
            log_step, finish_logging = settings["logger"](nlp, sys.stdout, sys.stderr)
        started = self._started - max(self.progress.cpu_seconds, default=0)
        try:
            while self._has_patience(settings["patience"]) and (step := next(steps, None)):
                _, info, is_best = step
                if is_best is None:  # there was no evaluation
                    log_step(None)
                    continue
                _update_meta(nlp, settings, info)
                self.progress.steps.append(info["step"])
                self.progress.scores.append(float(info["score"]))
                self.progress.cpu_seconds.append(time.process_time() - started)
                if self.best[1] == info["step"]:
                    save_pipeline(MODEL)
                Checkpoint.take(nlp, optimizer, self.progress).write(self.folder / CHECKPOINT)
                log_step(info)
                if not sys.stderr.isatty():  # where no bar is drawn
                    _say_time_left(self.progress, settings["max_steps"])
        finally:
            finish_logging()
        if keep_last:
            save_pipeline(LAST_MODEL)

    def _has_patience(self, patience: int) -> bool:
        return not (
            patience and self.progress.steps and self.progress.step - self.best[1] >= patience
        )

    def _steps(
        self, nlp: Language, train: Any, dev: list[Example], settings: dict[str, Any]
    ) -> Any:
        """Return spaCy's iterator of steps, advanced to the checkpoint if there is one."""
        checkpoint = None
        if (self.folder / CHECKPOINT).exists() and (self.folder / MODEL).exists():
            checkpoint = Checkpoint.read(self.folder / CHECKPOINT)
            self.progress = checkpoint.progress
            say(f"Resuming from step {self.progress.step:,}.")
        optimizer, last_done = settings["optimizer"], self.progress.step
        batches = loop.create_train_batches(nlp, train, settings["batcher"], settings["max_epochs"])
        evaluate = loop.create_evaluation_callback(nlp, lambda _: dev, settings["score_weights"])
        recorded: list[Any] = [(score, {}) for score in reversed(self.progress.scores)]
        passed_on = ("dropout", "accumulate_gradient", "max_steps", "eval_frequency")
        steps = loop.train_while_improving(
            nlp,
            optimizer,
            ((epoch, batch if i > last_done else []) for i, (epoch, batch) in enumerate(batches)),
            lambda: recorded.pop() if recorded else evaluate(),
            patience=0,  # spaCy would count it from step 0 too
            exclude=settings["frozen_components"],
            annotating_components=settings["annotating_components"],
            before_update=settings["before_update"],
            **{name: settings[name] for name in passed_on},
        )
        if checkpoint:
            # The checkpoint has the schedules' position, so the replay must not move them.
            schedules, optimizer.schedules = optimizer.schedules, {}
            for _ in range(last_done + 1):
                next(steps)
            optimizer.schedules = schedules
            checkpoint.restore(nlp, optimizer)
        return steps


def _update_meta(nlp: Language, settings: dict[str, Any], info: dict[str, Any]) -> None:
    with nlp.select_pipes(disable=settings["frozen_components"]):
        loop.update_meta(settings, nlp, info)
    # The data has no tags, so these would show a frozen tagger as always wrong.
    for name in settings["frozen_components"]:
        for key in nlp.get_pipe_meta(name).default_score_weights or ():
            if not nlp.meta["performance"].get(key):
                nlp.meta["performance"].pop(key, None)


def _say_time_left(progress: Progress, max_steps: int) -> None:
    if 0 < progress.step < max_steps:
        # The first evaluation comes after the set-up, which says nothing of the pace.
        pace = (progress.cpu_seconds[-1] - progress.cpu_seconds[0]) / progress.step
        left = tqdm.format_interval(pace * (max_steps - progress.step))
        say(f"Step {progress.step:,} of {max_steps:,}, with {left} of CPU time left.")

"""One training: a config and Docs in, a folder out. It resumes, and never loses a model."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

import srsly
from confection import ConfigValidationError
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.util import get_package_version
from thinc.api import Config
from wasabi import msg

from spacy_crfae.corpus.reading import write_docs
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import our_components
from spacy_crfae.hashing import digest_path
from spacy_crfae.messages import say, warn
from spacy_crfae.pipeline.component import trained_on
from spacy_crfae.pipeline.credits import credit
from spacy_crfae.workflow import output as layout
from spacy_crfae.workflow.finishing import Finish
from spacy_crfae.workflow.loop import TrainingLoop

# Fitted trainings are never shorter than this. Fewer steps are asked for only to try the set-up, so
# it is no error if they learn nothing.
_FEWEST_REAL_STEPS = 100
# A small dev set may not show what a base has gained, but to lose this share of its F1 is a fault.
_MOST_LOST = 0.25


@dataclass(frozen=True, kw_only=True)
class TrainingData:
    train: list[Doc]
    dev: list[Doc]
    raw: Sequence[Doc] = ()  # unannotated
    patterns: Sequence[dict[str, Any]] = ()  # for the file that `paths.patterns` names
    is_dev_split: bool = False  # from the same source as train, so it has the same labels
    # Dev can then neither choose a checkpoint, nor tell whether anything was learnt.
    is_dev_seen: bool = False
    caveat: str | None = None  # why the dev score may be too high
    teacher: Path | None = None  # a pipeline of the user's choice that made some of the labels


@dataclass(frozen=True)
class TrainingJob:
    config: Config
    data: TrainingData
    output: Path
    _: KW_ONLY
    # This is `paths.base`, loaded, to go on training in place of a new pipeline from the config.
    start: Language | None = None
    gpu_id: int = -1
    overwrite: bool = False
    # Like `spacy train`, such a job saves its last model too, and keeps whatever it has learnt.
    # Its caller has the config and the data, so those are not copied.
    is_bare: bool = False

    def run(self, conclude: Callable[[TrainingLoop], None] = lambda _: None) -> TrainingLoop:
        """Train, or go on from where this very job was stopped, and fill the output folder.

        `conclude` may add to the loop's folder. It runs while a stop would still lose no training.
        """
        results = layout.BARE_RESULTS if self.is_bare else layout.RESULTS
        layout.check_output(self.output, results, overwrite=self.overwrite)
        with layout.workspace(self.output) as scratch:
            config = self._save_data(scratch)
            loop = TrainingLoop(
                folder=scratch.with_name(self._hash(config)), takes_last=self.data.is_dev_seen
            )
            job = loop.folder.name
            layout.check_output(self.output, results, overwrite=self.overwrite, job=job)
            for other in sorted(scratch.parent.glob(f"[!.]*/{layout.MODEL}")):
                if other.parent != loop.folder:
                    warn(f"{other} is from an unfinished training with other data or settings.")
            try:
                self._train(loop, config)
                warning = self._check_learning(loop)
                conclude(loop)
                layout.publish(results, loop.folder, scratch, self.output)
            except FloatingPointError as error:
                raise InputError(f"{error} Checkpoints so far are in {loop.folder}.") from None
            except (KeyboardInterrupt, SystemExit):
                if (best := loop.folder / layout.MODEL).exists():
                    if layout.is_free_for(self.output, job=job):
                        layout.publish(results, loop.folder, scratch, self.output)
                        best = self.output / layout.MODEL
                    warn(f"Stopped. The best model so far is {best}. Run the same again to go on.")
                raise
            loop.folder.rename(scratch / "finished")  # one step, so that a kill leaves all or none
        if warning:  # which comes last, so that it does not scroll away
            warn(warning)
        return loop

    def name(self) -> str:
        """Return the hash by which this job is known."""
        with tempfile.TemporaryDirectory() as scratch:
            return self._hash(self._save_data(Path(scratch)))

    def _save_data(self, scratch: Path) -> Config:
        """Return the config to train by. The one that is saved names where the data will end up."""
        config, saved_config, data = self.config.copy(), self.config.copy(), self.data
        for key, name, content, write in [
            ("train", layout.TRAIN, data.train, write_docs),
            ("dev", layout.DEV, data.dev, write_docs),
            ("raw_text", layout.RAW_TEXT, data.raw, write_docs),
            ("patterns", layout.PATTERNS, data.patterns, _write_lines),
        ]:
            if content:
                write(content, scratch / name)  # type: ignore[operator]
                config["paths"][key] = str(scratch / name)
                saved_config["paths"][key] = str((self.output / name).resolve())
        if self.start is None:  # `spacy train` would not go on from it
            saved_config.to_disk(scratch / layout.CONFIG, interpolate=False)
        return config

    def _hash(self, config: Config) -> str:
        """Hash all that shapes the result. Files count by their contents, so they may be moved."""
        contents = {name: identify(str(path)) for name, path in config["paths"].items() if path}
        described = json.dumps({**config, "paths": contents}, sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()[:12]

    def _train(self, loop: TrainingLoop, config: Config) -> None:
        if (nlp := self.start) is None:
            msg.divider("Initializing pipeline")
            try:
                nlp = init_nlp(config, use_gpu=self.gpu_id)
            except ConfigValidationError as error:
                raise InputError(f"The config cannot be used.\n{error.text.strip()}") from None
            for name, component in config["components"].items():
                if "source" in component and component["source"] != config["paths"].get("base"):
                    credit(nlp, component["source"], role=name)
        else:
            nlp.config = config
        if self.data.teacher:
            credit(nlp, self.data.teacher, role="teacher")
        for name, component in our_components(nlp).items():
            if name not in nlp.config["training"]["frozen_components"]:
                trained_on(component).add(self.data.train)  # also what a resumed job has passed
        msg.divider("Training pipeline")
        # The base's temperature is better than one that is fitted to what it has trained on.
        calibrates = not (self.data.is_dev_seen and config["paths"].get("base"))
        finish = Finish(dev=None if calibrates else [], checks_labels=not self.data.is_dev_split)
        loop.run(nlp, finish, on_gpu=self.gpu_id >= 0, keep_last=self.is_bare)

    def _check_learning(self, loop: TrainingLoop) -> str | None:
        """Return a warning or raise an error, if the dev score never rose."""
        first, best = loop.progress.scores[0], loop.best[0]
        if self.data.is_dev_seen or best > first:
            return None
        if self.config["paths"].get("base") and best > (1 - _MOST_LOST) * first:
            say(
                f"The dev score did not rise above the base's {100 * first:.2f}. The model has "
                "learnt your data, but dev may be too small to show a gain."
            )
            return None
        problem = (
            f"Training learnt nothing: in {loop.progress.step:,} steps the dev score never rose "
            f"above its {100 * first:.2f} at step 0. Train for more steps, and see that dev "
            "has the same labels and kind of text as the training data."
        )
        if not self.is_bare and loop.progress.step >= _FEWEST_REAL_STEPS:
            shutil.rmtree(loop.folder)
            raise InputError(problem)
        return problem


def _write_lines(records: Sequence[dict[str, Any]], path: Path) -> None:
    srsly.write_jsonl(path, records)


def identify(source: str) -> str:
    """Return a file's or a folder's digest, or an installed package's name and version."""
    path = Path(source)
    return digest_path(path) if path.exists() else f"{source} {get_package_version(source)}"

"""The one training job, behind `train`, `distill`, `teach`, `experiment` and the project.

config = PresetOptions("fast", vectors="table.npz").config_for(train)
TrainingJob(config, Path("my_model"), docs=(train, dev)).run()
"""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

import srsly
import typer
from confection import ConfigValidationError
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.util import get_package_version
from thinc.api import Config
from wasabi import msg

from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.reading import read_docs, write_docs
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import load_pipeline, use_gpu
from spacy_crfae.evaluation.scores import score_pipeline, score_table, write_scores
from spacy_crfae.hashing import digest_path
from spacy_crfae.training.checkpoint import Progress
from spacy_crfae.workflow import output as layout
from spacy_crfae.workflow.calibrating import calibrate_saved
from spacy_crfae.workflow.loop import TrainingLoop
from spacy_crfae.workflow.presets import completed

# Fitted trainings are never shorter than this. Fewer steps are asked for only to try the set-up, so
# it is no error if they learn nothing.
_FEWEST_REAL_STEPS = 100
_GOOD_START = 0.5


@dataclass(frozen=True, kw_only=True)
class Trained:
    """This training has ended, but its results are not yet in the output folder."""

    # This holds model-best, and model-last if the job keeps it.
    folder: Path
    dev_path: Path
    progress: Progress

    def load(self) -> tuple[Language, list[Doc]]:
        """Return the best pipeline and the dev Docs."""
        nlp = load_pipeline(str(self.folder / layout.MODEL))
        return nlp, list(read_docs(self.dev_path, nlp))


def calibrate_and_score(trained: Trained) -> dict[str, Any]:
    nlp, dev = trained.load()
    try:
        typer.echo(calibrate_saved(nlp, trained.folder / layout.MODEL, dev))
    except InputError as error:
        _warn(f"The confidences are not calibrated. {error}")
    scores = score_pipeline(nlp, [make_example(nlp, doc) for doc in dev])
    write_scores(scores, trained.folder / layout.METRICS)
    typer.echo(f"\nScores on dev, which also chose the checkpoint:\n{score_table(scores)}\n")
    return scores


@dataclass(frozen=True)
class TrainingJob:
    config: Config
    output: Path
    _: KW_ONLY
    # These are the train and dev Docs, which are saved beside the model with the config. Without
    # them the job does as `spacy train` does: it reads the config's paths, and saves only models.
    docs: tuple[list[Doc], list[Doc]] | None = None
    # These unannotated Docs are mixed into training, and saved with the others.
    raw_docs: Sequence[Doc] = ()
    # These `entity_ruler` patterns are saved too, as the file that `paths.patterns` names.
    patterns: Sequence[dict[str, Any]] = ()
    # This is a loaded pipeline to go on training, in place of a new one from the config.
    base: Language | None = None
    # This describes any change that was made to `base` after loading, to tell such jobs apart.
    base_changes: str = ""
    gpu_id: int = -1
    overwrite: bool = False
    keep_last: bool = False
    # If this is false, a training that learns nothing gets a warning and not an error.
    must_learn: bool = True
    # If dev is part of the training data, its score cannot tell whether anything was learnt.
    is_dev_seen: bool = False

    def run(self, conclude: Callable[[Trained], Any] = calibrate_and_score) -> Any:
        """Train, or go on from where this very job was stopped, and fill the output folder.

        `conclude` gives the result. It is called while a stop would still lose no training.
        """
        use_gpu(self.gpu_id)
        layout.check_output(self.output, overwrite=self.overwrite)
        with layout.workspace(self.output) as scratch:
            config, saved_config = self._save_data(scratch)
            loop = TrainingLoop(folder=scratch.with_name(self._hash(config)))
            layout.check_output(self.output, overwrite=self.overwrite, job=loop.folder.name)
            for other in sorted(scratch.parent.glob(f"[!.]*/{layout.MODEL}")):
                if other.parent != loop.folder:
                    _warn(f"{other} is from an unfinished training with other data or settings.")
            try:
                self._train(loop, config, saved_config)
                warning = self._check_learning(loop)
                dev = Path(config["paths"]["dev"])
                result = conclude(Trained(folder=loop.folder, dev_path=dev, progress=loop.progress))
                self._publish(loop.folder, scratch)
            except FloatingPointError as error:
                raise InputError(f"{error} Checkpoints so far are in {loop.folder}.") from None
            except (KeyboardInterrupt, SystemExit):
                self._keep_best_so_far(loop, scratch)
                raise
            loop.folder.rename(scratch / "finished")  # one step, so that a kill leaves all or none
        if warning:  # which comes last, so that it does not scroll away
            _warn(warning)
        return result

    def name(self) -> str:
        """Return the hash by which this job is known."""
        with tempfile.TemporaryDirectory() as scratch:
            return self._hash(self._save_data(Path(scratch))[0])

    def _save_data(self, scratch: Path) -> tuple[Config, Config]:
        """Return the config to train by, and the one that names where the data will end up."""
        config, saved_config = self.config.copy(), self.config.copy()
        if self.docs:
            names = {"train": layout.TRAIN, "dev": layout.DEV}
            write_docs(self.docs[0], scratch / layout.TRAIN)
            write_docs(self.docs[1], scratch / layout.DEV)
            if self.raw_docs:
                names["raw_text"] = layout.RAW_TEXT
                write_docs(self.raw_docs, scratch / layout.RAW_TEXT)
            if self.patterns:
                names["patterns"] = layout.PATTERNS
                srsly.write_jsonl(scratch / layout.PATTERNS, self.patterns)
            for key, name in names.items():
                config["paths"][key] = str(scratch / name)
                saved_config["paths"][key] = str((self.output / name).resolve())
            if self.base is None:  # `spacy train` would not start from the base
                completed(saved_config).to_disk(scratch / layout.CONFIG, interpolate=False)
        return config, saved_config

    def _hash(self, config: Config) -> str:
        """Hash all that shapes the result. Files count by their contents, so they may be moved."""
        paths = dict(config["paths"])
        if self.base is not None:  # which has its vectors within it
            paths.update(base=self.base.path, vectors=None)
        contents = {name: _identify(str(path)) for name, path in paths.items() if path}
        described = json.dumps([{**config, "paths": contents}, self.base_changes], sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()[:12]

    def _train(self, loop: TrainingLoop, config: Config, saved_config: Config) -> None:
        try:
            if (nlp := self.base) is None:
                msg.divider("Initializing pipeline")
                nlp = init_nlp(config, use_gpu=self.gpu_id)
                config = nlp.config  # which now has the defaults too
        except ConfigValidationError as error:
            raise InputError(f"The config cannot be used.\n{error.text.strip()}") from None
        nlp.config = config.copy()
        nlp.config["paths"].update(saved_config["paths"])
        msg.divider("Training pipeline")
        loop.run(nlp, config, on_gpu=self.gpu_id >= 0, keep_last=self.keep_last)

    def _check_learning(self, loop: TrainingLoop) -> str | None:
        """Return a warning or raise an error, if the dev score never rose."""
        best_score, best_step = loop.progress.best
        if self.is_dev_seen or (best_step > 0 and best_score > 0):
            return None
        problem = (
            f"Training learnt nothing: in {loop.progress.step:,} steps the dev score never rose "
            f"above its {100 * best_score:.2f} at step 0. Train for more steps, and see that dev "
            "has the same labels and kind of text as the training data."
        )
        # A base may be so good already that nothing is left to learn, and then it is kept.
        has_good_start = best_score > _GOOD_START and self.config["paths"].get("base")
        if self.must_learn and not has_good_start and loop.progress.step >= _FEWEST_REAL_STEPS:
            shutil.rmtree(loop.folder)
            raise InputError(problem)
        return problem

    def _publish(self, folder: Path, scratch: Path) -> None:
        names: tuple[str, ...] = layout.RESULTS if self.docs else (layout.MODEL,)
        names += (layout.LAST_MODEL,) * (folder / layout.LAST_MODEL).exists()
        layout.publish(names, folder, scratch, self.output)

    def _keep_best_so_far(self, loop: TrainingLoop, scratch: Path) -> None:
        best = loop.folder / layout.MODEL
        if not best.exists():
            return
        if layout.is_free_for(self.output, job=loop.folder.name):
            self._publish(loop.folder, scratch)
            best = self.output / layout.MODEL
        message = f"The best model so far is {best}. Run the same command again to go on."
        typer.echo(f"\nTraining was stopped. {message}", err=True)


def _identify(source: str) -> str:
    """Return a file's or a folder's digest, or an installed package's name and version."""
    path = Path(source)
    return digest_path(path) if path.exists() else f"{source} {get_package_version(source)}"


def _warn(problem: str) -> None:
    typer.echo(f"Warning: {problem}", err=True)

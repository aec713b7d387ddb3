"""All that `spacy crfae train` does around the training job."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from spacy.tokens import Doc
from wasabi import msg

from spacy_crfae.corpus.readers import make_example
from spacy_crfae.evaluation.loading import load_pipeline
from spacy_crfae.evaluation.nested_scores import NESTED_SCORES
from spacy_crfae.evaluation.scores import tag_examples, write_scores
from spacy_crfae.workflow import advice
from spacy_crfae.workflow.distilling import add_labelled_text
from spacy_crfae.workflow.job import Trained, TrainingJob, calibrate_and_score
from spacy_crfae.workflow.output import METRICS, MODEL, TEACHER
from spacy_crfae.workflow.patterns import Pattern, add_patterns_feature
from spacy_crfae.workflow.presets import PresetOptions
from spacy_crfae.workflow.refitting import refit

# In the teacher's folder, this file has the hash of the job that trained it.
_TEACHER_JOB = "job"


@dataclass(frozen=True, kw_only=True)
class TrainingPlan:
    choices: PresetOptions
    output: Path
    train: list[Doc]
    dev: list[Doc]
    raw_docs: list[Doc] = field(default_factory=list)
    patterns: list[Pattern] = field(default_factory=list)
    # If this is false, the patterns made the labels of `train`.
    has_gold: bool = True
    # With these choices a teacher is trained first, and labels the raw text.
    teacher: PresetOptions | None = None
    refits: bool = False
    draws_curve: bool = False
    gpu_id: int = -1
    overwrite: bool = False

    def run(self) -> None:
        job = self._job(self.with_labelled_text() if self.teacher else self.train, self.output)
        print(*job.run(conclude=lambda trained: self._conclude(trained, job)), sep="\n")

    def _job(self, train: list[Doc], output: Path) -> TrainingJob:
        raw_docs = [] if self.teacher else self.raw_docs
        config = self.choices.config_for(train, raw_docs)
        if self.patterns:
            add_patterns_feature(config, has_gold=self.has_gold)
        return TrainingJob(
            config,
            output,
            docs=(train, self.dev),
            raw_docs=raw_docs,
            patterns=self.patterns,
            gpu_id=self.gpu_id,
            overwrite=self.overwrite,
        )

    def with_labelled_text(self) -> list[Doc]:
        """Train the teacher, unless that is done, and add the raw text with its labels."""
        assert self.teacher
        msg.divider("The teacher")
        folder, docs = self.output / TEACHER, (self.train, self.dev)
        config = self.teacher.config_for(self.train)
        job = TrainingJob(config, folder, docs=docs, gpu_id=self.gpu_id, overwrite=True)
        note, name = folder / _TEACHER_JOB, job.name()
        if not (note.exists() and note.read_text() == name and (folder / MODEL).exists()):
            note.unlink(missing_ok=True)
            job.run()
            note.write_text(name)
        teacher, texts = load_pipeline(str(folder / MODEL)), [doc.text for doc in self.raw_docs]
        mixed = add_labelled_text(self.train, teacher, [texts], folder / "labelled")
        msg.divider("The student")
        return mixed

    def _conclude(self, trained: Trained, job: TrainingJob) -> list[str]:
        """Return the advice, which is printed last so that it does not scroll away."""
        scores = calibrate_and_score(trained)
        nlp, dev = trained.load()
        tagged, nested = (
            tag_examples(nlp, [make_example(nlp, doc) for doc in dev]),
            self.choices.nested,
        )
        f = advice.f_interval(tagged, nested=nested)
        scores[f"{NESTED_SCORES if nested else 'ents'}_f_interval"] = [f.low, f.high]
        lines = [
            advice.describe_interval(f),
            advice.describe_rare_labels(self.train, self.dev, nested=nested),
        ]
        if self.draws_curve:
            scores["learning_curve"] = curve = self._learning_curve(trained, f.value)
            lines.append(advice.describe_curve(curve))
        write_scores(scores, trained.folder / METRICS)
        if self.refits and job.docs:
            refit(trained, job.docs[0], job.raw_docs, gpu_id=self.gpu_id)
            lines.append("The saved model was then trained on dev too, so do not score it on dev.")
        return lines

    def _learning_curve(self, trained: Trained, full_score: float) -> list[tuple[int, float]]:
        def score_part(part: list[Doc], share: float) -> float:
            msg.divider(f"The learning curve: {share:.0%} of the data")
            job = self._job(part, trained.folder / f"curve-{share}")
            job = replace(job, overwrite=True, must_learn=False)
            return job.run(conclude=lambda done: done.progress.best[0])

        return advice.learning_curve(self.train, full_score, score_part)

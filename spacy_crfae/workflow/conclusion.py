"""What follows a training: its scores on dev, advice, and any refitting."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path

from spacy.tokens import Doc
from wasabi import msg

from spacy_crfae.corpus.readers import make_example
from spacy_crfae.evaluation.loading import load_pipeline, nested_key, our_components
from spacy_crfae.evaluation.nested_scores import NESTED_SCORES
from spacy_crfae.evaluation.scores import score_table, score_tagged, tag_examples, write_scores
from spacy_crfae.messages import say, warn
from spacy_crfae.nesting import labels_in
from spacy_crfae.workflow import advice
from spacy_crfae.workflow.job import TrainingData, TrainingJob
from spacy_crfae.workflow.loop import TrainingLoop
from spacy_crfae.workflow.output import METRICS, MODEL
from spacy_crfae.workflow.teaching import Lesson

# These are a refit's shares of the first training's steps and rate, and of its own steps.
_SHARE_OF_STEPS, _SHARE_OF_RATE, _WARM_UP_SHARE = 0.4, 0.5, 0.1


@dataclass
class Conclusion:
    job: TrainingJob
    _: KW_ONLY
    refits: bool = False
    # With this, jobs are made for parts of the data, and give a learning curve.
    job_for: Callable[[TrainingData, Path], TrainingJob] | None = None
    lesson: Lesson | None = None
    _advice: list[str] = field(default_factory=list)

    def run(self) -> None:
        """The advice and the caveat come last, so that they do not scroll away."""
        self.job.run(self._conclude)
        say(*self._advice)
        if self.job.data.caveat:
            warn(self.job.data.caveat)

    def _conclude(self, loop: TrainingLoop) -> None:
        nlp, data = load_pipeline(str(loop.folder / MODEL)), self.job.data
        nested, given = nested_key(nlp) is not None, self.lesson.data if self.lesson else data
        dev = data.dev[: len(given.dev)]  # without what a lesson has added
        tagged = tag_examples(nlp, [make_example(nlp, doc) for doc in dev])
        scores = score_tagged(tagged, nested=nested)
        scores |= {"is_fair": data.caveat is None, "evaluations": vars(loop.progress)}
        for name, component in our_components(nlp).items():
            say(f"The temperature of {name}'s confidences is {component.temperature:g}.")
        say(f"\nScores on dev, which also chose the checkpoint:\n{score_table(scores)}\n")
        if self.lesson:
            scores["kept"] = self.lesson.report_kept(nlp)
        if not self.job.is_bare:
            f = advice.f_interval(tagged, nested=nested)
            scores[f"{NESTED_SCORES if nested else 'ents'}_f_interval"] = [f.low, f.high]
            self._advice += [advice.describe_interval(f)] * (not data.is_dev_seen)
            self._advice.append(advice.describe_rare_labels(given.train, dev, nested=nested))
            if self.job_for:
                curve = advice.learning_curve(data.train, f.value, self._scorer(loop.folder))
                scores["learning_curve"] = curve
                self._advice.append(advice.describe_curve(curve))
        write_scores(scores, loop.folder / METRICS)
        if self.refits and not (data.is_dev_seen and data.is_dev_split):
            self._refit(loop)
            self._advice.append("The saved model was then trained on dev too.")

    def _scorer(self, folder: Path) -> Callable[[list[Doc], float], float]:
        def score_part(part: list[Doc], share: float) -> float:
            assert self.job_for
            msg.divider(f"The learning curve: {share:.0%} of the data")
            job = self.job_for(replace(self.job.data, train=part), folder / f"curve-{share}")
            return replace(job, is_bare=True).run().best[0]

        return score_part

    def _refit(self, loop: TrainingLoop) -> None:
        """Replace the best pipeline's weights. It keeps its temperature, and its scores on dev."""
        best, data = loop.folder / MODEL, self.job.data
        nlp = load_pipeline(str(best))
        frozen = nlp.config["training"]["frozen_components"]
        names = [name for name in our_components(nlp) if name not in frozen]
        for name in names:
            component = our_components(nlp)[name]
            for label in sorted(labels_in(data.dev, nested=component.nested)):
                component.add_label(label)
        config = nlp.config.copy()
        config["paths"]["base"] = str(best)
        steps = math.ceil(_SHARE_OF_STEPS * max(loop.progress.step, 1))
        config["training"].update(max_steps=steps, eval_frequency=steps, patience=0)
        optimizer = config["training"]["optimizer"]
        if isinstance(schedule := optimizer["learn_rate"], dict):
            schedule["initial_rate"] *= _SHARE_OF_RATE
            schedule["warmup_steps"] = math.ceil(_WARM_UP_SHARE * steps)
        else:
            optimizer["learn_rate"] *= _SHARE_OF_RATE
        say(f"Training for {steps:,} more steps, on dev too. The scores below are of seen data.")
        both = replace(data, train=data.train + data.dev, is_dev_seen=True)
        folder = loop.folder / "refit"
        replace(self.job, config=config, data=both, output=folder, start=nlp, overwrite=True).run()
        refitted = our_components(load_pipeline(str(folder / MODEL)))
        for name in names:
            refitted[name].to_disk(best / name)

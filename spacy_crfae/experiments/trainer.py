"""The worker that does an experiment's runs."""

import io
from contextlib import nullcontext, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from spacy.cli._util import import_code

from spacy_crfae.experiments.experiment import Experiment
from spacy_crfae.scale.spread import Placement


@dataclass(kw_only=True)
class Trainer:
    experiment: Experiment
    placement: Placement
    # For other processes to import.
    code: Path | None
    keep_models: bool

    def heading(self, number: int) -> str:
        runs = self.experiment.runs
        run = runs[number]
        return f"Run {number + 1} of {len(runs)}: {run.variant.title}, seed {run.seed}"

    def __call__(self, number: int) -> None:
        job, is_here = self.experiment, self.placement.is_here
        run = job.runs[number]
        if not is_here:
            import_code(self.code)
            self.code = None
        with run.claim(job.output) as is_ours:
            if is_ours and not run.read_record(job.output):
                print(f"{self.heading(number)}, has started", flush=True)
                # Several workers' tables of scores would be interleaved.
                with nullcontext() if is_here else redirect_stdout(io.StringIO()):
                    gpu_id = self.placement.worker_gpu_id
                    run.execute(job.data, job.output, gpu_id=gpu_id, keep_model=self.keep_models)

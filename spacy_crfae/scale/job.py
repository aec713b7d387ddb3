"""A bulk job, from its plan to its summary."""

import time
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from tqdm import tqdm

from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import import_code, nested_key
from spacy_crfae.libraries import require
from spacy_crfae.scale.annotator import Annotator, PartWorker, files_in, load_entity_pipeline
from spacy_crfae.scale.folder import OutputFolder, digest_files
from spacy_crfae.scale.plan import input_files, plan_parts, read_part
from spacy_crfae.scale.records import Slice
from spacy_crfae.scale.stores import Location
from spacy_crfae.scale.workers import Placement, run_tasks


@dataclass(frozen=True, kw_only=True)
class Summary:
    """The counts cover the whole job, and the speed covers this command alone."""

    parts: int
    resumed_parts: int
    records: int
    words: int
    entities: int
    rejects: int
    words_per_second: float
    nested_field: str = "spans"


@dataclass(kw_only=True)
class Job:
    """What `annotate` and `redact` have in common."""

    model: str
    source: Location
    output: OutputFolder
    placement: Placement
    input_format: str | None
    encoding: str
    part_size: int
    code: Path | None
    lang: str | None  # if it is given, the model must be for that language
    _model_folder: Path | None = field(default=None, init=False)

    def load(self) -> Language:
        """This comes first, so that faults show before any worker starts."""
        if self.output.suffix == "parquet":
            require("pyarrow", to="write Parquet")
        self.placement.check()
        if not self.source.exists():
            raise InputError.at(self.source, None, "no such file or folder. Check the path.")
        import_code(self.code)
        nlp = load_entity_pipeline(self.model, self.lang)
        self._model_folder = nlp.path
        return nlp

    def worker_settings(self, parts: list[list[Slice]]) -> dict[str, Any]:
        if not parts:
            raise InputError.at(self.source, None, "there is no text here.")
        return {
            "model": str(Path(self.model).resolve()) if Path(self.model).exists() else self.model,
            "code": self.code and self.code.resolve(),
            "gpu_id": self.placement.worker_gpu_id,
            "parts": parts,
            "encoding": self.encoding,
            "output": self.output,
        }

    def run(
        self, worker: PartWorker, files: dict[str, Location], others: dict[str, Any], *, verb: str
    ) -> Summary:
        """`others` has whatever else shapes the output, and must be the same for it to resume."""
        folder = self._model_folder
        description = {
            "model": digest_files(files_in(folder).items()) if folder else self.model,
            "input": digest_files(files.items()),
            "--code": self.code and digest_files([("", self.code)]),
            "--format": self.output.suffix,
            "--input-format": self.input_format,
            "--encoding": self.encoding,
            "--part-size": self.part_size,
            "command": None if verb == "Annotating" else verb,
            **others,
        }
        with self.output.claim(description):
            worker = worker.packed() if self.placement.is_on_a_cluster else worker
            return _finish(worker, self.placement, verb)


def annotate_files(job: Job) -> Summary:
    lists_nested = nested_key(job.load()) and job.output.suffix != "spacy"
    files = input_files(job.source)
    parts = plan_parts(files, format=job.input_format, size=job.part_size, encoding=job.encoding)
    # People's labels stay where they are, and our guesses never stand in the same field.
    other_field = "nested_ents" if lists_nested and _has_spans(parts, job.encoding) else None
    annotator = Annotator(**job.worker_settings(parts), nested_field=other_field or "spans")
    summary = job.run(
        annotator, files, {"field for nested entities": other_field}, verb="Annotating"
    )
    return replace(summary, nested_field=annotator.nested_field)


def _has_spans(parts: list[list[Slice]], encoding: str) -> bool:
    progress = tqdm(parts, "Looking for spans", unit=" parts", disable=None, leave=False)
    records = (record.fields for part in progress for record in read_part(part, encoding))
    return any(isinstance(fields, dict) and "spans" in fields for fields in records)


def _finish(worker: PartWorker, placement: Placement, verb: str) -> Summary:
    n_parts, output = len(worker.parts), worker.output
    left = [number for number in range(n_parts) if not output.is_finished(number)]
    resumed, started, words, rate = n_parts - len(left), time.monotonic(), 0, 0.0
    # The bar shows in logs too, since a job this long is seldom watched in a terminal.
    with tqdm(desc=verb, total=n_parts, initial=resumed, unit="part") as bar:
        for number in run_tasks(worker, left, placement):
            words += output.read_receipt(number).words
            rate = words / (time.monotonic() - started)
            bar.set_postfix_str(f"{rate:,.0f} words/s", refresh=False)
            bar.update()
    totals: Counter[str] = Counter()
    with_rejects = []
    for number, receipt in enumerate(map(output.read_receipt, range(n_parts))):
        totals.update(records=receipt.records, words=receipt.words, entities=receipt.entities)
        totals.update(rejects=len(receipt.rejects))
        with_rejects += [number] * bool(receipt.rejects)
    output.gather_rejects(with_rejects)
    return Summary(parts=n_parts, resumed_parts=resumed, words_per_second=rate, **totals)  # type: ignore[arg-type]

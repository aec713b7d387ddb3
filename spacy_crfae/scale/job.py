"""A bulk annotation job, from its plan to its summary."""

import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import import_code
from spacy_crfae.scale.annotator import Annotator, load_entity_pipeline
from spacy_crfae.scale.folder import OutputFolder, digest_files
from spacy_crfae.scale.plan import input_files, plan_parts
from spacy_crfae.scale.records import require_parquet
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


@dataclass(frozen=True, kw_only=True)
class Job:
    model: str
    code: Path | None
    source: Location
    input_format: str | None
    encoding: str
    part_size: int
    output: OutputFolder
    # If this is given, the model must be for this language.
    lang: str | None = None

    def run(self, placement: Placement) -> Summary:
        if self.output.suffix == "parquet":
            require_parquet()
        placement.check()
        files = input_files(self.source)
        model_digest = self._check_model()
        parts = plan_parts(
            files, format=self.input_format, size=self.part_size, encoding=self.encoding
        )
        if not parts:
            raise InputError.at(self.source, None, "there is no text here.")
        description = {
            "model": model_digest,
            "input": digest_files(files.items()),
            "--code": self.code and digest_files([("", self.code)]),
            "--format": self.output.suffix,
            "--input-format": self.input_format,
            "--encoding": self.encoding,
            "--part-size": self.part_size,
        }
        annotator = Annotator(
            model=str(Path(self.model).resolve()) if Path(self.model).exists() else self.model,
            code=self.code and self.code.resolve(),
            gpu_id=placement.worker_gpu_id,
            parts=parts,
            encoding=self.encoding,
            output=self.output,
        ).packed(placement.is_on_a_cluster)
        with self.output.claim(description):
            return self._finish(annotator, placement)

    def _check_model(self) -> str:
        """Find the model's faults before any worker starts, and return its digest."""
        import_code(self.code)
        if (folder := load_entity_pipeline(self.model, self.lang).path) is None:
            return self.model
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        return digest_files((path.relative_to(folder).as_posix(), path) for path in files)

    def _finish(self, annotator: Annotator, placement: Placement) -> Summary:
        n_parts, output = len(annotator.parts), self.output
        left = [number for number in range(n_parts) if not output.is_finished(number)]
        started, words, rate = time.monotonic(), 0, 0.0
        # The bar shows in logs too, since a job this long is seldom watched in a terminal.
        with tqdm(
            desc="Annotating", total=n_parts, initial=n_parts - len(left), unit="part"
        ) as bar:
            for number in run_tasks(annotator, left, placement):
                words += output.read_receipt(number).words
                rate = words / (time.monotonic() - started)
                bar.set_postfix_str(f"{rate:,.0f} words/s", refresh=False)
                bar.update()
        totals: Counter[str] = Counter()
        with_rejects = []
        for number, receipt in enumerate(map(output.read_receipt, range(n_parts))):
            totals.update({**vars(receipt), "rejects": len(receipt.rejects)})
            with_rejects += [number] * bool(receipt.rejects)
        output.gather_rejects(with_rejects)
        resumed = n_parts - len(left)
        return Summary(parts=n_parts, resumed_parts=resumed, words_per_second=rate, **totals)

"""A bulk annotation job, from its plan to its summary."""

import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import import_code, nested_key
from spacy_crfae.libraries import require
from spacy_crfae.scale.annotator import Annotator, files_in, load_entity_pipeline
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
    nested_field: str


def run_job(
    model: str,
    source: Location,
    output: OutputFolder,
    placement: Placement,
    *,
    input_format: str | None,
    encoding: str,
    part_size: int,
    code: Path | None,
    lang: str | None,
) -> Summary:
    """If `lang` is given, the model must be for that language."""
    if output.suffix == "parquet":
        require("pyarrow", to="write Parquet")
    placement.check()
    files = input_files(source)
    import_code(code)
    nlp = load_entity_pipeline(model, lang)  # so that its faults show before any worker starts
    folder, lists_nested = nlp.path, nested_key(nlp) and output.suffix != "spacy"
    del nlp
    parts = plan_parts(files, format=input_format, size=part_size, encoding=encoding)
    if not parts:
        raise InputError.at(source, None, "there is no text here.")
    # People's labels stay where they are, and our guesses never stand in the same field.
    other_field = "nested_ents" if lists_nested and _has_spans(parts, encoding) else None
    description = {
        "model": digest_files(files_in(folder).items()) if folder else model,
        "input": digest_files(files.items()),
        "--code": code and digest_files([("", code)]),
        "--format": output.suffix,
        "--input-format": input_format,
        "--encoding": encoding,
        "--part-size": part_size,
        "field for nested entities": other_field,
    }
    annotator = Annotator(
        model=str(Path(model).resolve()) if Path(model).exists() else model,
        code=code and code.resolve(),
        gpu_id=placement.worker_gpu_id,
        parts=parts,
        encoding=encoding,
        output=output,
        nested_field=other_field or "spans",
    )
    with output.claim(description):
        return _finish(annotator.packed() if placement.is_on_a_cluster else annotator, placement)


def _has_spans(parts: list[list[Slice]], encoding: str) -> bool:
    progress = tqdm(parts, "Looking for spans", unit=" parts", disable=None, leave=False)
    records = (record.fields for part in progress for record in read_part(part, encoding))
    return any(isinstance(fields, dict) and "spans" in fields for fields in records)


def _finish(annotator: Annotator, placement: Placement) -> Summary:
    n_parts, output = len(annotator.parts), annotator.output
    left = [number for number in range(n_parts) if not output.is_finished(number)]
    resumed, started, words, rate = n_parts - len(left), time.monotonic(), 0, 0.0
    # The bar shows in logs too, since a job this long is seldom watched in a terminal.
    with tqdm(desc="Annotating", total=n_parts, initial=resumed, unit="part") as bar:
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
    return Summary(
        parts=n_parts,
        resumed_parts=resumed,
        words_per_second=rate,
        nested_field=annotator.nested_field,
        **totals,
    )

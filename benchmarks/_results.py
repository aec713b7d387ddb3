"""The records under results/. Benchmarks append lines, and a later one replaces an earlier."""

import json
import resource
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import spacy
import typer

from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.experiments.record import RunRecord

RESULTS = Path(__file__).parents[1] / "results"
RUN_FILES = ("accuracy", "studies", "experiments")


def _checked_name(name: str) -> str:
    file, *rest = name.split("/")
    if file not in RUN_FILES or len(rest) != 2 or not all(rest):
        raise typer.BadParameter(f"give FILE/GROUP/VARIANT, with a FILE of {', '.join(RUN_FILES)}.")
    return name


# The name is checked at once, since the record is written only after a long training.
RecordName = Annotated[
    str,
    typer.Option(callback=_checked_name, help="Such as accuracy/fashion/train."),
]


def save_run(name: str, record: RunRecord) -> None:
    """`name` is FILE/GROUP/VARIANT."""
    file, group, _ = name.split("/")
    _append(file, {"group": group, **record.to_dict()})


def read_runs(file: str) -> dict[str, list[RunRecord]]:
    """Return each group's runs, with the latest record of each variant and seed."""
    latest = {(line.pop("group"), line["variant"], line["seed"]): line for line in _lines(file)}
    groups = defaultdict(list)
    for (group, _, _), line in latest.items():
        groups[group].append(RunRecord.from_dict(line))
    return dict(groups)


def record_run(
    folder: Path, corpus: str, variant: str, *, seed: int, started: float, **details: Any
) -> None:
    """Score `folder`/model-best on the corpus's test set, and note the cost since `started`."""
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    bytes_a_unit = 1 if sys.platform == "darwin" else 1024
    details["corpus"] = corpus
    details["minutes"] = round((time.monotonic() - started) / 60, 2)
    details["peak_gb"] = round(max(usage.ru_maxrss for usage in usages) * bytes_a_unit / 1e9, 2)
    seconds = round(sum(usage.ru_utime + usage.ru_stime for usage in usages))
    nlp = spacy.load(folder / "model-best")
    test = list(read_docs(Path("corpus", corpus, "test.spacy"), nlp))
    record = RunRecord.measure(
        nlp, test, variant=variant, seed=seed, cpu_seconds=seconds, details=details
    )
    save_run(f"accuracy/{corpus}/{variant}", record)
    print(f"Recorded {variant} on {corpus}, with test F1 {100 * record.test_f:.2f}")


def write_study(name: str, figures: dict[str, Any]) -> None:
    """Save figures that are not those of one training run."""
    _append("figures", {"name": name, "format": 1, **figures})
    print(f"Recorded {name}: {figures}")


def read_study(name: str) -> dict[str, Any]:
    return {line["name"]: line for line in _lines("figures")}[name]


def _append(file: str, line: dict[str, Any]) -> None:
    # One unbuffered write keeps the lines of two benchmarks apart.
    with (RESULTS / f"{file}.jsonl").open("ab", buffering=0) as stream:
        stream.write(f"{json.dumps(line)}\n".encode())


def _lines(file: str) -> list[dict[str, Any]]:
    return list(map(json.loads, (RESULTS / f"{file}.jsonl").read_bytes().splitlines()))

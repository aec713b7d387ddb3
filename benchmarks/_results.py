"""The records under results/, and the pages of the docs that are drawn from them."""

import resource
import sys
import time
from pathlib import Path
from typing import Any

import spacy
import srsly

from spacy_crfae.atomic import atomic_output
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.experiments.record import RunRecord

RESULTS = Path(__file__).parents[1] / "results"
DOCS = RESULTS.with_name("docs")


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
    record.write(RESULTS / corpus / f"{variant}-{seed}.json")
    print(f"Recorded {variant} on {corpus}, with test F1 {100 * record.test_f:.2f}")


def write_study(name: str, figures: dict[str, Any]) -> None:
    """Save figures that are not those of one training run."""
    with atomic_output(RESULTS / "studies" / f"{name}.json") as draft:
        srsly.write_json(draft, {"format": 1, **figures})
    print(f"Recorded {name}: {figures}")


def read_records(folder: Path) -> list[RunRecord]:
    return [RunRecord.read(path) for path in sorted(folder.glob("*.json"))]


def write_pages(contents: dict[Path, str]) -> None:
    for path, content in contents.items():
        with atomic_output(path) as draft:
            draft.write_text(content, encoding="utf-8")

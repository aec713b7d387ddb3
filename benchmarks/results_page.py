"""Rewrite the table in docs/results.md from the records under results/."""

import re
import statistics
from collections import defaultdict
from collections.abc import Iterable

from benchmarks._results import DOCS, RESULTS, read_records, write_pages
from spacy_crfae.experiments.record import RunRecord

PAGE = DOCS / "results.md"
CORPORA = {
    "conll2003": "CoNLL-2003",
    "conll2003_20_documents": "20 documents of it",
    "wnut17": "WNUT17",
    "ncbi_disease": "NCBI disease",
    "crossner_ai": "CrossNER ai",
    "crossner_music": "CrossNER music",
    "fashion": "Fashion brands",
    "danish": "Danish",
}
NAMES = {
    "accurate+news": "`accurate`, with extra news",
    "accurate+news-large": "`accurate`, with extra news that `transformer_large` labelled",
    "accurate+news+social": "`accurate`, with extra news and social text",
    "fast+news": "`fast`, with extra news",
    "train": "Plain `train`",
    "train+crfae": "`train`, with the `crfae` preset",
    "train+crfae+vectors": "`train`, with the `crfae` preset and the large vectors",
    "train+distill": "`train`, with raw text and `--distill`",
    "train+raw": "`train`, with raw text",
    "train+refit": "`train`, with `--refit`",
    "train+vectors": "`train`, with the large vectors",
    "transformer_large+bonus": "`transformer_large`, with an `entity_bonus` of 3",
    "ner_accuracy": "spaCy's `ner`, accuracy config",
    "ner_accuracy+vectors": "spaCy's `ner`, accuracy config, with the large vectors",
    "ner_efficiency": "spaCy's `ner`, efficiency config",
}
HEADER = (
    "| Corpus | System | Seeds | Dev F1 | Test F1 | Surface F1 | Calibration error | Minutes |\n"
    "|---|---|--:|--:|--:|--:|--:|--:|\n"
)
_TABLE = re.compile(r"^\| Corpus \| System .*\n(?:\|.*\n)+", re.MULTILINE)


def rows(corpus: str, records: list[RunRecord]) -> str:
    """Write a row for each variant, with the mean of its seeds, from the worst to the best."""
    by_variant = defaultdict(list)
    for record in records:
        by_variant[record.variant, _mark(record)].append(record)
    ranked = sorted(by_variant.values(), key=lambda runs: statistics.mean(r.test_f for r in runs))
    return "".join(f"| {' | '.join([corpus, *_cells(runs)])} |\n" for runs in ranked)


def _mark(record: RunRecord) -> str:
    return " †" if record.details.get("has_earlier_recipe") else ""


def _cells(runs: list[RunRecord]) -> list[str]:
    variant, scores = runs[0].variant, [run.test_f for run in runs]
    deviation = f" ± {100 * statistics.stdev(scores):.2f}" if len(runs) > 1 else ""
    return [
        NAMES.get(variant, f"`{variant}`") + _mark(runs[0]),
        str(len(runs)),
        _mean([run.dev_f for run in runs]),
        _mean(scores) + deviation,
        _mean([run.test_surface_f for run in runs]),
        _mean([run.test_calibration_error for run in runs], scale=1, digits=3),
        _mean([run.details.get("minutes") for run in runs], scale=1, digits=0),
    ]


def _mean(values: Iterable[float | None], scale: int = 100, digits: int = 2) -> str:
    known = [value for value in values if value is not None]
    return f"{scale * statistics.mean(known):.{digits}f}" if known else ""


def updated_page() -> str:
    others = {path.name for path in RESULTS.iterdir()} - {"studies"}
    corpora = dict.fromkeys([*CORPORA, *sorted(others)])
    table = "".join(rows(CORPORA.get(name, name), read_records(RESULTS / name)) for name in corpora)
    return _TABLE.sub(lambda _: HEADER + table, PAGE.read_text(encoding="utf-8"))


def main() -> None:
    write_pages({PAGE: updated_page()})

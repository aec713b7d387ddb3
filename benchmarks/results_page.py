"""Rewrite the accuracy table in docs/benchmarks.md from results/accuracy.jsonl."""

import statistics
from collections import defaultdict
from collections.abc import Iterable

from benchmarks._pages import BENCHMARKS_PAGE, redrawn, write_pages
from benchmarks._results import read_runs
from spacy_crfae.experiments.record import RunRecord
from spacy_crfae.experiments.tables import mean_cell, percentages

CORPORA = {
    "conll2003": "CoNLL-2003",
    "conll2003_300_sentences": "300 sentences of it",
    "wnut17": "WNUT17",
    "ncbi_disease": "NCBI disease",
    "crossner_ai": "CrossNER ai",
    "crossner_music": "CrossNER music",
    "fashion": "Fashion brands",
}
NAMES = {
    "crfae+news": "`crfae`, extra news",
    "crfae+news-large": "`crfae`, extra news, large teacher",
    "train+raw": "`train --raw-text`",
    "transformer_large+bonus": "`transformer_large`, bonus 3",
    "ner_accuracy": "spaCy's `ner`",
    "ner_accuracy+vectors": "spaCy's `ner`, large vectors",
    "ner_efficiency": "spaCy's `ner`, efficiency config",
}
HEADING = ["Corpus", "System", "Seeds", "Dev F1", "Test F1", "Calibration error"]


def rows(corpus: str, records: list[RunRecord]) -> list[list[str]]:
    """Return a row for each variant, with the mean of its seeds, from the worst to the best."""
    by_variant = defaultdict(list)
    for record in records:
        by_variant[record.variant].append(record)
    ranked = sorted(by_variant.values(), key=lambda runs: statistics.mean(r.test_f for r in runs))
    return [["" if number else corpus, *_cells(runs)] for number, runs in enumerate(ranked)]


def _cells(runs: list[RunRecord]) -> list[str]:
    return [
        NAMES.get(runs[0].variant, f"`{runs[0].variant}`"),
        str(len(runs)),
        _mean(percentages(runs, "dev_f"), digits=2),
        mean_cell(percentages(runs, "test_f")),
        _mean((run.test_calibration_error for run in runs), digits=3),
    ]


def _mean(values: Iterable[float | None], digits: int) -> str:
    known = [value for value in values if value is not None]
    return f"{statistics.mean(known):.{digits}f}" if known else ""


def updated_page() -> str:
    runs, table = read_runs("accuracy"), [HEADING]
    for corpus in dict.fromkeys([*CORPORA, *runs]):
        table += rows(CORPORA.get(corpus, corpus), runs.get(corpus, []))
    return redrawn(BENCHMARKS_PAGE, table, text_columns=2)


def main() -> None:
    write_pages({BENCHMARKS_PAGE: updated_page()})

"""Rewrite the table in docs/results.md from the records under results/."""

import re
import statistics
from collections import defaultdict
from typing import Any

from run_records import RESULTS, read_records

from spacy_crfae.atomic import atomic_output

PAGE = RESULTS.with_name("docs") / "results.md"
CORPORA = {
    "conll2003": "CoNLL-2003",
    "wnut17": "WNUT17",
    "ncbi_disease": "NCBI disease",
    "crossner_ai": "CrossNER ai",
    "crossner_music": "CrossNER music",
    "fashion": "Fashion brands",
    "danish": "Danish",
}
NAMES = {
    "accurate+news": "`accurate`, with extra news",
    "accurate+news+social": "`accurate`, with extra news and social text",
    "fast+news": "`fast`, with extra news",
    "ner_accuracy": "spaCy's `ner`, accuracy config",
    "ner_efficiency": "spaCy's `ner`, efficiency config",
}
HEADER = (
    "| Corpus | System | Seeds | Dev F1 | Test F1 | Surface F1 | Calibration error | Minutes |\n"
    "|---|---|--:|--:|--:|--:|--:|--:|\n"
)
_TABLE = re.compile(r"^\| Corpus \| System .*\n(?:\|.*\n)+", re.MULTILINE)


def table(records: list[Any]) -> str:
    groups = defaultdict(list)
    for record in records:
        groups[record["corpus"], record["system"]].append(record)
    rows = []
    for corpus in dict.fromkeys([*CORPORA, *(corpus for corpus, _ in groups)]):
        systems = [runs for key, runs in groups.items() if key[0] == corpus]
        systems.sort(key=lambda runs: statistics.mean(_values(runs, "test_f")))
        rows += [[CORPORA.get(corpus, corpus), *_cells(runs)] for runs in systems]
    return HEADER + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _cells(runs: list[Any]) -> list[str]:
    system, scores = runs[0]["system"], _values(runs, "test_f")
    deviation = f" ± {100 * statistics.stdev(scores):.2f}" if len(runs) > 1 else ""

    def mean(key: str, scale: int, digits: int) -> str:
        values = _values(runs, key)
        return f"{scale * statistics.mean(values):.{digits}f}" if values else ""

    return [
        NAMES.get(system, f"`{system}`"),
        str(len(runs)),
        mean("dev_f", 100, 2),
        mean("test_f", 100, 2) + deviation,
        mean("test_surface_f", 100, 2),
        mean("test_calibration_error", 1, 3),
        mean("minutes", 1, 0),
    ]


def _values(runs: list[Any], key: str) -> list[float]:
    return [run[key] for run in runs if run[key] is not None]


def updated_page() -> str:
    return _TABLE.sub(lambda _: table(read_records()), PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    with atomic_output(PAGE) as draft:
        draft.write_text(updated_page(), encoding="utf-8")

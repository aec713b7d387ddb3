"""Redraw the table and the plot of docs/speed.md from results/speed.json and the F1 records."""

import re
import statistics
from pathlib import Path
from typing import Any

import srsly

from benchmarks._results import DOCS, RESULTS, read_records, write_pages
from spacy_crfae.evaluation import plots
from spacy_crfae.evaluation.speed import speed_cells

PAGE = DOCS / "speed.md"
PLOT = PAGE.with_suffix(".svg")
# The slower pipelines were timed in a run of their own, so only ratios can be compared.
OTHERS = RESULTS / "studies" / "speed" / "others.json"
# These folders under training/ have their records under another name.
VARIANTS = {"accurate": "accurate+news"}
NAMES = {"ner_accuracy": "ner, accuracy config", "ner_efficiency": "ner, efficiency config"}
_TABLE = re.compile(r"^\| Pipeline .*\n(?:\|.*\n)+", re.MULTILINE)


def pipelines(record: Path = RESULTS / "speed.json") -> list[dict[str, Any]]:
    """Return a benchmark's rows, each with its mean test F1 over the recorded seeds."""
    runs, rows = read_records(RESULTS / "conll2003"), []
    benchmark: Any = srsly.read_json(record)
    for row in benchmark["pipelines"]:
        name = Path(row["name"]).parent.name or row["name"]
        scores = [run.test_f for run in runs if run.variant == VARIANTS.get(name, name)]
        mean = statistics.mean(scores) if scores else None
        rows.append({**row, "name": NAMES.get(name, name), "ents_f": mean})
    return rows


def updated_page() -> str:
    heading, *rows = speed_cells(pipelines())
    rule = ["---", *["--:"] * (len(heading) - 1)]
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in [heading, rule, *rows])
    return _TABLE.sub(lambda _: table, PAGE.read_text(encoding="utf-8"))


def draw() -> str:
    reference, *rows = pipelines()
    with plots.axes(8, 4.8) as plot:
        plot.axvline(1, **plots.GUIDE)
        plot.annotate(f" {reference['name']}'s ner", (1, 0.02), xycoords=("data", "axes fraction"))
        for row in rows + pipelines(OTHERS):
            if row["ents_f"] is not None:
                point, kind = (row["ratio"], 100 * row["ents_f"]), row["is_rival"]
                plot.plot(*point, "os"[kind], color=plots.COLOURS[kind])
                plot.annotate(row["name"], point, xytext=(6, -3), textcoords="offset points")
        plot.set(
            xscale="log",
            xlabel="Times as many words a second: whole pipeline, one thread, cold cache",
        )
        plot.set(ylabel="Test F1 on CoNLL-2003")
        plot.xaxis.set_major_formatter("{x:g}")
        plot.margins(0.12)
        return plots.svg(plot)


def main() -> None:
    write_pages({PAGE: updated_page(), PLOT: draw()})

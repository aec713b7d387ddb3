"""Redraw the tables and the plot of the papers' experiments from results/experiments.jsonl."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from benchmarks._pages import ROOT, write_pages
from benchmarks._results import read_runs, save_run
from spacy_crfae.errors import InputError
from spacy_crfae.experiments import plots, tables
from spacy_crfae.experiments.plans import PLANS, Plan
from spacy_crfae.experiments.record import RunRecord

PAGES = (ROOT / "docs" / "method.md", ROOT / "results" / "README.md")
PLOT = ROOT / "docs" / "replication.svg"
# This matches a comment such as <!-- scores conll2003-tenth methods -->, and the table under it.
_TABLE = re.compile(r"^(<!-- (.+) -->\n)(?:\|.*\n)*", re.MULTILINE)
_KINDS = {"side-task": tables.side_task_table, "lengths": tables.lengths_table}


def add_records(output: Path) -> None:
    """Keep the records of an experiment, in a group that has the name of its output folder."""
    records = [RunRecord.read(path) for path in sorted(output.glob("records/*.json"))]
    if not records:
        raise InputError.at(output, None, "there are no records here.")
    if len({(record.variant, record.seed) for record in records}) < len(records):
        remedy = "Give each share and setting its own folder, and delete outdated records."
        raise InputError.at(output, None, f"two runs have the same variant and seed. {remedy}")
    group = output.resolve().name
    known = read_runs("experiments").get(group, [])
    for record in records:
        if record not in known:
            save_run(f"experiments/{group}/{record.variant}", record)


def read_results(group: str, plan_names: list[str]) -> tuple[Plan, tables.Results]:
    """Join these plans into one, and return it with the runs of each variant that has any."""
    variants = dict.fromkeys(one for name in plan_names for one in PLANS[name].variants)
    runs = read_runs("experiments")[group]
    results = {one: [run for run in runs if run.variant == one.name] for one in variants}
    plan = replace(PLANS[plan_names[0]], variants=tuple(variants))
    return plan, {variant: found for variant, found in results.items() if found}


def table(request: str) -> str:
    kind, group, *plan_names = request.split()
    plan, results = read_results(group, plan_names)
    return tables.scores_table(plan, results, group) if kind == "scores" else _KINDS[kind](results)


def updated_page(page: Path) -> str:
    text = page.read_text(encoding="utf-8")
    return _TABLE.sub(lambda found: f"{found[1]}{table(found[2])}\n", text)


def main(
    add: Annotated[
        list[Path] | None, typer.Option(help="First record this --output of an experiment.")
    ] = None,
) -> None:
    for output in add or ():
        add_records(output)
    plan, results = read_results("conll2003", ["methods", "wu-data-size", "xiao-variants"])
    pages = {page: updated_page(page) for page in PAGES}
    write_pages({**pages, PLOT: plots.draw(plan, results, "CoNLL-2003")})

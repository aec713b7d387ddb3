"""Rewrite the speed table in docs/benchmarks.md from the recorded `spacy crfae benchmark`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from benchmarks._pages import BENCHMARKS_PAGE, redrawn, write_pages
from benchmarks._results import read_study, write_study
from spacy_crfae.evaluation.speed import speed_cells

STUDY = "speed/presets"
# The accuracy table has the F1 scores, and the ready pipeline's card has its speed.
_OTHER_COLUMN, _OTHER_PIPELINE = "F1", "en_crfae_core"


def table() -> list[list[str]]:
    pipelines = [
        {**row, "name": Path(row["name"]).parent.name or row["name"]}
        for row in read_study(STUDY)["pipelines"]
        if row["name"] != _OTHER_PIPELINE
    ]
    rows = speed_cells(pipelines)
    column = rows[0].index(_OTHER_COLUMN)
    return [row[:column] + row[column + 1 :] for row in rows]


def updated_page() -> str:
    return redrawn(BENCHMARKS_PAGE, table())


def main(
    add: Annotated[Path | None, typer.Option(help="First record this --output of it.")] = None,
) -> None:
    if add:
        write_study(STUDY, json.loads(add.read_bytes()))
    write_pages({BENCHMARKS_PAGE: updated_page()})

"""Annotated data, as the commands that train and score read it."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer
from spacy.language import Language
from spacy.tokens import Doc

from spacy_crfae.cli.read_options import ReadOptions, read_with_progress

if TYPE_CHECKING:
    from spacy_crfae.corpus.report import Report

DEV_SHARE = 0.2


def read_gold(path: Path, nlp: Language, options: ReadOptions) -> tuple[list[Doc], "Report"]:
    from spacy_crfae.corpus.report import Report

    report = Report()
    docs = list(read_with_progress(path, nlp, options, report))
    typer.echo("\n".join(report.lines()))
    return docs, report


def split_off(docs: list[Doc], name: str = "dev") -> tuple[list[Doc], list[Doc]]:
    from spacy_crfae.workflow.holdout import hold_out
    from spacy_crfae.workflow.presets import measure

    train, dev = hold_out(docs, DEV_SHARE)
    typer.echo(f"Set aside as {name}: {measure(dev)}")
    return train, dev

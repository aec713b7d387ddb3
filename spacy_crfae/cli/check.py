"""`spacy crfae check`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.cli.group import command
from spacy_crfae.cli.read_options import (
    Lang,
    ReadOptions,
    blank_pipeline,
    read_with_progress,
    with_read_options,
)


@command("check")
@with_read_options
def check(
    train: Annotated[Path, typer.Argument(metavar="TRAIN", help="Training file or folder.")],
    dev: Annotated[
        Path | None, typer.Argument(metavar="[DEV]", help="Development file or folder.")
    ] = None,
    vectors: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE",
            help="Word vectors to measure the coverage of: a spaCy pipeline, or a file of them.",
        ),
    ] = None,
    lang: Lang = "en",
    *,
    read_options: ReadOptions,
) -> None:
    """Look for faults in entity annotation. The status is 1 if one would ruin training."""
    from spacy_crfae.corpus.checks import check_corpus
    from spacy_crfae.corpus.report import Report, counted
    from spacy_crfae.vectors.sources import load_vectors

    nlp = blank_pipeline(lang)
    splits, reports = [], []
    for path in filter(None, (train, dev)):
        reports.append(Report())
        splits.append(list(read_with_progress(path, nlp, read_options, reports[-1])))
        typer.echo("\n".join(reports[-1].lines()) + "\n")
    result = check_corpus(
        splits[0],
        splits[1] if dev else None,
        nlp=nlp,
        vectors=load_vectors(vectors) if vectors else None,
        reports=reports,
        requires_fitting_vectors=True,
        nested=read_options.nested,
    )
    typer.echo("\n".join(result.lines()))
    if result.errors:
        typer.echo(f"Found {counted(len(result.errors), 'fault')} that would ruin training.")
        raise typer.Exit(1)
    typer.echo("Found nothing that would ruin training.")

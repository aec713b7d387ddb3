"""`spacy crfae convert`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.cli.group import command
from spacy_crfae.cli.options import Annotates
from spacy_crfae.cli.read_options import (
    Lang,
    ReadOptions,
    blank_pipeline,
    with_read_options,
)
from spacy_crfae.errors import InputError


@command("convert")
@with_read_options
def convert(
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", help="An annotation file, or a folder of them.")
    ],
    output: Annotated[Path, typer.Argument(metavar="OUTPUT", help="The .spacy file to write.")],
    annotates: Annotates = None,
    lang: Lang = "en",
    *,
    read_options: ReadOptions,
) -> None:
    """Convert entity annotation in any common format to a .spacy file."""
    from spacy_crfae.corpus.label_sets import read_annotation
    from spacy_crfae.corpus.reading import Report, write_docs

    if output.suffix != ".spacy":
        problem = f"the output must be a .spacy file, such as {source.stem or 'corpus'}.spacy."
        raise InputError.at(output, None, problem)
    report = Report()
    write_docs(
        read_annotation(source, blank_pipeline(lang), read_options, report, annotates), output
    )
    typer.echo("\n".join(report.lines(every_record=True)))
    typer.echo(f"Wrote {output}")

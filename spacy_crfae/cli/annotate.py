"""`spacy crfae annotate`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.atomic import protect_inputs
from spacy_crfae.cli.group import command
from spacy_crfae.cli.options import (
    Code,
    GpuId,
    InputFormat,
    Model,
    ModelLang,
    Ray,
    Workers,
    check_input_format,
)
from spacy_crfae.corpus.options import ReadOptions
from spacy_crfae.errors import InputError
from spacy_crfae.protection import check_paths

_SOME_REJECTED = 3
_SUFFIXES = {"jsonl": "jsonl", "parquet": "parquet", "docbin": "spacy", "spacy": "spacy"}


@command("annotate")
def annotate(
    model: Model,
    source: Annotated[
        str,
        typer.Argument(
            metavar="INPUT", help="A file, folder or URI with JSONL, text, CSV, TSV or Parquet."
        ),
    ],
    outdir: Annotated[str, typer.Argument(metavar="OUTDIR", help="A folder or URI for the parts.")],
    format: Annotated[
        str, typer.Option(help="The parts' format: jsonl, parquet or docbin.")
    ] = "jsonl",
    workers: Workers = None,
    ray: Ray = None,
    gpu_id: GpuId = -1,
    input_format: InputFormat = None,
    encoding: Annotated[str, typer.Option(help="The text encoding of the input.")] = "utf-8",
    part_size: Annotated[
        int, typer.Option(min=1, help="About how many characters of input make one part.")
    ] = 1_000_000,
    code: Code = None,
    lang: ModelLang = None,
) -> None:
    """Find the entities in any amount of text. A stopped job resumes."""
    from spacy_crfae.scale.folder import OutputFolder
    from spacy_crfae.scale.job import run_job
    from spacy_crfae.scale.stores import locate, protect_source
    from spacy_crfae.scale.workers import Placement

    if format not in _SUFFIXES:
        raise InputError(f"--format must be jsonl, parquet or docbin; got '{format}'.")
    check_input_format(input_format)
    given, output = locate(source), locate(outdir)
    protect_source(output, given)
    folder = OutputFolder(
        output.absolute() if isinstance(output, Path) else output, _SUFFIXES[format]
    )
    if isinstance(output, Path):
        check_paths({"model": model, "code": code, "output": output})
        protect_inputs(output / "rejects.jsonl", [given] if isinstance(given, Path) else [])
    summary = run_job(
        model,
        given,
        folder,
        Placement(workers=workers, ray=ray, gpu_id=gpu_id),
        input_format=input_format,
        encoding=ReadOptions(encoding=encoding).encoding,
        part_size=part_size,
        code=code,
        lang=lang,
    )
    typer.echo(
        f"Wrote {summary.records:,} records, with {summary.words:,} words and "
        f"{summary.entities:,} entities, to {output}. Parts: {summary.parts:,}."
    )
    if summary.nested_field != "spans":
        typer.echo(f'The input keeps its "spans". Nested entities are in "{summary.nested_field}".')
    if summary.resumed_parts:
        typer.echo(f"Parts that had been finished already: {summary.resumed_parts:,}.")
    if summary.words_per_second:
        typer.echo(f"{summary.words_per_second:,.0f} words a second, the workers' start included.")
    if summary.rejects:
        typer.echo(f"Rejected records: {summary.rejects:,}. See {folder.rejects_path}.", err=True)
        raise typer.Exit(_SOME_REJECTED)

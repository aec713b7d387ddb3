"""What the commands `annotate` and `redact` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spacy_crfae.atomic import protect_inputs
from spacy_crfae.corpus.options import ReadOptions
from spacy_crfae.errors import InputError
from spacy_crfae.protection import check_paths

if TYPE_CHECKING:
    from spacy_crfae.scale.job import Job, Summary

_SOME_REJECTED = 3
_SUFFIXES = {"jsonl": "jsonl", "parquet": "parquet", "docbin": "spacy", "spacy": "spacy"}

Format = Annotated[str, typer.Option(help="The parts' format: jsonl, parquet or docbin.")]
Encoding = Annotated[str, typer.Option(help="The text encoding of the input.")]
PartSize = Annotated[
    int, typer.Option(min=1, help="About how many characters of input make one part.")
]


def job_for(given: dict[str, Any]) -> "Job":
    """`given` has a command's arguments."""
    from spacy_crfae.scale.folder import OutputFolder
    from spacy_crfae.scale.job import Job
    from spacy_crfae.scale.stores import locate, protect_source
    from spacy_crfae.scale.workers import Placement

    if (format := given["format"]) not in _SUFFIXES:
        raise InputError(f"--format must be jsonl, parquet or docbin; got '{format}'.")
    source, output = locate(given["source"]), locate(given["outdir"])
    protect_source(output, source)
    if isinstance(output, Path):
        check_paths({"model": given["model"], "code": given["code"], "output": output})
        protect_inputs(output / "rejects.jsonl", [source] if isinstance(source, Path) else [])
    return Job(
        source=source,
        output=OutputFolder(
            output.absolute() if isinstance(output, Path) else output, _SUFFIXES[format]
        ),
        placement=Placement(**{name: given[name] for name in ("workers", "ray", "gpu_id")}),
        encoding=ReadOptions(encoding=given["encoding"]).encoding,
        **{name: given[name] for name in ("model", "input_format", "part_size", "code", "lang")},
    )


def conclude(job: "Job", summary: "Summary", *, rejected: str) -> None:
    if summary.resumed_parts:
        typer.echo(f"Parts that had been finished already: {summary.resumed_parts:,}.")
    if summary.words_per_second:
        typer.echo(f"{summary.words_per_second:,.0f} words a second, the workers' start included.")
    if summary.rejects:
        typer.echo(
            f"{rejected} records: {summary.rejects:,}. See {job.output.rejects_path}.", err=True
        )
        raise typer.Exit(_SOME_REJECTED)

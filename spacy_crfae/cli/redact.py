"""`spacy crfae redact`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.atomic import protect_inputs
from spacy_crfae.cli import bulk, options
from spacy_crfae.cli.group import command
from spacy_crfae.errors import InputError
from spacy_crfae.protection import check_paths


@command("redact")
def redact(
    model: options.Model,
    source: Annotated[
        str,
        typer.Argument(
            metavar="INPUT",
            help="A file, folder or URI. Text, Markdown, HTML, XML and JSON files are documents, "
            "and JSONL, CSV, TSV and Parquet files hold records.",
        ),
    ],
    outdir: Annotated[str, typer.Argument(metavar="OUTPUT", help="A folder or URI to write to.")],
    style: Annotated[
        str, typer.Option(help="label gives [PERSON], numbered [PERSON 2], and mask blocks.")
    ] = "label",
    hide: options.Hide = None,
    leave: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KINDS", help="Any of EMAIL, URL, IP, PHONE, CARD and ACCOUNT to leave."
        ),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELDS", help="The fields of a record to pass on beside its text."),
    ] = None,
    index: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="A private file for the input's names, by their numbers."
        ),
    ] = None,
    format: bulk.Format = "jsonl",
    workers: options.Workers = None,
    ray: options.Ray = None,
    gpu_id: options.GpuId = -1,
    input_format: Annotated[
        str | None,
        typer.Option(
            help="document, jsonl, text (a record a line), csv, tsv or parquet. By default, each "
            "file's suffix."
        ),
    ] = None,
    encoding: bulk.Encoding = "utf-8",
    part_size: bulk.PartSize = 1_000_000,
    component: options.Component = None,
    code: options.Code = None,
    lang: options.ModelLang = None,
) -> None:
    """Hide the names and personal details in any amount of text. A stopped job resumes."""
    from spacy_crfae.redaction.redactor import check_style, listed
    from spacy_crfae.scale.redacting import RedactOptions
    from spacy_crfae.scale.redaction_job import redact_files

    check_style(style)
    options.check_input_format(input_format, also=("document",))
    job = bulk.job_for(locals())
    if index is not None:
        check_paths({"output": Path(index), "model": model, "code": code})
        protect_inputs(Path(index), [job.source] if isinstance(job.source, Path) else [])
        if isinstance(folder := job.output.path, Path) and Path(index).resolve().is_relative_to(
            folder.resolve()
        ):
            raise InputError("--index holds names, so it must lie outside OUTPUT.")
    chosen = RedactOptions(
        style=style,
        hide=None if hide is None else listed(hide),
        leave=listed(leave or []),
        keep=listed(keep or []),
        component=component,
    )
    summary = redact_files(job, chosen, index=None if index is None else Path(index))
    typer.echo(
        f"Wrote {summary.records:,} documents or records, with {summary.entities:,} stretches "
        f"hidden in {summary.words:,} words, to {job.output.path}."
    )
    bulk.conclude(job, summary, rejected="Withheld")

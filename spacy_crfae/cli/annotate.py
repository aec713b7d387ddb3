"""`spacy crfae annotate`"""

from typing import Annotated

import typer

from spacy_crfae.cli import bulk, options
from spacy_crfae.cli.group import command


@command("annotate")
def annotate(
    model: options.Model,
    source: Annotated[
        str,
        typer.Argument(
            metavar="INPUT", help="A file, folder or URI with JSONL, text, CSV, TSV or Parquet."
        ),
    ],
    outdir: Annotated[str, typer.Argument(metavar="OUTDIR", help="A folder or URI for the parts.")],
    format: bulk.Format = "jsonl",
    workers: options.Workers = None,
    ray: options.Ray = None,
    gpu_id: options.GpuId = -1,
    input_format: options.InputFormat = None,
    encoding: bulk.Encoding = "utf-8",
    part_size: bulk.PartSize = 1_000_000,
    code: options.Code = None,
    lang: options.ModelLang = None,
) -> None:
    """Find the entities in any amount of text. A stopped job resumes."""
    from spacy_crfae.scale.job import annotate_files
    from spacy_crfae.scale.stores import locate

    options.check_input_format(input_format)
    summary = annotate_files(job := bulk.job_for(locals()))
    typer.echo(
        f"Wrote {summary.records:,} records, with {summary.words:,} words and "
        f"{summary.entities:,} entities, to {locate(outdir)}. Parts: {summary.parts:,}."
    )
    if summary.nested_field != "spans":
        typer.echo(f'The input keeps its "spans". Nested entities are in "{summary.nested_field}".')
    bulk.conclude(job, summary, rejected="Rejected")

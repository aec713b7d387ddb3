"""`spacy crfae suggest`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.cli import options
from spacy_crfae.cli.group import command
from spacy_crfae.corpus.options import ReadOptions


@command("suggest")
def suggest(
    model: options.Model,
    text: Annotated[
        Path,
        typer.Argument(
            metavar="TEXT",
            help="A file or a folder of text with a passage on each line, JSONL, CSV or Parquet.",
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to import.")],
    to: Annotated[str, typer.Option(metavar="TOOL", help=options.TOOLS)] = "prodigy",
    limit: Annotated[int, typer.Option(min=1, help="How many passages to pick.")] = 100,
    exclude: Annotated[
        list[Path] | None,
        typer.Option(help="Annotation or earlier suggestions, whose texts to skip. Repeatable."),
    ] = None,
    input_format: options.InputFormat = None,
    encoding: Annotated[str, typer.Option(help="The text encoding of the files.")] = "utf-8",
    gpu_id: options.GpuId = -1,
    component: options.Component = None,
    code: options.Code = None,
) -> None:
    """Pick the passages most worth annotating, and write them pre-annotated for a tool."""
    from spacy_crfae.annotation.exclusion import seen_texts
    from spacy_crfae.annotation.suggesting import Suggester
    from spacy_crfae.annotation.tasks import check_tool, import_advice, write_tasks
    from spacy_crfae.cli.read_options import blank_pipeline
    from spacy_crfae.evaluation.loading import entity_labels
    from spacy_crfae.scale.annotator import RenewedPipeline

    check_tool(to, output)
    options.check_input_format(input_format)
    encoding = ReadOptions(encoding=encoding).encoding
    renewed = RenewedPipeline(model=model, code=code, gpu_id=gpu_id)
    excluded = seen_texts(exclude or [], blank_pipeline(renewed.pipeline().meta["lang"]), encoding)
    suggester = Suggester(model=renewed, component=component, excluded=excluded)
    tasks = suggester.suggest(text, limit, format=input_format, encoding=encoding)
    write_tasks(tasks, to, output)
    words = sum(len(task.text) for task in tasks)
    typer.echo(
        f"Wrote {len(tasks):,} of {suggester.passages:,} passages, with {words:,} words, to "
        f"{output}. Excluded: {suggester.skipped:,}."
    )
    typer.echo(import_advice(to, sorted(entity_labels(renewed.pipeline()))))

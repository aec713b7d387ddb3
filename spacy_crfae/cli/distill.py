"""`spacy crfae distill`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.cli import options
from spacy_crfae.cli.group import command
from spacy_crfae.cli.read_options import ReadOptions, with_read_options
from spacy_crfae.cli.train import run_training


@command("distill", needs=["torch"])
@with_read_options
def distill(
    teacher: Annotated[
        str, typer.Argument(metavar="TEACHER", help="Any spaCy pipeline that finds entities.")
    ],
    raw_text: Annotated[
        Path, typer.Argument(metavar="TEXT", help="Plain text or JSONL, in a file or a folder.")
    ],
    output: options.OutputFolder,
    data: Annotated[
        Path | None,
        typer.Option("--gold", help="An annotated training file or folder, if you have one."),
    ] = None,
    dev: options.Dev = None,
    annotates: options.Annotates = None,
    labelled: options.Labelled = None,
    preset: options.Preset = None,
    base: options.Base = None,
    vectors: options.Vectors = None,
    vectors_mb: options.VectorsMb = None,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    gpu_id: options.GpuId = -1,
    overwrite: options.Overwrite = False,
    code: options.Code = None,
    lang: options.ModelLang = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Train a small model on raw text that a larger one labels, and on any gold data."""
    run_training(**locals())

"""`spacy crfae train`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.cli import options
from spacy_crfae.cli.group import command
from spacy_crfae.cli.read_options import Lang, ReadOptions, with_read_options


@command("train")
@with_read_options
def train(
    data: Annotated[Path, typer.Argument(metavar="FILE", help="An annotation file or folder.")],
    output: options.OutputFolder,
    dev: options.Dev = None,
    preset: Annotated[
        str | None,
        typer.Option(help="If left out, baseline for English with word vectors, or else crfae."),
    ] = None,
    vectors: options.Vectors = None,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    gpu_id: options.GpuId = -1,
    overwrite: options.Overwrite = False,
    lang: Lang = "en",
    *,
    read_options: ReadOptions,
) -> None:
    """Train a calibrated pipeline from an annotation file."""
    from spacy_crfae.cli.job import TrainingJob

    TrainingJob(
        data=data,
        dev=dev,
        read_options=read_options,
        lang=lang,
        preset=preset,
        vectors=vectors,
        steps=steps,
        seed=seed,
        gpu_id=gpu_id,
        output=output,
        overwrite=overwrite,
    ).run()

"""`spacy crfae teach`"""

from typing import Annotated

import typer

from spacy_crfae.cli import options
from spacy_crfae.cli.group import command
from spacy_crfae.cli.read_options import ReadOptions, with_read_options
from spacy_crfae.cli.train import run_training


@command("teach", needs=["torch"])
@with_read_options
def teach(
    base: options.Model,
    data: options.Data,
    annotates: Annotated[
        list[str],
        typer.Option(
            metavar="LABEL",
            help="A label that DATA marks wherever it occurs. Repeat the flag for several.",
        ),
    ],
    output: options.OutputFolder,
    dev: options.Dev = None,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    gpu_id: options.GpuId = -1,
    overwrite: options.Overwrite = False,
    component: options.Component = None,
    code: options.Code = None,
    lang: options.ModelLang = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Teach a trained pipeline labels from data that marks only those, keeping its others."""
    run_training(**locals(), teach=True)

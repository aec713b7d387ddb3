"""`spacy crfae calibrate`"""

import shutil
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.atomic import atomic_output
from spacy_crfae.cli.gold import matching, read_gold
from spacy_crfae.cli.group import command, protect_installed
from spacy_crfae.cli.options import Code, Component, Model, ModelLang
from spacy_crfae.cli.read_options import ReadOptions, with_read_options
from spacy_crfae.errors import InputError


@command("calibrate")
@with_read_options
def calibrate(
    model: Model,
    dev: Annotated[
        Path, typer.Argument(metavar="DEV", help="Annotation that the model was not trained on.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A new folder for a calibrated copy of MODEL."),
    ] = None,
    annotates: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="A label that DEV marks, if not all. Can be repeated."),
    ] = None,
    component: Component = None,
    code: Code = None,
    lang: ModelLang = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Fit the temperature behind `span._.crfae_score`, and save it in the pipeline."""
    from spacy_crfae.evaluation.loading import load_pipeline
    from spacy_crfae.workflow.calibrating import calibrate_saved

    remedy = "Give --output, to calibrate a copy of it."
    if output is None and not Path(model).is_dir():
        raise InputError.at(model, None, f"no such folder. Is it an installed package? {remedy}")
    if output is None:
        protect_installed(Path(model), remedy=remedy)
    elif output.exists():
        raise InputError.at(output, None, "this exists already. --output names a new folder.")
    source = Path(model).resolve() if Path(model).is_dir() else model
    nlp = load_pipeline(str(source), code=code, lang=lang)
    docs = read_gold(dev, nlp, matching(nlp, read_options))[0]
    with atomic_output(output) if output else nullcontext(Path(model)) as folder:
        if output:
            shutil.copytree(str(nlp.path), folder)
        typer.echo(calibrate_saved(nlp, folder, docs, component, annotates or ()))

"""`spacy crfae calibrate`"""

import shutil
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import srsly
import typer

from spacy_crfae.atomic import atomic_output
from spacy_crfae.cli.gold import (
    for_redaction,
    labels_to_hide,
    matching,
    read_gold,
    without_training_data,
)
from spacy_crfae.cli.group import command
from spacy_crfae.cli.options import Annotates, Code, Component, Hide, Model, ModelLang
from spacy_crfae.cli.read_options import ReadOptions, with_read_options
from spacy_crfae.errors import InputError
from spacy_crfae.protection import protect_installed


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
    recall: Annotated[
        float | None,
        typer.Option(
            help="In place of the temperature, fit the threshold at which `redact` hides this "
            "share of the annotated words, such as 0.95."
        ),
    ] = None,
    hide: Hide = None,
    annotates: Annotates = None,
    component: Component = None,
    code: Code = None,
    lang: ModelLang = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Fit the temperature behind `span._.crfae_score`, or a threshold for `redact`, and save it."""
    from spacy_crfae.corpus.readers import make_example
    from spacy_crfae.evaluation import calibrating
    from spacy_crfae.evaluation.loading import find_component, load_pipeline
    from spacy_crfae.pipeline.trained_on import is_ready_pipeline
    from spacy_crfae.redaction.calibrating import calibrate_recall

    if hide is not None and recall is None:
        raise InputError("--hide needs --recall.")
    remedy = "Give --output, to calibrate a copy of it."
    if output is None and not Path(model).is_dir():
        raise InputError.at(model, None, f"no such folder. Is it an installed package? {remedy}")
    if output is None:
        protect_installed(Path(model), remedy=remedy)
    elif output.exists():
        raise InputError.at(output, None, "this exists already. --output names a new folder.")
    source = Path(model).resolve() if Path(model).is_dir() else model
    nlp = load_pipeline(str(source), code=code, lang=lang)
    ner = find_component(nlp, component)
    if recall is not None:
        docs = read_gold(dev, nlp, for_redaction(read_options), annotates)
        labels = labels_to_hide(nlp, docs, hide)
        change = calibrate_recall(nlp, docs, recall, hide=labels, component=component)
    else:
        docs, earlier = read_gold(dev, nlp, matching(nlp, read_options), annotates), ner.guarantee
        if not (docs := without_training_data(model, nlp, docs)):
            problem = f"'{model}' was trained on this data, and would become too sure of itself."
            raise InputError.at(dev, None, f"{problem} Give annotation that it has not seen.")
        change = calibrating.calibrate(ner, nlp, [make_example(nlp, doc) for doc in docs])
        if earlier and not ner.guarantee:
            change += "\nThat voids the guarantee of recall. Calibrate with --recall again."
    with atomic_output(output) if output else nullcontext(Path(model)) as folder:
        if output:
            shutil.copytree(str(nlp.path), folder)
        if output and is_ready_pipeline(nlp):  # for which pip would take a package of the copy
            srsly.write_json(
                folder / "meta.json", nlp.meta | {"name": f"{nlp.meta['name']}_calibrated"}
            )
        ner.to_disk(folder / ner.name)
    typer.echo(change)

"""`spacy crfae calibrate`"""

from pathlib import Path
from typing import Annotated

import typer
from spacy.cli._util import import_code
from spacy.language import Language
from spacy.tokens import Doc

from spacy_crfae.cli.gold import read_gold
from spacy_crfae.cli.group import command
from spacy_crfae.cli.options import Code, Component
from spacy_crfae.cli.read_options import ReadOptions, with_read_options
from spacy_crfae.errors import InputError


@command("calibrate")
@with_read_options
def calibrate(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A trained pipeline's folder.")],
    dev: Annotated[
        Path, typer.Argument(metavar="DEV", help="Annotation that the model was not trained on.")
    ],
    component: Component = None,
    code: Code = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Fit the temperature behind `span._.crfae_score`, and save it in the pipeline."""
    from spacy_crfae.evaluation.loading import load_pipeline

    if not model.is_dir():
        raise InputError.at(model, None, "no such folder. Calibrate a pipeline before packaging.")
    import_code(code)
    nlp = load_pipeline(str(model.resolve()))
    docs, _ = read_gold(dev, nlp, read_options)
    calibrate_saved(nlp, model, docs, component)


def calibrate_saved(nlp: Language, folder: Path, dev: list[Doc], name: str | None = None) -> None:
    """`nlp` is the pipeline that is saved in `folder`."""
    from spacy_crfae.corpus.readers import make_example
    from spacy_crfae.evaluation.calibration import JudgedEntities
    from spacy_crfae.evaluation.loading import find_component

    component = find_component(nlp, name)
    entities = JudgedEntities(component, nlp, [make_example(nlp, doc) for doc in dev])
    old, new = component.temperature, entities.best_temperature()
    component.temperature = new
    component.to_disk(folder / component.name)
    errors = f"{entities.error(old):.3f} -> {entities.error(new):.3f}"
    typer.echo(
        f"Temperature {old:g} -> {new:g}. Expected calibration error over these "
        f"{len(entities.correct):,} entities: {errors}"
    )

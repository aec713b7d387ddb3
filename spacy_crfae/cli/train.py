"""`spacy crfae train`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from spacy_crfae.cli import options
from spacy_crfae.cli.group import command
from spacy_crfae.cli.read_options import ReadOptions, with_read_options
from spacy_crfae.workflow.output import CONFIG, MODEL


def _option(description: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=description, rich_help_panel="With little data", **settings)


@command("train", needs=["torch"])
@with_read_options
def train(
    output: options.OutputFolder,
    data: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DATA]",
            help="An annotation file or folder, unless --patterns or --teacher label --raw-text.",
        ),
    ] = None,
    dev: options.Dev = None,
    annotates: options.Annotates = None,
    preset: options.Preset = None,
    config: Annotated[
        Path | None, typer.Option(help="A whole config to train by as it is, in place of a preset.")
    ] = None,
    base: options.Base = None,
    vectors: options.Vectors = None,
    vectors_mb: options.VectorsMb = None,
    raw_text: Annotated[
        Path | None, _option("Unannotated text to learn from too, as plain text or JSONL.")
    ] = None,
    patterns: Annotated[
        list[Path] | None,
        _option("An entity_ruler file, or a list of terms named after its label. Repeatable."),
    ] = None,
    entity_share: Annotated[
        float | None,
        _option("Without DATA: the share of words that you expect in entities.", min=0, max=1),
    ] = None,
    teacher: Annotated[
        str | None, _option("Any spaCy pipeline that finds entities, to label the raw text.")
    ] = None,
    labelled: options.Labelled = None,
    distill: Annotated[
        bool, _option("Have a transformer learn DATA first, and label the raw text.", "--distill")
    ] = False,
    encoder: Annotated[str | None, _option("The transformer, by name or folder.")] = None,
    refit: Annotated[bool, _option("End by training on dev too.", "--refit")] = False,
    learning_curve: Annotated[
        bool, _option("Tell whether more data would help.", "--learning-curve")
    ] = False,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    gpu_id: options.GpuId = -1,
    overwrite: options.Overwrite = False,
    code: options.Code = None,
    lang: Annotated[
        str | None,
        typer.Option(
            help="spaCy's code for the text's language. By default the base's, or else en.",
            rich_help_panel="Reading",
        ),
    ] = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Train a calibrated pipeline from an annotation file. A stopped training resumes."""
    run_training(**locals())


def run_training(*, output: Path, read_options: ReadOptions, **given: Any) -> None:
    """A command's parameters have the names of the keywords of `spacy_crfae.train`."""
    from spacy_crfae.workflow.train import train as train_pipeline

    keywords = {**given, **vars(read_options)}
    del keywords["cuts_tokens"]
    train_pipeline(
        output=output, **{k: value for k, value in keywords.items() if value is not None}
    )
    typer.echo(f"Load the pipeline with spacy.load({str(output / MODEL)!r}).")
    if (output / CONFIG).exists():
        typer.echo(f"To change the settings, edit {output / CONFIG} and run `spacy train`.")

"""The steps of `spacy project run pretrained`."""

from pathlib import Path
from typing import Annotated

import spacy
import typer

from pipelines.recipe import labels, scoring
from pipelines.recipe.publishing import PACKAGE, publish
from pipelines.recipe.test_sets import read_test_sets
from pipelines.recipe.training import train_student
from spacy_crfae.cli.group import reporting_errors
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import find_component
from spacy_crfae.libraries import require

app = typer.Typer(add_completion=False, no_args_is_help=True)

TextFolder = Annotated[Path, typer.Argument(help="A folder of .txt files.")]
LABELS = PACKAGE / "labels"
STUDENT = Path("training", "en_crfae_core")


@app.command()
@reporting_errors
def label(
    text: TextFolder,
    teacher: str = "downloads/en_core_web_trf-3.8.0",
    parts: Annotated[
        int, typer.Option(help="How many parts of 500,000 characters to label, or -1 for all.")
    ] = -1,
    student: Annotated[str, typer.Option(help="Its doubts rank the passages.")] = "en_crfae_core",
    int8: Annotated[bool, typer.Option(help="Run the teacher in 8-bit integers.")] = True,
) -> None:
    """Have the teacher label the passages that have no labels yet."""
    if not any(text.glob("*.txt")):
        raise InputError.at(text, None, "there are no .txt files here. Set --vars.text_dir.")
    left = labels.unlabelled_parts(text, LABELS, spacy.load(student)) if parts else []
    if left := left[: None if parts < 0 else parts]:
        require("spacy_curated_transformers", to="run the teacher")
        nlp = spacy.load(teacher, enable=["transformer", "ner"])
        labels.label_parts(nlp, left, LABELS, int8=int8)


@app.command()
@reporting_errors
def train(
    text: TextFolder,
    vectors: str = "vectors/en_crfae_core.npz",
    output: Path = STUDENT,
    copies: Annotated[int, typer.Option(help="How many varied copies of the text to make.")] = 3,
    steps: int = 28_000,
    seed: int = 0,
    leave_out: Annotated[list[str] | None, typer.Option(help="A file's name, less .txt.")] = None,
) -> None:
    """Train the student on the passages that have labels."""
    by_file = labels.labelled_texts(text, LABELS)
    texts = [one for name, some in by_file.items() if name not in (leave_out or []) for one in some]
    if not texts:
        raise InputError.at(text, None, "none of this text is labelled. Run the `label` step.")
    train_student(texts, output, vectors=vectors, copies=copies, steps=steps, seed=seed)


@app.command("publish")
@reporting_errors
def publish_student(
    test_dir: Annotated[str, typer.Option(help="The annotated sets to calibrate on.")] = "",
    student: Path = STUDENT,
) -> None:
    """Calibrate the student, and write it into the package."""
    nlp = spacy.load(student / "model-best")
    if test_dir:
        sets = read_test_sets(Path(test_dir), nlp)
        find_component(nlp).temperature = scoring.calibrate(nlp, sets)[0]
    else:
        typer.echo("With no --vars.test_dir, the confidences measure agreement with the teacher.")
    publish(nlp)
    typer.echo(
        f"Wrote {PACKAGE}. `python -m benchmarks ready_pipeline` brings its card up to date."
    )


app()

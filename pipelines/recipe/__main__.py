"""The steps of `spacy project run pretrained`."""

from pathlib import Path
from typing import Annotated

import spacy
import typer

import spacy_crfae
from pipelines.recipe import labels, scoring
from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.publishing import publish
from pipelines.recipe.selection import pretraining_texts
from pipelines.recipe.test_sets import read_test_sets
from pipelines.recipe.training import Teaching
from spacy_crfae.cli.group import reporting_errors
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import find_component
from spacy_crfae.libraries import require
from spacy_crfae.workflow.output import CONFIG, MODEL
from spacy_crfae.workflow.pretraining.cache import TargetCache
from spacy_crfae.workflow.pretraining.targets import choose_tagger, load_tagger

app = typer.Typer(add_completion=False, no_args_is_help=True)

TextFolder = Annotated[Path, typer.Argument(help="A folder of .txt files.")]
Cache = Annotated[Path, typer.Option(help="Where the encoder's states wait for the teaching.")]
CACHE, CACHE_GIGABYTES = Path("~/.cache/spacy-crfae").expanduser(), 8


@app.command()
@reporting_errors
def label(
    text: TextFolder,
    lang: str = "en",
    parts: Annotated[
        int, typer.Option(help="How many parts of 500,000 characters to label, or -1 for all.")
    ] = -1,
    int8: Annotated[bool, typer.Option(help="Run the teacher in 8-bit integers.")] = True,
) -> None:
    """Have the teacher label the passages that have no labels yet."""
    ready = _ready_for(text, lang)
    left = labels.unlabelled_parts(text, ready.labels, spacy.load(ready.name)) if parts else []
    if left := left[: None if parts < 0 else parts]:
        require("spacy_curated_transformers", to="run the teacher")
        nlp = spacy.load(ready.teacher, enable=["transformer", "ner"])
        labels.label_parts(nlp, left, ready.labels, int8=int8)


@app.command()
@reporting_errors
def pretrain(text: TextFolder, lang: str = "en", cache: Cache = CACHE, seed: int = 0) -> None:
    """Pretrain a base on the labelled passages and on others, unless there is one already."""
    ready = _ready_for(text, lang)
    if (_folder(ready) / "base" / CONFIG).exists():
        typer.echo(f"Keeping {_folder(ready) / 'base'}. Delete it to pretrain again.")
        return
    spacy_crfae.pretrain(
        pretraining_texts(text, labels.read_labels(ready.labels), words=ready.pretraining_words),
        output=_folder(ready) / "base",
        lang=lang,
        vectors=f"vectors/{ready.name}.npz",
        passes=1,  # since the teaching goes on reconstructing
        cache=cache,
        cache_gb=CACHE_GIGABYTES,
        seed=seed,
    )


@app.command()
@reporting_errors
def train(
    text: TextFolder,
    lang: str = "en",
    fine_types: Annotated[str, typer.Option(help="A folder of annotation with finer labels.")] = "",
    cache: Cache = CACHE,
    passes: int = Teaching.passes,
    seed: int = 0,
) -> None:
    """Teach the base the labels."""
    ready, tagger = _ready_for(text, lang), choose_tagger(None, lang)
    texts = [one for some in labels.labelled_texts(text, ready.labels).values() for one in some]
    if not texts:
        raise InputError.at(text, None, "none of this text is labelled. Run the `label` step.")
    Teaching(
        ready=ready,
        texts=texts,
        base=str(_folder(ready) / "base"),
        tagger=load_tagger(tagger, lang) if tagger else None,
        cache=TargetCache(cache, gigabytes=CACHE_GIGABYTES),
        fine_types=Path(fine_types) if fine_types else None,
        passes=passes,
        seed=seed,
    ).run(_folder(ready))


@app.command("publish")
@reporting_errors
def publish_student(
    lang: str = "en",
    test_dir: Annotated[str, typer.Option(help="The annotated sets to calibrate on.")] = "",
) -> None:
    """Calibrate the student, and write it into the package."""
    ready = ReadyPipeline.of(lang)
    nlp = spacy.load(_folder(ready) / MODEL)
    if test_dir:
        sets = read_test_sets(ready, Path(test_dir), nlp)
        find_component(nlp).temperature = scoring.calibrate(nlp, sets)[0]
    else:
        typer.echo("With no --vars.test_dir, the confidences measure agreement with the teacher.")
    publish(nlp, ready)
    typer.echo(
        f"Wrote {ready.folder}. `python -m benchmarks ready_pipeline` brings its card up to date."
    )


def _ready_for(text: Path, lang: str) -> ReadyPipeline:
    if not any(text.glob("*.txt")):
        raise InputError.at(text, None, "there are no .txt files here. Set --vars.text_dir.")
    return ReadyPipeline.of(lang)


def _folder(ready: ReadyPipeline) -> Path:
    return Path("training", ready.name)


app()

"""The commands behind `spacy project run pretrained`. docs/other-languages.md has their options."""

from pathlib import Path

import typer

from pipelines.recipe.build import CACHE, Build
from pipelines.recipe.gold import Gold
from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.publishing import publish
from pipelines.recipe.vectors import AUTO
from spacy_crfae.cli.group import reporting_errors
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import load_pipeline
from spacy_crfae.workflow.output import MODEL

app = typer.Typer(add_completion=False, no_args_is_help=True)


# The project passes "" for a variable that is unset, so these paths are strings.
@app.command()
@reporting_errors
def build(
    text: Path,
    lang: str = "en",
    vectors: str = AUTO,
    english_dir: str = "",
    gold: str = "",
    gold_dev: str = "",
    gold_labels: str = "",
    encoder: str = "",
    types_dir: str = "",
    test_dir: str = "",
    label_parts: int = -1,
    work_dir: str = "",
    packages: Path = Path("packages"),
    cache: Path = CACHE,
    seed: int = 0,
    gpu_id: int = -1,
) -> None:
    """Build a ready pipeline and its wheel from TEXT, a file or a folder of .txt files."""
    ready = ReadyPipeline.of(lang)
    if not gold and (gold_dev or gold_labels):
        raise InputError("gold_dev and gold_labels need --vars.gold.")
    if gold and ready.teacher:
        raise InputError(f"{ready.name} takes no gold data. `spacy crfae train` starts from it.")
    if test_dir and not ready.test_sets:
        raise InputError(f"test_dir is not for {ready.name}. Set --vars.gold and --vars.gold_dev.")
    wheel = Build(
        ready=ready,
        text=text,
        folder=_folder(work_dir, ready),
        packages=packages,
        vectors=vectors,
        english=_path(english_dir),
        gold=Gold.read(Path(gold), _path(gold_dev), ready, gold_labels) if gold else None,
        encoder=encoder or None,
        fine_types=_path(types_dir),
        test_dir=_path(test_dir),
        label_parts=label_parts,
        cache=cache,
        seed=seed,
        gpu_id=gpu_id,
    ).run()
    typer.echo(f"Wrote {wheel}. Once it is installed, `train --lang {lang}` starts from it.")


@app.command("publish")
@reporting_errors
def publish_student(lang: str = "en", work_dir: str = "") -> None:
    """Replace the pipeline that this repository keeps with the one that was built."""
    ready = ReadyPipeline.of(lang)
    publish(load_pipeline(str(_folder(work_dir, ready) / MODEL)), ready)
    typer.echo(f"Wrote {ready.folder}. results/README.md has the command that redraws its card.")


def _path(option: str) -> Path | None:
    return Path(option) if option else None


def _folder(work_dir: str, ready: ReadyPipeline) -> Path:
    return _path(work_dir) or Path("training", ready.name)


if __name__ == "__main__":
    app()

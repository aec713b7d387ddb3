"""What the recipe downloads, through the project's scripts."""

import subprocess
import sys
from pathlib import Path

from pipelines.recipe.language import PIPELINES
from spacy_crfae.errors import InputError

_NEWS = Path("downloads", "news.jsonl")


def fetched(source: str) -> str:
    """A pipeline of the form downloads/NAME-VERSION is fetched if it is absent."""
    if Path(source).match("downloads/*-*") and not Path(source).exists():
        failure = f"{Path(source).name} could not be fetched. Put it in {source}."
        _run(["install_english.py", "--sources", source], failure)
    return source


def english_news() -> Path:
    if not _NEWS.exists():
        failure = "No English text could be fetched. Name your own with --vars.english_dir."
        _run(["extra_text.py", "news"], failure)
    return _NEWS


def _run(arguments: list[str], failure: str) -> None:
    script, *others = arguments
    if subprocess.run([sys.executable, PIPELINES.parent / "scripts" / script, *others]).returncode:
        raise InputError(failure)

"""The folder that a training command fills."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from spacy_crfae.errors import InputError

MODEL = "model-best"
CONFIG = "config.cfg"
TRAIN = "train.spacy"
DEV = "dev.spacy"
METRICS = "metrics.json"
_ENTRIES = (MODEL, CONFIG, TRAIN, DEV, METRICS)
_DRAFT = "unfinished-training"


def check_output(folder: Path, *, inputs: Iterable[Path], overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError.at(folder, None, "this is a file. --output names a folder.")
    for source in inputs:
        if any(source.resolve().is_relative_to(folder.resolve() / e) for e in (*_ENTRIES, _DRAFT)):
            raise InputError.at(source, None, "training would replace it. Use another --output.")
    if not overwrite and (earlier := [name for name in _ENTRIES if (folder / name).exists()]):
        problem = f"already holds {', '.join(earlier)}. Use another --output, or --overwrite."
        raise InputError.at(folder, None, problem)


@contextmanager
def training_output(folder: Path) -> Iterator[Path]:
    """Yield a folder to train in, whose results replace those in `folder` only on success.

    After a failure it stays, with the best checkpoint so far.
    """
    draft = folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
    except FloatingPointError as error:
        raise InputError(f"{error} Checkpoints so far are in {draft}.") from None
    for name in _ENTRIES:
        if (folder / name).exists():
            (folder / name).rename(draft / f"{name}.replaced")
        if (draft / name).exists():
            (draft / name).rename(folder / name)
    shutil.rmtree(draft)

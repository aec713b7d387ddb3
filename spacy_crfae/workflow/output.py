"""The folder that a training command fills, and the unfinished work that it keeps there."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from spacy_crfae.atomic import atomic_output
from spacy_crfae.errors import InputError
from spacy_crfae.hashing import digest_path

MODEL = "model-best"
LAST_MODEL = "model-last"
CONFIG = "config.cfg"
TRAIN = "train.spacy"
DEV = "dev.spacy"
RAW_TEXT = "raw_text.spacy"
PATTERNS = "training_patterns.jsonl"
METRICS = "metrics.json"
# The model comes last, so that the files that it names are there when it appears.
RESULTS = (TRAIN, DEV, RAW_TEXT, PATTERNS, CONFIG, METRICS, MODEL)
BARE_RESULTS = (METRICS, LAST_MODEL, MODEL)
# `train --distill` keeps its teacher in the first, and any teacher's labels are in the second.
TEACHER = "teacher"
LABELLED = "labelled"
# This holds a folder for each job that has not finished, named by the hash of the job.
UNFINISHED = "unfinished-training"
# In a job's folder, this file has the digest of the model that the job put in the output folder.
_PUBLISHED = "published"


def check_output(folder: Path, names: tuple[str, ...], *, overwrite: bool, job: str = "*") -> None:
    """Refuse a folder that holds results, unless this job left them there when it was stopped."""
    if folder.exists() and not folder.is_dir():
        raise InputError.at(folder, None, "this is a file. --output names a folder.")
    if overwrite or not (earlier := [name for name in names if (folder / name).exists()]):
        return
    if not _holds_model_of(job, folder):
        problem = f"already holds {', '.join(sorted(earlier))}"
        if _holds_model_of("*", folder):
            problem += ", from a stopped training that has other data or settings"
        raise InputError.at(folder, None, f"{problem}. Use another --output, or --overwrite.")


def is_free_for(folder: Path, *, job: str) -> bool:
    """Tell whether this job can put a model in the folder without replacing an earlier one."""
    return not (folder / MODEL).exists() or _holds_model_of(job, folder)


def _holds_model_of(job: str, folder: Path) -> bool:
    notes = folder.glob(f"{UNFINISHED}/{job}/{_PUBLISHED}")
    return any(note.read_text() == digest_path(folder / MODEL) for note in notes)


@contextmanager
def workspace(folder: Path) -> Iterator[Path]:
    """Lock the output folder, and yield an empty one in it that lasts as long as this block."""
    from filelock import FileLock, Timeout

    scratch, lock = folder / UNFINISHED / ".scratch", folder / UNFINISHED / ".lock"
    is_new = not folder.exists()
    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        held = FileLock(lock, blocking=False).acquire()
    except Timeout:
        raise InputError.at(folder, None, "another command is training here.") from None
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from None
    try:
        with held:
            shutil.rmtree(scratch, ignore_errors=True)  # a killed job leaves one
            scratch.mkdir()
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch)
    finally:
        with suppress(OSError):  # each of these stays if it holds anything
            lock.unlink(missing_ok=True)
            lock.parent.rmdir()
            if is_new:
                folder.rmdir()


def publish(names: tuple[str, ...], checkpoints: Path, scratch: Path, folder: Path) -> None:
    """Copy these entries to the output folder. An earlier one that has no successor is removed."""
    (checkpoints / _PUBLISHED).write_text(digest_path(checkpoints / MODEL))
    for name in names:
        source = next((one / name for one in (checkpoints, scratch) if (one / name).exists()), None)
        if source:
            with atomic_output(folder / name) as draft:
                (shutil.copytree if source.is_dir() else shutil.copyfile)(source, draft)
        elif not (folder / name).is_dir():
            (folder / name).unlink(missing_ok=True)

"""Find or download a corpus for the project workflow, and convert it to corpus/NAME/*.spacy."""

import hashlib
import itertools
import re
import urllib.request
from pathlib import Path
from typing import Annotated

import typer
from run_command import given_arguments

from spacy_crfae.atomic import atomic_output
from spacy_crfae.cli.gold import read_splits
from spacy_crfae.cli.group import reporting_errors
from spacy_crfae.cli.read_options import Lang, ReadOptions, with_read_options
from spacy_crfae.corpus.reading import write_docs
from spacy_crfae.errors import InputError

# These words name each split's file or folder, as in eng.testa or da_ddt-ud-dev.iob2.
SPLIT_WORDS = {
    "train": {"train", "training"},
    "dev": {"dev", "devel", "development", "valid", "validation", "val", "eval", "testa"},
    "test": {"test", "testb"},
}
HELD_OUT_SHARE = 0.15

WNUT17_URL = (
    "https://raw.githubusercontent.com/leondz/emerging_entities_17/"
    "e52a2d2a71ac1a051ca2d532eef28653c5c02603"
)
WNUT17_FILES = {
    "train": (
        "wnut17train.conll",
        "731820e13f71af324c6b55a1575ec2ce59fbaa2a0806f8f0400b98d56cd6a7a5",
    ),
    "dev": (
        "emerging.dev.conll",
        "e053b752b8155113ca66e7db08af5f2f5f43ab993694e4774f1ec5bad42312d8",
    ),
    "test": (
        "emerging.test.annotated",
        "2aa79b764e56ec9264a1b30fdd9b70195bd00ff400b62edd8f399d5f13c178f0",
    ),
}
LICENSED = {
    "conll2003": "CoNLL-2003 is licensed by Reuters, so it cannot be downloaded. Put your copy of "
    "eng.train, eng.testa and eng.testb",
    "ontonotes": "OntoNotes 5.0 is licensed by the LDC, so it cannot be downloaded. Put the "
    "folders train, development and test of your copy, with English files in CoNLL-2012 form,",
}

app = typer.Typer(help=__doc__)
DataDir = Annotated[str, typer.Option(help="Where the corpus is. By default, assets/CORPUS.")]


@app.command()
@reporting_errors
def fetch(corpus: str, data_dir: DataDir = "") -> None:
    if corpus == "wnut17" and not data_dir:
        download_wnut17(Path("assets/wnut17"))
    for split, path in find_splits(corpus, data_dir).items():
        typer.echo(f"{split}: {path}")


@app.command()
@reporting_errors
@with_read_options
def convert(
    corpus: str, data_dir: DataDir = "", lang: Lang = "en", *, read_options: ReadOptions
) -> None:
    docs = read_splits(find_splits(corpus, data_dir), lang, read_options, share=HELD_OUT_SHARE)
    for split, some in docs.items():
        write_docs(some, Path("corpus", corpus, f"{split}.spacy"))


def find_splits(corpus: str, data_dir: str) -> dict[str, Path]:
    """Find the file or folder of each split. A corpus that names no splits is all `train`."""
    if not re.fullmatch(r"\w+", corpus, re.ASCII):
        raise InputError(f"'{corpus}' will name a package, so use only letters, digits and _.")
    folder = Path(data_dir).expanduser() if data_dir else Path("assets", corpus)
    if corpus == "wnut17":
        found = {split: folder / name for split, (name, _) in WNUT17_FILES.items()}
        if all(path.is_file() for path in found.values()):
            return found
    found = _named_splits(folder)
    where = f"in {folder}, or name their folder with --vars.data_dir."
    if corpus in LICENSED and len(found) < len(SPLIT_WORDS):
        raise InputError(f"{LICENSED[corpus]} {where}")
    if corpus == "wnut17" and len(found) < len(SPLIT_WORDS):
        raise InputError(f"Put {', '.join(name for name, _ in WNUT17_FILES.values())} {where}")
    if not folder.exists():
        raise InputError(f"There is no corpus '{corpus}'. Put its annotation files {where}")
    if found and "train" not in found:
        raise InputError.at(
            folder, None, "has a dev or test file, but none with 'train' in its name."
        )
    return found or {"train": folder}


def _named_splits(folder: Path) -> dict[str, Path]:
    entries = sorted(folder.glob("[!.]*")) if folder.is_dir() else []
    found: dict[str, Path] = {}
    for entry, (split, words) in itertools.product(entries, SPLIT_WORDS.items()):
        if words.intersection(re.findall("[a-z]+", entry.name.lower())):
            if split in found:
                problem = f"both {found[split].name} and {entry.name} could be {split}. Keep one."
                raise InputError.at(folder, None, problem)
            if entry in found.values():
                raise InputError.at(entry, None, "its name suits two splits. Rename it.")
            found[split] = entry
    return found


def download_wnut17(folder: Path) -> None:
    for name, checksum in WNUT17_FILES.values():
        target = folder / name
        if target.is_file() and hashlib.sha256(target.read_bytes()).hexdigest() == checksum:
            continue
        url = f"{WNUT17_URL}/{name}"
        typer.echo(f"Downloading {url}")
        remedy = (
            "Try again, or fetch the files yourself and name their folder with --vars.data_dir."
        )
        try:
            with urllib.request.urlopen(url, timeout=60) as response:
                data = response.read()
        except OSError as error:
            raise InputError(f"The download failed: {error}. {remedy}") from None
        if hashlib.sha256(data).hexdigest() != checksum:
            raise InputError(f"{name} arrived with the wrong checksum. {remedy}")
        with atomic_output(target) as draft:
            draft.write_bytes(data)


if __name__ == "__main__":
    app(given_arguments())

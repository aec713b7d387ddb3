"""Outputs that would change an input, or an installed pipeline, are refused before any work."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from spacy.util import get_installed_models, get_package_path, is_package

from spacy_crfae.atomic import protect_inputs, refuse_uri
from spacy_crfae.errors import InputError

# A command writes to the parameters with these names, and reads its other `Path` parameters.
_OUTPUTS = ("output", "labelled", "cache")
# These parameters are inputs too. They are strings, because they may name an installed package.
_SOURCES = (
    "base",
    "compare",
    "encoder",
    "model",
    "models",
    "rival",
    "sources",
    "tagger",
    "teacher",
    "vectors",
)


def check_paths(arguments: dict[str, Any], fills: Collection[str] = ()) -> None:
    inputs = []
    for name, given in arguments.items():
        for value in given if isinstance(given, list) else [given]:
            if name not in _OUTPUTS and (isinstance(value, Path) or (name in _SOURCES and value)):
                refuse_uri(value)
                inputs += _files_read(value)
    for output in filter(None, map(arguments.get, _OUTPUTS)):
        protect_inputs(output, inputs, is_replaced=False)
        protect_installed(output, remedy="Write it somewhere else.")
    for pattern in fills:
        for entry in arguments["output"].glob(pattern):
            protect_inputs(entry, inputs)


def protect_installed(path: Path, *, remedy: str) -> None:
    """Refuse to write into an installed pipeline, which pip owns and others may be using."""
    for name in get_installed_models():
        if path.resolve().is_relative_to(get_package_path(name).resolve()):
            raise InputError.at(path, None, f"this is part of the installed {name}. {remedy}")


def _files_read(source: Path | str) -> list[Path]:
    if isinstance(source, str) and source.isidentifier() and is_package(source):
        return [Path(source), get_package_path(source)]
    path = Path(source)
    # Either file of a brat pair stands for both.
    is_brat = path.suffix in (".ann", ".txt") and path.with_suffix(".ann").exists()
    return [path.with_suffix(".ann"), path.with_suffix(".txt")] if is_brat else [path]

"""The input, cut into the same parts on every run."""

from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from spacy_crfae.corpus.containers.json_records import JSON_SUFFIXES
from spacy_crfae.corpus.containers.parquet import PARQUET_SUFFIXES
from spacy_crfae.corpus.reading import is_data
from spacy_crfae.errors import InputError
from spacy_crfae.scale import line_input, parquet_input, table_input
from spacy_crfae.scale.records import Record, Slice
from spacy_crfae.scale.stores import Location, entries

_FORMAT_OF_SUFFIX = {
    **dict.fromkeys(JSON_SUFFIXES, "jsonl"),
    **dict.fromkeys([".txt", ".text"], "text"),
    **dict.fromkeys(PARQUET_SUFFIXES, "parquet"),
    ".csv": "csv",
    ".tsv": "tsv",
}
_READERS = {"parquet": parquet_input, "csv": table_input, "tsv": table_input}
_READERS |= {"jsonl": line_input, "text": line_input}
# Spark and Dask leave these beside their output.
_MARKERS = ("_SUCCESS", "_metadata", "_common_metadata")


def input_files(path: Location) -> dict[str, Location]:
    """List the files to annotate, each under its name within `path`."""
    if not path.exists():
        raise InputError.at(path, None, "no such file or folder. Check the path.")
    path = path.absolute() if isinstance(path, Path) else path
    files = dict(_files_below(path)) if path.is_dir() else {path.name: path}
    for file in files.values():
        if isinstance(file, Path) and not file.is_file():
            raise InputError.at(file, None, "this is a broken link, or not a plain file.")
    return files


def plan_parts(
    files: dict[str, Location], *, format: str | None, size: int, encoding: str
) -> list[list[Slice]]:
    """Cut the files into parts of about `size` characters. Small files share a part."""
    wholes = [
        Slice(path=path, name=name, format=_format_of(path, format)) for name, path in files.items()
    ]
    parts: list[list[Slice]] = []
    filled = size
    for whole in tqdm(wholes, "Scanning", unit=" files", disable=None, leave=False):
        for piece in _READERS[whole.format].slices(whole, size, encoding):
            if filled + piece.size > size:
                parts.append([])
                filled = 0
            parts[-1].append(piece)
            filled += piece.size
    return parts


def read_part(part: list[Slice], encoding: str) -> Iterator[Record]:
    for piece in part:
        yield from _READERS[piece.format].read(piece, encoding)


def _files_below(folder: Location, within: str = "") -> Iterator[tuple[str, Location]]:
    for name, is_folder in entries(folder):
        if is_folder and is_data(f"{name}/"):
            yield from _files_below(folder / name, f"{within}{name}/")
        elif is_data(name) and name not in _MARKERS:
            yield within + name, folder / name


def _format_of(path: Location, given: str | None) -> str:
    suffix = path.suffix.lower()
    # A worker seeks to its slice, which a compressed file does not allow.
    if suffix == ".gz" or not (format := given or _FORMAT_OF_SUFFIX.get(suffix)):
        problem = (
            "expected a .jsonl, .txt, .csv, .tsv or .parquet file. Unpack it if it is compressed, "
            "move it if it is not input, or else name its format with --input-format."
        )
        raise InputError.at(path, None, problem)
    return format

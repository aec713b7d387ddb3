"""The input, cut into the same parts on every run."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from spacy_crfae.corpus.containers.json_records import JSON_SUFFIXES
from spacy_crfae.corpus.containers.parquet import PARQUET_SUFFIXES
from spacy_crfae.corpus.reading import is_data, is_visible
from spacy_crfae.errors import InputError
from spacy_crfae.scale import document_input, line_input, parquet_input, table_input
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
_READERS |= {"jsonl": line_input, "text": line_input, document_input.DOCUMENT: document_input}
# Spark and Dask leave these beside their output.
_MARKERS = ("_SUCCESS", "_metadata", "_common_metadata")


def input_files(path: Location, *, takes_all: bool = False) -> dict[str, Location]:
    """List the files to read, each under its name within `path`.

    `takes_all` adds notes such as a README, and whatever is not a plain file.
    """
    if not path.exists():
        raise InputError.at(path, None, "no such file or folder. Check the path.")
    path = path.absolute() if isinstance(path, Path) else path
    files = (
        dict(_files_below(path, is_visible if takes_all else is_data))
        if path.is_dir()
        else {path.name: path}
    )
    for file in () if takes_all else files.values():
        if isinstance(file, Path) and not file.is_file():
            raise InputError.at(file, None, "this is a broken link, or not a plain file.")
    return files


def plan_parts(
    files: dict[str, Location], *, format: str | None, size: int, encoding: str
) -> list[list[Slice]]:
    """Cut the files into parts of about `size` characters. Small files share a part."""
    wholes = [
        Slice(path=path, name=name, format=format_of(path, format)) for name, path in files.items()
    ]
    progress = tqdm(wholes, "Scanning", unit=" files", disable=None, leave=False)
    return into_parts((one for whole in progress for one in slices_of(whole, size, encoding)), size)


def slices_of(whole: Slice, size: int, encoding: str) -> Iterator[Slice]:
    return _READERS[whole.format].slices(whole, size, encoding)


def into_parts(pieces: Iterable[Slice], size: int) -> list[list[Slice]]:
    parts: list[list[Slice]] = []
    filled = 0
    for piece in pieces:
        if not parts or filled + piece.size > size:
            parts.append([])
            filled = 0
        parts[-1].append(piece)
        filled += piece.size
    return parts


def read_part(part: list[Slice], encoding: str) -> Iterator[Record]:
    for piece in part:
        yield from _READERS[piece.format].read(piece, encoding)


def _files_below(
    folder: Location, is_wanted: Callable[[str], bool], within: str = ""
) -> Iterator[tuple[str, Location]]:
    for name, is_folder in entries(folder):
        if is_folder and is_wanted(f"{name}/"):
            yield from _files_below(folder / name, is_wanted, f"{within}{name}/")
        elif not is_folder and is_wanted(name) and name not in _MARKERS:
            yield within + name, folder / name


def format_of(path: Location, given: str | None) -> str:
    suffix = path.suffix.lower()
    # A worker seeks to its slice, which a compressed file does not allow.
    if suffix == ".gz" or not (format := given or _FORMAT_OF_SUFFIX.get(suffix)):
        problem = (
            "expected a .jsonl, .txt, .csv, .tsv or .parquet file. Unpack it if it is compressed, "
            "move it if it is not input, or else name its format with --input-format."
        )
        raise InputError.at(path, None, problem)
    return format

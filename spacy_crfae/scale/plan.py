"""The input, cut into the same parts on every run."""

from collections.abc import Iterator
from dataclasses import replace

from tqdm import tqdm

from spacy_crfae.corpus.json_records import JSON_SUFFIXES
from spacy_crfae.corpus.parquet import PARQUET_SUFFIXES
from spacy_crfae.corpus.reading import annotation_files, is_data
from spacy_crfae.corpus.report import Report
from spacy_crfae.corpus.symbol_runs import TOO_MANY_SYMBOLS, has_long_symbol_run
from spacy_crfae.errors import InputError
from spacy_crfae.scale import line_input, parquet_input, table_input
from spacy_crfae.scale.records import Record, Slice
from spacy_crfae.scale.stores import Location, StorePath

_FORMAT_OF_SUFFIX = {
    **dict.fromkeys(JSON_SUFFIXES, "jsonl"),
    **dict.fromkeys([".txt", ".text"], "text"),
    **dict.fromkeys(PARQUET_SUFFIXES, "parquet"),
    ".csv": "csv",
    ".tsv": "tsv",
}
# Spark and Dask leave these beside their output.
_MARKERS = ("_SUCCESS", "_metadata", "_common_metadata")


def input_files(path: Location) -> dict[str, Location]:
    """List the files to annotate, each under its name within `path`."""
    if isinstance(path, StorePath):
        if path.is_file():
            return {path.name: path}
        if not (names := path.files()):
            raise InputError.at(path, None, "no such file or folder. Check the URI.")
        wanted = (name for name in names if is_data(name) and name.split("/")[-1] not in _MARKERS)
        return {name: path / name for name in wanted}
    root = path if path.is_dir() else path.parent
    files = [file for file in annotation_files(path, Report()) if file.name not in _MARKERS]
    return {file.relative_to(root).as_posix(): file.absolute() for file in files}


def plan_parts(
    files: dict[str, Location], *, format: str | None, size: int, encoding: str
) -> list[list[Slice]]:
    """Cut the files into parts of about `size` characters. Small files share a part."""
    formats = {name: _format_of(path, format) for name, path in files.items()}
    parts: list[list[Slice]] = []
    filled = size
    for name, path in tqdm(files.items(), "Scanning", unit=" files", disable=None, leave=False):
        if formats[name] == "parquet":
            slices = parquet_input.slices(path, name, size=size)
        else:
            reader = table_input if formats[name] in ("csv", "tsv") else line_input
            slices = reader.slices(path, name, formats[name], size=size, encoding=encoding)
        for piece in slices:
            if filled + piece.size > size:
                parts.append([])
                filled = 0
            parts[-1].append(piece)
            filled += piece.size
    return parts


def read_part(part: list[Slice], encoding: str) -> Iterator[Record]:
    for piece in part:
        if piece.format == "parquet":
            records = parquet_input.read(piece)
        elif piece.table:
            records = table_input.read(piece, piece.table, encoding)
        else:
            records = line_input.read(piece, encoding)
        for record in records:
            text = record.fields.get("text") if isinstance(record.fields, dict) else None
            would_stall = isinstance(text, str) and has_long_symbol_run(text)
            yield replace(record, problem=TOO_MANY_SYMBOLS) if would_stall else record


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

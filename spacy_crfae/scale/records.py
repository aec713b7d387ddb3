"""What bulk annotation reads: slices of files, and the records in them."""

import importlib.util
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy_crfae.errors import InputError

_EXCERPT_LENGTH = 200


@dataclass(frozen=True, kw_only=True)
class Slice:
    """Consecutive lines or rows, which can be read without reading the whole file."""

    path: Path
    name: str  # the path within the input
    format: str
    position: int  # where to seek, or the row group
    first: int  # the number of its first line or row in the file, from 1
    count: int
    size: int  # about how many characters


@dataclass(frozen=True)
class Record:
    source: Slice
    number: int
    fields: Any  # or the line, if that cannot be parsed
    problem: str | None = None

    def as_reject(self, cause: str) -> dict[str, Any]:
        unit = "row" if self.source.format == "parquet" else "line"
        excerpt = str(self.fields)[:_EXCERPT_LENGTH]
        reject = {"file": self.source.name, unit: self.number, "cause": cause, "excerpt": excerpt}
        if isinstance(self.fields, dict) and isinstance(self.fields.get("id"), str | int):
            reject["id"] = self.fields["id"]
        return reject


def require_parquet() -> None:
    if importlib.util.find_spec("pyarrow") is None:
        raise InputError("Parquet needs pyarrow. Install spacy-crfae with its `parquet` extra.")

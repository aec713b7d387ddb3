"""What bulk annotation reads: slices of files, and the records in them."""

from dataclasses import dataclass, field
from typing import Any

from spacy_crfae.scale.stores import Location

_EXCERPT_LENGTH = 200


@dataclass(frozen=True)
class Table:
    """How the rows of a CSV or TSV file are laid out."""

    columns: tuple[str, ...] = ()
    separator: str = ","
    has_quoting: bool = True
    has_space_after_separator: bool = False


@dataclass(frozen=True, kw_only=True)
class Slice:
    """Consecutive lines or rows, which can be read without reading the whole file."""

    path: Location
    name: str  # the path within the input
    format: str
    position: int = 0  # where to seek, or the row group
    first: int = 1  # the number of its first line or row in the file, from 1
    count: int = 0
    size: int = 0  # about how many characters
    table: Table = field(default_factory=Table)
    number: int = 0  # of its file among the input's, from 1, where that stands for the name
    problem: str | None = None  # why a file cannot be read at all


@dataclass(frozen=True)
class Record:
    source: Slice
    number: int
    fields: Any  # or the line, if that cannot be parsed
    problem: str | None = None

    @property
    def unit(self) -> str:
        return "row" if self.source.format == "parquet" else "line"

    def as_reject(self, cause: str) -> dict[str, Any]:
        excerpt = str(self.fields)[:_EXCERPT_LENGTH]
        reject = {
            "file": self.source.name,
            self.unit: self.number,
            "cause": cause,
            "excerpt": excerpt,
        }
        if isinstance(self.fields, dict) and isinstance(self.fields.get("id"), str | int):
            reject["id"] = self.fields["id"]
        return reject

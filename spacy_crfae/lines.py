"""Text files, read line by line, with one clear error for each way in which that can fail."""

import gzip
import itertools
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from spacy_crfae.errors import InputError

MAX_LINE_LENGTH = 1_000_000
ENCODING_REMEDY = (
    "Save it as UTF-8 text, or name its encoding with --encoding (such as cp1252 or utf-16)."
)
_CODE_FENCE = re.compile(r"\s*```\w*\s*")
_LINES_BEFORE_FENCE = 5
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def read_lines(
    path: Path,
    *,
    encoding: str = "utf-8",
    max_length: int = MAX_LINE_LENGTH,
    encoding_remedy: str = ENCODING_REMEDY,
    length_remedy: str = "",
) -> Iterator[tuple[int, str]]:
    """Yield each line's number from 1 and its text, which keeps its line ending as it was saved.

    A file whose name ends in `.gz` is unpacked. The remedies end the messages of the errors.
    """
    number = None
    not_text = f"this is not {encoding} text. {encoding_remedy}"
    try:
        with open_text(path, encoding) as stream:
            for number in itertools.count(1):
                if not (line := next_line(stream, max_length)):
                    return
                if is_undecoded(line):
                    raise InputError.at(path, number, not_text)
                if is_too_long(line, max_length):
                    problem = f"the line is longer than the limit of {max_length:,} characters."
                    raise InputError.at(path, number, f"{problem} {length_remedy}".rstrip())
                # Files that were joined together have byte-order marks in the middle too.
                yield number, line.removeprefix("\ufeff")
    except UnicodeError:
        raise InputError.at(path, number, not_text) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError.at(path, None, f"this is a damaged gzip file ({error}).") from None
    except OSError as error:
        raise InputError.at(path, None, f"cannot be read: {error.strerror}.") from None


def open_text(path: Any, encoding: str) -> TextIO:
    """Open a file, here or in a store, so that a bad byte spoils only its own line."""
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding=encoding, errors="surrogateescape", newline="")
    return path.open(encoding=encoding, errors="surrogateescape", newline="")


def next_line(stream: TextIO, max_length: int) -> str:
    """Read a line, but stop just past the limit, so that a huge one takes no time or memory."""
    return stream.readline(max_length + len("\r\n"))


def is_too_long(line: str, max_length: int) -> bool:
    return len(line) > max_length and len(line.rstrip("\r\n")) > max_length


def is_undecoded(line: str) -> bool:
    # UTF-16 that is read as UTF-8 shows as NUL characters.
    return "\0" in line or (not line.isascii() and bool(_UNDECODED_BYTE.search(line)))


def content_suffix(path: Path) -> str:
    """The suffix that tells what a file holds: `.jsonl` for both `a.JSONL` and `a.jsonl.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def has_code_fence(opening: Sequence[str], path: Path) -> bool:
    """Whether a file with these first lines is a language model's reply, saved whole."""
    # In a table, a fence further down lies within a cell.
    count = 1 if content_suffix(path) in (".csv", ".tsv") else _LINES_BEFORE_FENCE
    return any(map(_CODE_FENCE.fullmatch, opening[:count]))


def within_fences(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Blank the lines outside code fences, so that each line keeps its number."""
    is_inside = False
    for number, line in lines:
        is_fence = bool(_CODE_FENCE.fullmatch(line))
        is_inside ^= is_fence
        yield number, line if is_inside and not is_fence else "\n"

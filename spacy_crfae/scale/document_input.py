"""Files that are one record each, for `redact`."""

from collections.abc import Iterator
from dataclasses import replace

from spacy_crfae.lines import is_undecoded, open_text
from spacy_crfae.redaction.layout import is_json
from spacy_crfae.scale.line_input import MAX_LINE_LENGTH
from spacy_crfae.scale.records import Record, Slice

DOCUMENT = "document"
SUFFIXES = (".txt", ".text", ".md", ".markdown", ".html", ".htm", ".xhtml", ".xml", ".json", ".log")
# A file counts for at least this much, which bounds the number of them in a part.
_SMALLEST_FILE = 1_000


def slices(whole: Slice, size: int, encoding: str) -> Iterator[Slice]:
    yield replace(whole, count=1, size=max(len(_text(whole, encoding) or ""), _SMALLEST_FILE))


def read(source: Slice, encoding: str) -> Iterator[Record]:
    text, problem = _text(source, encoding), source.problem
    if not problem and (text is None or is_undecoded(text)):
        problem = f"this is not {encoding} text. See --encoding"
    elif source.path.suffix.lower() == ".json" and not problem and not is_json(text or ""):
        problem = "this is not one JSON value. For JSON Lines, give --input-format jsonl"
    yield Record(source, 1, {"text": text}, problem)


def _text(source: Slice, encoding: str) -> str | None:
    """One that is far too long is cut off, and is refused for its length."""
    if source.problem:
        return None
    try:
        with open_text(source.path, encoding) as stream:
            return stream.read(MAX_LINE_LENGTH).removeprefix("\ufeff")
    except UnicodeError:
        return None

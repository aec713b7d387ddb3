"""What every format is read into: tagged words, or a text with spans."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc

from spacy_crfae.errors import InputError

INCORRECT_SPANS_KEY = "incorrect_spans"
# All that a token needs, beside its word and spacing, to train an entity recogniser.
ENTITY_ATTRIBUTES = ("SENT_START", "ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID")


class Place(NamedTuple):
    path: Path
    line: int | None = None
    # The position in a JSON array, where many records may share a line.
    record: int | None = None

    @property
    def position(self) -> str:
        numbers = (("line", self.line), ("record", self.record))
        return ", ".join(f"{name} {number}" for name, number in numbers if number)

    def __str__(self) -> str:
        return f"{self.path}, {self.position}" if self.position else str(self.path)

    def error(self, problem: str) -> InputError:
        return InputError.at(str(self), None, problem)


@dataclass(slots=True)
class TaggedSentence:
    """Words with their tags as the file spells them, and the line that each came from."""

    words: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    spaces: list[bool] | None = None
    starts_document: bool = False
    record: int | None = None


class TextSpan(NamedTuple):
    start: int
    end: int
    label: str
    place: Place
    # The tool's own copy of the span's text, against which the offsets are checked.
    quote: str | None = None


@dataclass(slots=True)
class SpannedText:
    place: Place
    text: str
    entities: list[TextSpan] = field(default_factory=list)
    # Known not to be entities of that label.
    incorrect: list[TextSpan] = field(default_factory=list)
    # Stretches to leave unannotated.
    unknown: list[TextSpan] = field(default_factory=list)
    # Whether the text outside the entities is unannotated, rather than O.
    is_partial: bool = False
    # The tokens that the annotator saw, where the file gives them.
    words: list[str] | None = None


class SourcedDoc(NamedTuple):
    doc: Doc
    place: Place
    # The line of each token, where the file gives tokens.
    token_lines: list[int] | None = None

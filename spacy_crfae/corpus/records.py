"""What every format is read into: tagged words, or a text with spans."""

from dataclasses import dataclass, field
from enum import Enum, auto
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
    # With --nested, each token's further tags, from the outside in.
    inner_tags: list[tuple[str, ...]] = field(default_factory=list)


class TextSpan(NamedTuple):
    start: int
    end: int
    label: str
    place: Place
    # The tool's own copy of the span's text, against which the offsets are checked.
    quote: str | None = None
    entity_id: str = ""  # which all mentions of one entity share
    # The annotator of a corpus for anonymisation said that it need not be hidden.
    is_no_mask: bool = False


class Guesses(Enum):
    """How the spans of a task that `suggest` wrote stand to the guesses that it came with."""

    UNCHANGED = auto()
    CHANGED = auto()
    UNLISTED = auto()


@dataclass(slots=True, eq=False)
class SpannedText:
    """A text with the spans that were marked in it."""

    place: Place
    text: str
    entities: list[TextSpan] = field(default_factory=list)
    # These spans are known not to be entities of their label.
    incorrect: list[TextSpan] = field(default_factory=list)
    # These stretches are to be left unannotated.
    unknown: list[TextSpan] = field(default_factory=list)
    # Whether the text outside the entities is unannotated, rather than O.
    is_partial: bool = False
    # The tokens that the annotator saw, where the file gives them.
    words: list[str] = field(default_factory=list)
    # Offsets into the text, where the file gives sentences.
    sentence_starts: list[int] = field(default_factory=list)
    has_unknown_spaces: bool = False
    # Records with the same text and task id are copies. It is "" if a tool's export gives no id,
    # and None in a format that has no copies.
    task_id: str | None = None
    # Whether what later copies add is only doubted, and not taken as further entities.
    overrules_copies: bool = False
    guesses: Guesses | None = None
    # Whether the tool says that a person has approved it.
    is_confirmed: bool = False


class SourcedDoc(NamedTuple):
    doc: Doc
    place: Place
    # The line of each token, where the file gives tokens.
    token_lines: list[int] | None = None

"""What the user may say about an annotation file. Whatever is left out is worked out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from spacy_crfae.corpus.formats import FORMATS
from spacy_crfae.errors import InputError

__all__ = ["FORMATS", "ReadOptions"]


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    # A number counted from 1, a name in the header, or a key in a JSON record.
    word_column: int | str | None = None
    tag_column: int | str | None = None
    # What the integer tags 0, 1, 2... stand for.
    labels: Sequence[str] | None = None
    encoding: str = "utf-8"
    strict: bool = False
    # Keep an entity that ends within a token, by cutting the token there. For scoring alone.
    cuts_tokens: bool = False
    # New names for the data's labels. The name "O" drops a label.
    map_labels: Mapping[str, str] = field(default_factory=dict)
    # Keep entities inside others, in the span group "sc".
    nested: bool = False
    # Take suggestions that came back unchanged as approved by a person.
    reviewed: bool = False
    # Keep the spans that a corpus for anonymisation says need not be hidden.
    keep_no_mask: bool = False

    def __post_init__(self) -> None:
        if self.format is not None and self.format not in FORMATS:
            raise InputError(f"--format {self.format} is unknown. Use one of {', '.join(FORMATS)}.")
        if not all(old.strip() and new.strip() for old, new in self.map_labels.items()):
            raise InputError("A name in map_labels is empty. To drop a label, map it to O.")
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise InputError(
                f"--encoding {self.encoding} is unknown. "
                "Use one of Python's names, such as cp1252, latin-1 or utf-16."
            ) from None

"""What is found in a text that is more than its words."""

from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    INLINE = 0  # markup that a sentence runs through, such as <b>
    EDGE = 1  # markup that ends an entity, such as </td>. It may be empty.
    ASIDE = 2  # text, not markup, that interrupts a sentence, such as a link's title


class Mark(NamedTuple):
    start: int
    end: int
    kind: Kind

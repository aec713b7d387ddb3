"""URLs and email addresses, which hold no markup and no separators."""

import re
from collections.abc import Iterator

# Each alternative can start only where a run of its own characters does, which keeps this linear.
_ADDRESS = re.compile(
    r"""
      (?<![\w.+%-]) (?:mailto:)? [^\W_][\w.+%'-]{0,63} @ [\w-]+ (?:\.[\w-]+)+
    | (?: (?<![A-Za-z0-9]) (?: [A-Za-z][A-Za-z0-9+]{1,40}:// | www\. )
        | (?<![\w.-]) [\w-]+ (?:\.[\w-]+)*? \.[a-z]{2,63} (?=/) )
      (?: [^\s<>"\u201c\u201d\u00ab\u00bb|\\{}`()\[\],;\u3001\u3002]
        | [,;](?![A-Z]) | \([^\s()<>"]*\) | \[\] )+
    """,
    re.VERBOSE,
)
_AFTERWARDS = ".,;:!?'\u2019*_~"


def may_hold_address(text: str) -> bool:
    return "@" in text or "/" in text or "www." in text


def find_addresses(text: str) -> Iterator[tuple[int, int]]:
    """The bounds of each, without the punctuation that follows it."""
    for match in _ADDRESS.finditer(text) if may_hold_address(text) else ():
        yield match.start(), match.start() + len(match[0].rstrip(_AFTERWARDS))

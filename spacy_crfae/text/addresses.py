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
_HINT = re.compile(r"[@/.](?<!<.)(?:(?<!\.)|(?<=www\.))[^ ]*")
_AFTERWARDS = ".,;:!?'\u2019*_~"


def find_addresses(text: str) -> Iterator[tuple[int, int]]:
    """The bounds of each, without the punctuation that follows it."""
    end = 0
    # The full pattern is slow, so it reads only the stretches between spaces that have a hint.
    while hint := _HINT.search(text, end):
        start, end = max(text.rfind(" ", end, hint.start()), end), hint.end()
        for match in _ADDRESS.finditer(text, start, end):
            yield match.start(), match.start() + len(match[0].rstrip(_AFTERWARDS))

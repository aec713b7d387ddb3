"""One spelling for the many ways in which the same characters are written."""

import codecs
import html
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from html.entities import html5
from typing import NamedTuple

# The soft hyphen, zero-width spaces and marks of direction. Joiners spell words in some scripts.
INVISIBLE = "\u00ad\u034f\u061c\u180e\u200b\u200e\u200f\ufeff" + "".join(
    map(chr, [*range(0x202A, 0x202F), *range(0x2060, 0x2070)])
)
# No-break spaces and hyphens, ligatures, and full-width, half-width and mathematical letters.
# All of NFKC would go too far, and turn "Acme™" into "AcmeTM".
_VARIANTS = "\u00a0\u2007\u2010\u2011\u202f\u3000\ufb00-\ufb06\uff01-\uffee\U0001d400-\U0001d7ff"
_VARIANT = re.compile(f"[{INVISIBLE}{_VARIANTS}]")
_LATIN_JOINER = re.compile("[\u200c\u200d](?<=[A-Za-z\u00c0-\u024f].)")
_BEYOND_LATIN_1 = re.compile("[^\0-\u02ff]+")
_MOST_ACCENTS = 30  # on one letter. Normalising more takes quadratic time.

_HEX = "[0-9a-fA-F]"
_ESCAPE = re.compile(
    rf"""
      &(?:amp;){{0,2}}(?:\#[0-9]{{1,7}}|\#[xX]{_HEX}{{1,6}}|[A-Za-z][A-Za-z0-9]{{1,30}});
    | \\(?:
        (?P<path>(?<=\b[A-Za-z]:\\)(?![nrt](?![a-z]))[^\s"]*)  # C:\new has no escape
      | u[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}}
      | u(?![dD][89a-fA-F]){_HEX}{{4}}
      | x[a-f][0-9a-f]
      | [nrt!-/:-@\[-`{{-~]
    )""",
    re.VERBOSE,
)

_Change = tuple[int, int, str]  # a start, an end, and what takes their place


class Respelt(NamedTuple):
    text: str
    offsets: Sequence[int]  # where each of its characters began, and then the original's length


def plain_spelling(text: str) -> str:
    return respell(text).text


def respell(text: str) -> Respelt:
    """Decode escapes, drop invisible characters, undo variant forms, and compose accents."""
    found = Respelt(text, range(len(text) + 1))
    if "\\" in text or "&" in text:
        found = _changed(found, _decoded)
    if not found.text.isascii():
        found = _changed(found, _without_variants)
        if "\u200c" in found.text or "\u200d" in found.text:
            found = _changed(found, _without_joiners)
        if not unicodedata.is_normalized("NFC", found.text):
            found = _changed(found, _composed)
    return found


def find_escapes(text: str) -> Iterator[tuple[int, int]]:
    """The bounds of each `&eacute;` or `\\u00e9`."""
    return ((start, end) for start, end, _ in _decoded(text))


def _changed(before: Respelt, find: Callable[[str], Iterator[_Change]]) -> Respelt:
    text, old = before
    parts: list[str] = []
    offsets: list[int] = []
    done = 0
    for start, end, new in find(text):
        parts += text[done:start], new
        offsets += old[done:start]
        offsets += [old[start]] * len(new)
        done = end
    return Respelt("".join(parts) + text[done:], [*offsets, *old[done:]]) if parts else before


def _decoded(text: str) -> Iterator[_Change]:
    for match in _ESCAPE.finditer(text):
        if match["path"] is None and (decoded := _decode(match[0])) is not None:
            yield *match.span(), decoded


def _decode(escape: str) -> str | None:
    if escape[0] == "&":
        name = escape[1:]
        while name.startswith("amp;") and name != "amp;":
            name = name.removeprefix("amp;")
        return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name)
    if not escape[1].isalpha():
        return escape[1]
    # JSON writes a character beyond 16 bits as two halves, which UTF-16 joins.
    return (
        codecs.decode(escape, "unicode_escape").encode("utf-16", "surrogatepass").decode("utf-16")
    )


def _without_variants(text: str) -> Iterator[_Change]:
    for match in _VARIANT.finditer(text):
        plain = "" if match[0] in INVISIBLE else unicodedata.normalize("NFKC", match[0])
        yield *match.span(), plain.replace("\N{HYPHEN}", "-").replace(" \u0304", "\u00af")


def _without_joiners(text: str) -> Iterator[_Change]:
    return ((*match.span(), "") for match in _LATIN_JOINER.finditer(text))


def _composed(text: str) -> Iterator[_Change]:
    for run in _BEYOND_LATIN_1.finditer(text):
        start = run.start()
        if start and _attaches(text[start]) and not text[start - 1].isspace():
            start -= 1
        for end in range(start + 1, run.end() + 1):
            if end == run.end() or not _attaches(text[end]) or end - start > _MOST_ACCENTS:
                if (letter := unicodedata.normalize("NFC", text[start:end])) != text[start:end]:
                    yield start, end, letter
                start = end


def _attaches(character: str) -> bool:
    """Whether it is an accent, or a later part of a Korean syllable."""
    return unicodedata.category(character)[0] == "M" or "\u1160" <= character <= "\u11ff"

"""Footnote marks, and the notations of wikis, forums and LaTeX."""

import re
from collections.abc import Iterator

from spacy_crfae.text.markup.marks import Kind, Mark

# A number of four digits in brackets is a year, and the [s] of "[s]he" is part of a word.
_FOOTNOTE = re.compile(
    r"""\[(?:
        (?:(?:[Nn]ote|nb|n|N|fn|lower-alpha)[ ]?)?\d{1,3}(?:[ ]?[,;\u2013-][ ]?\d{1,3}){0,20}\]
          (?::[\u200a]?\d{1,4}(?:[\u2013-]\d{1,4})?)?
      | (?:\^[\w-]{1,32}|[a-z]|[a-z]{3,20}(?:[ ][a-z]{2,20})?[ ]needed|edit|update|dead[ ]link
           |(?:by[ ]|according[ ]to[ ])?wh(?:o|om|en|ich|y|ere)\?|[*\u2020])\](?![a-z])
      | /?(?:b|i|u|s|url|quote|color|size|code)(?:=(?:https?:|\#|\d)[^\[\]\s]*)?\](?![a-z])
    )(?!\((?:https?:|/))""",
    re.VERBOSE,
)
_SUPERSCRIPTS = "\u00b9\u00b2\u00b3\u2070\u2074-\u2079\u2020\u2021"
# After three letters or after punctuation, which leaves "km²" alone.
_RAISED = re.compile(
    rf"[{_SUPERSCRIPTS}](?:(?<=[^\W\d_]{{3}}.)|(?<=[.,;:!?\"\u201d].))[{_SUPERSCRIPTS}]*"
)
_WIKI_LINK = re.compile(r"\[\[(?:(?P<target>[^\[\]|\n]{1,255})\|)?(?P<text>[^\[\]\n]{1,255})\]\]")
_OUTER_LINK = re.compile(r"\[https?://[^\s\[\]]+ (?P<text>[^\[\]\n]{1,255})\]")
_WIKI_BOLD = re.compile(
    r"''(?<![\w']'')'{0,3}(?P<text>[^\s'](?:[^'\n]|'(?!')){0,255})(?<!\s)'{2,5}"
)
_COMMAND = re.compile(r"[\\\t](?:ext(?<=\t...)|text|emph|underline)[a-z]{0,2}\{(?P<text>[^{}]*)\}")
_HEADING = re.compile(r"==(?<!===)={0,4}(?P<text>[^=\n]{1,255})={2,6}(?=[ \t\r]*(?:\n|\Z))")


def find(text: str) -> Iterator[Mark]:
    if "[" in text:
        yield from (Mark(*match.span(), Kind.INLINE) for match in _FOOTNOTE.finditer(text))
        yield from _around_text(_OUTER_LINK, text)
        for link in _WIKI_LINK.finditer(text):
            if link["target"]:
                yield Mark(link.start(), link.start("target"), Kind.INLINE)
                yield Mark(*link.span("target"), Kind.ASIDE)
            yield Mark(max(link.start(), link.end("target")), link.start("text"), Kind.INLINE)
            yield Mark(link.end("text"), link.end(), Kind.INLINE)
    if not text.isascii():
        yield from (Mark(*match.span(), Kind.INLINE) for match in _RAISED.finditer(text))
    if "''" in text:
        yield from _around_text(_WIKI_BOLD, text)
    if "{" in text:
        yield from _around_text(_COMMAND, text)
    if "==" in text:
        yield from _around_text(_HEADING, text, Kind.EDGE)


def _around_text(pattern: re.Pattern, text: str, kind: Kind = Kind.INLINE) -> Iterator[Mark]:
    for match in pattern.finditer(text):
        yield Mark(match.start(), match.start("text"), kind)
        yield Mark(match.end("text"), match.end(), kind)

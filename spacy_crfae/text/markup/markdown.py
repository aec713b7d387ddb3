"""Markdown, and the like of it in plain emails."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from spacy_crfae.text.markup.marks import Kind, Mark

_LINE_START = re.compile(
    r"""\n[ \t]*(?P<quotes>(?:>[ \t]*)*)(?:
        (?P<rule>(?:[-=*_~+:|][ \t]*){3,200}(?=\r?\n)|(?:```|~~~)[\w+-]*(?=[ \t]*\r?\n))
      | (?P<heading>\#{1,6})[ \t]
      | (?P<bullet>[-*+\u2022](?:[ ]\[[ xX]\])?)[ \t]
      | (?P<number>[0-9]{1,3}[.)])[ \t]
      | (?P<label>\[[^\[\]\n]{1,64}\]:)[ \t]
      | (?<=[> \t])(?<=>)|(?<=>[ ])
    )""",
    re.VERBOSE,
)
_LINK = re.compile(
    r"""\[(?P<text>(?:[^\[\]]|\[[^\[\]]*\]){0,1000})\](?:
        \((?:<(?P<enclosed>[^<>\n]*)>|(?P<target>(?:[^\s()]|\([^\s()]*\)){0,4000}))
          (?:[ ]+["'](?P<title>[^"\n]{1,300}?)["'])?\)
      | \[(?P<label>[\w -]{0,64})\]
    )""",
    re.VERBOSE,
)
_LIKE_TARGET = re.compile(r"[/.#:_]|^[^A-Z]*$")
_DELIMITER = re.compile(r"\*\**|__*|``*|~~+|\n[ \t\r]*\n")


def find(text: str) -> Iterator[Mark]:
    yield from _line_starts(text)
    if "](" in text or "][" in text:
        yield from _links(text)
    if "*" in text or "_" in text or "`" in text or "~~" in text:
        yield from _emphasis(text)


def link_targets(text: str, first: int = 0, last: int | None = None) -> Iterator[tuple[int, int]]:
    """The bounds of each address that follows a link's text in round brackets."""
    for link in _LINK.finditer(text, first, len(text) if last is None else last):
        yield from (link.span(name) for name in ("target", "enclosed") if link[name])
        if "[" in link["text"]:
            yield from link_targets(text, *link.span("text"))


def _line_starts(text: str) -> Iterator[Mark]:
    framed, numbers = f"\n{text}\n", []
    lines = list(_LINE_START.finditer(framed))
    is_list = sum(line.lastgroup == "bullet" for line in lines) > 1
    for line in lines:
        if line["quotes"]:  # a quoted email wraps its lines in the middle of a sentence
            yield Mark(line.start("quotes") - 1, line.end("quotes") - 1, Kind.INLINE)
        if (part := line.lastgroup) in (None, "quotes"):
            continue
        before = framed[max(line.start() - 3, 0) : line.start()].rstrip(" \r")
        if part == "bullet" and not is_list and before[-1:].isalnum():  # a dash, in wrapped prose
            continue
        mark = Mark(line.start(part) - 1, line.end(part) - 1, Kind.EDGE)
        if part == "number":
            numbers.append((int(line[part][:-1]), mark))
        elif part == "label" and line[part][1] != "^":
            yield Mark(mark.start, mark.start + 1, Kind.EDGE)
            yield Mark(mark.end - 2, mark.end, Kind.EDGE)
        else:
            yield mark
        if part == "heading":
            end = framed.index("\n", line.end()) - 1
            yield Mark(end, end, Kind.EDGE)
    # One alone may be a date, or the end of a sentence.
    for (number, mark), (following, next_mark) in pairwise(numbers):
        if following == number + 1 or following == number == 1:
            yield from (mark, next_mark)


def _links(text: str, first: int = 0, last: int | None = None) -> Iterator[Mark]:
    for link in _LINK.finditer(text, first, len(text) if last is None else last):
        start, end = link.span("text")
        # "[Ann](Sales)" and "[Ann][Bob]" are rather two pieces of text.
        if not _LIKE_TARGET.search(link["target"] or link["label"] or ""):
            continue
        is_image = link.start() > 0 and text[link.start() - 1] == "!" and text[start:end] != ""
        yield Mark(link.start() - is_image, start, Kind.INLINE)
        if link["title"]:
            yield Mark(end, link.start("title"), Kind.INLINE)
            yield Mark(*link.span("title"), Kind.ASIDE)
            end = link.end("title")
        yield Mark(end, link.end(), Kind.INLINE)
        if "[" in link["text"]:  # an image that is a link
            yield from _links(text, *link.span("text"))


def _emphasis(text: str) -> Iterator[Mark]:
    """Only signs that open and close within a paragraph count, so "A*" and "user_id" are text."""
    opened: dict[str, list[Mark]] = {}
    unclosed: Counter[str] = Counter()
    for run in _DELIMITER.finditer(text):
        (start, end), sign = run.span(), run[0][0]
        if sign == "\n":
            opened, unclosed = {}, Counter()
            continue
        before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
        may_join_words = sign == "*" and end - start == 2
        mark = Mark(start, end, Kind.INLINE)
        if unclosed[sign] and not before.isspace() and (may_join_words or not after.isalnum()):
            yield from (*opened.pop(sign, ()), mark)
            unclosed[sign] = max(unclosed[sign] - (end - start), 0)
        elif not after.isspace() and not before.isalnum():
            opened.setdefault(sign, []).append(mark)
            unclosed[sign] += end - start

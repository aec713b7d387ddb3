"""Text with its entities marked in place, a record to a line: `<PER>Ida</PER>` or `[Ida](PER)`."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy_crfae.corpus import possessive
from spacy_crfae.corpus.records import Place, SpannedText, TextSpan
from spacy_crfae.corpus.schemes import DEFAULT_LABEL, is_clear_tag
from spacy_crfae.corpus.source import SourceFile, shown

_ELEMENT = possessive.compile(r"<(?P<end>/?)(?P<name>[^\W\d][\w-]*+)(?P<more>\s[^<>]*+)?>")
_LABEL_ATTRIBUTE = re.compile(
    r"""\b(?:(?i:type|label|category|entity)|class(?=="?[A-Z]{2}))=["']?([^"'=]+)(?:["']|$)"""
)
# HTML's own elements stay in the text.
_HTML = re.compile(
    r"[abipqsu]|br|em|strong|code|pre|su[bp]|[uo]l|li|t[dhr]|table|tbody|div|h[1-6]|font|small"
)
# These enclose a model's whole answer, or mark no entity unless an attribute gives its label.
_WRAPPERS = re.compile(r"output|answer|response|result|text|sentence|entities|span|mark")
_STRING, _LABEL = r"(?P<string>[^\[\]|\n]{1,300}?)", r"(?P<label>[^\W\d][\w-]{0,50})"
_CAPITALS = r"(?P<label>[A-Z][A-Z_-]{2,50})"
_BRACKETS = [
    re.compile(pattern)
    for pattern in (
        rf"\[{_STRING}\]\({_LABEL}\)",
        rf"\[{_STRING}\]\[?{_CAPITALS}\b\]?",
        rf"\[{_STRING} ?\| ?{_LABEL}\]",
        rf"\[{_CAPITALS}:? {_STRING}\]",
        rf"\[{_STRING} ?: ?{_CAPITALS}\]",
        r"@@(?P<string>[^@#\n]{1,300})##(?P<label>)",
    )
]
_MIN_TAGGED_SHARE = 0.2
# Documents and other tools' formats open in these ways.
_OTHER_FORMAT = re.compile(r"\s*(?:<[^<>]*>\s*$|<[?!]|---$|version: |nlu:|- (?:intent|text): |## )")


def recognises(lines: Sequence[str]) -> bool:
    tagged = sum(any(map(is_clear_tag, re.split(r'[\s,;|"]+', line))) for line in lines)
    if 2 * tagged >= len(lines) or any(map(_OTHER_FORMAT.match, lines)):
        return False
    return are_tagged(lines)


def are_tagged(texts: Sequence[str]) -> bool:
    """Whether tags are the rule in these texts. In raw text, a few links may look like them."""
    return bool(texts) and sum(map(has_tags, texts)) >= _MIN_TAGGED_SHARE * len(texts)


def read(file: SourceFile) -> Iterator[SpannedText]:
    for number, line in file.lines():
        if line.strip():
            yield required(line.strip(), file.place(number))


def has_tags(marked: str) -> bool:
    record = untagged(marked, Place(Path()))
    return bool(record and record.entities)


def required(marked: str, place: Place) -> SpannedText:
    if (record := untagged(marked, place)) is None:
        raise place.error(f"the tags in {shown(marked)} do not pair up. Close each that is opened.")
    return record


def untagged(marked: str, place: Place) -> SpannedText | None:
    """Take the tags out of a text. The result is None if they do not pair up."""
    record = _without_elements(marked, place)
    if record is None or record.entities:
        return record
    matches = max((list(pattern.finditer(marked)) for pattern in _BRACKETS), key=len)
    pieces, position, length, spans = [], 0, 0, []
    for match in matches:
        start = length + match.start() - position
        pieces += [marked[position : match.start()], match["string"]]
        position, length = match.end(), start + len(match["string"])
        spans.append(TextSpan(start, length, match["label"] or DEFAULT_LABEL, place))
    return SpannedText(place, "".join(pieces) + marked[position:], spans)


def moved_onto(text: str, tagged: SpannedText) -> list[TextSpan] | None:
    """Give the spans' places in the original text, or None if the tagged one does not repeat it.

    Models change the spacing, and put a few words before and after.
    """
    own = [index for index, character in enumerate(text) if not character.isspace()]
    if (shift := "".join(tagged.text.split()).find("".join(text.split()))) < 0:
        return None
    before = [*itertools.accumulate((not one.isspace() for one in tagged.text), initial=-shift)]
    return [
        span._replace(start=own[before[span.start]], end=own[before[span.end] - 1] + 1)
        for span in tagged.entities
        if 0 <= before[span.start] < before[span.end] <= len(own)
    ]


def _without_elements(marked: str, place: Place) -> SpannedText | None:
    pieces, position, length, spans = [], 0, 0, []
    opened: list[tuple[str, TextSpan]] = []
    closed = {match["name"].lower() for match in _ELEMENT.finditer(marked) if match["end"]}
    for match in _ELEMENT.finditer(marked):
        name = match["name"]
        # One that is never closed, such as <enter>, is text, unless it looks like a label.
        if _HTML.fullmatch(name.lower()) or not (name.lower() in closed or name.isupper()):
            continue
        pieces.append(marked[position : match.start()])
        position, length = match.end(), length + len(pieces[-1])
        if not match["end"]:
            named = _LABEL_ATTRIBUTE.search(match["more"] or "")
            opened.append((name.lower(), TextSpan(length, 0, named[1] if named else name, place)))
        elif opened and opened[-1][0] == name.lower():
            span = opened.pop()[1]._replace(end=length)
            spans += [] if _WRAPPERS.fullmatch(span.label.lower()) else [span]
        else:
            return None
    return None if opened else SpannedText(place, "".join(pieces) + marked[position:], spans)

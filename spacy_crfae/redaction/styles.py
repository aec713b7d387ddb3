"""What takes the place of hidden text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from spacy_crfae.redaction.findings import Finding, is_person
from spacy_crfae.redaction.layout import Layout, around
from spacy_crfae.redaction.names import Name, Words

STYLES = ("label", "numbered", "mask")
_BLOCK = "\N{FULL BLOCK}"
_NOT_IN_A_LABEL = re.compile(r"[^\w-]")


def replaced(layout: Layout, hidden: list[Finding], *, style: str, is_markdown: bool) -> str:
    """`hidden` is in order, with no overlap."""
    text, parts, done = layout.text, list[str](), 0
    names = (
        _numbered(hidden, layout.plain) if style == "numbered" else (one.label for one in hidden)
    )
    for finding, name in zip(hidden, names, strict=True):
        for first, last in layout.pieces(finding.start, finding.end):
            number = layout.json_numbers and around(layout.json_numbers, first)
            start, end = map(layout.in_text, number or (first, last))
            if start < done:
                continue
            if style == "mask":
                stand_in = _BLOCK * (end - start - 2 * bool(number))
            else:
                gap = "-" if layout.unquoted and around(layout.unquoted, first) else " "
                stand_in = f"[{gap.join(_NOT_IN_A_LABEL.sub('_', one) for one in name.split('#'))}]"
                if is_markdown and text[end : end + 1] in (
                    "(",
                    "[",
                    ":",
                ):  # which would make a link
                    stand_in = f"\\{stand_in}"
            if number:  # One digit leaves a mask no room for quotation marks.
                stand_in = "0" if style == "mask" and end - start == 1 else f'"{stand_in}"'
            parts += text[done:start], stand_in
            done = end
    return "".join(parts) + text[done:]


def _numbered(hidden: list[Finding], text: str) -> Iterator[str]:
    """Yield LABEL#NUMBER for each. Part of one person's name, and of no other's, is that person."""
    names = [_name(text[one.start : one.end]) for one in hidden]
    people = {name for name, one in zip(names, hidden, strict=True) if is_person(one.label)}
    having: dict[str, list[Name]] = defaultdict(list)
    for name in sorted(people, key=lambda name: (-len(name), name)):
        if not _fuller(name, having):
            for key in {*name, "".join(name), name[0][0] + name[-1]}:
                having[key].append(name)
    given: dict[Name, str] = {}
    counts: Counter[str] = Counter()
    for name, one in zip(names, hidden, strict=True):
        if name in people and len(fuller := _fuller(name, having)) == 1:
            (name,) = fuller
        if name not in given:
            counts[one.label] += 1
            given[name] = f"{one.label}#{counts[one.label]}"
        yield given[name]


def _name(text: str) -> Name:
    keys = Words(re.sub(r"(?i)^the |['\u2019]s$", "", text)).keys
    return tuple(keys) or (text,)


def _fuller(name: Name, having: dict[str, list[Name]]) -> list[Name]:
    """Two are enough to show that it is ambiguous."""
    rarest = min((having.get(key, []) for key in name), key=len)
    return rarest[:2] if len(name) == 1 else [one for one in rarest if set(name) <= set(one)][:2]

"""HTML and XML."""

import re
from collections.abc import Iterator

from spacy_crfae.text.markup.marks import Kind, Mark


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_INLINE = _names(
    "a abbr acronym b bdi bdo big cite code data del dfn em font hi i img ins kbd mark nobr q s "
    "samp small span strike strong sub sup time tt u var wbr "
    "name persname placename orgname rs enamex timex numex w:r w:t"
)
# Any other name is a tag only if it has attributes or is closed, since <alice> may be a person.
_KNOWN = _INLINE | _names(
    "article aside blockquote body br button caption center dd div dl dt figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 head header hr html label li main nav ol option p pre script section "
    "input link meta select style table tbody td tfoot th thead title tr ul"
)
_FLAGS = _names(
    "allowfullscreen async autofocus autoplay checked controls defer disabled hidden itemscope "
    "loop multiple muted novalidate nowrap open readonly required selected"
)
_MOST_UNKNOWN_FLAGS = 3
_FOR_MACHINES = _names(
    "align bgcolor border charset class color colspan crossorigin d dir face height href "
    "http-equiv integrity lang media method rel role rowspan sizes src srcset style target "
    "transform type valign viewbox width xml:lang xml:space xmlns"
)
_TARGETS = _names("action background formaction href poster src srcset")

_NAME = r"[^\W\d][\w:.-]*"
_VALUE = r""""[^"<]*"|'[^'<]*'|[^\s"'<>]+"""
_ATTRIBUTE = re.compile(rf"(?P<name>[@:]?{_NAME})(?:\s*=\s*(?P<value>{_VALUE}))?")
_TAG = re.compile(
    rf"<(?P<closes>/)?(?P<name>{_NAME})"
    rf"(?P<attributes>(?:\s+[@:]?{_NAME}(?:\s*=\s*(?:{_VALUE}))?)*)\s*(?P<is_empty>/)?>"
)
_DECLARATION = re.compile(r"<(?:!--|!\[CDATA\[|!(?i:doctype)[^<>]*>|\?xml[^<>]*>)")
_DECLARATION_END = re.compile(r"-->|\]\]>")
_STYLE_SHEET = re.compile(r"[^<]*(?=</(?i:style))")
_FOOTNOTE = re.compile(r"\s*[\d*\u2020][\d,\s\u2013-]{0,12}(?=</sup>)")
_REFERENCE = re.compile(r"(?:[^<]|<(?!/?ref\b))*(?=</ref>)")
_URL = re.compile(r"""["']?[a-z]+://\S*""")
_LIKE_TEXT = re.compile(r"[^\W\d_]{2}")


def find(text: str) -> Iterator[Mark]:
    if "<" not in text:
        return
    if "<!" in text or "<?" in text:
        for pattern in (_DECLARATION, _DECLARATION_END):
            yield from (Mark(*match.span(), Kind.EDGE) for match in pattern.finditer(text))
    tags = list(_TAG.finditer(text))
    closed = {tag["name"] for tag in tags if tag["closes"]}
    inline_close = -1  # where the last run of inline tags ended, if it closed one after a word
    for tag in filter(lambda tag: _is_tag(tag, closed), tags):
        name, (start, end) = tag["name"].lower(), tag.span()
        is_inline = name in _INLINE or (name == "ref" and "ref" in closed)
        yield from _around_values(tag, Kind.INLINE if is_inline else Kind.EDGE)
        if tag["closes"]:
            if start == inline_close or text[start - 1 : start].isalnum():
                inline_close = end
        elif start == inline_close:  # as in <a>Home</a><a>About</a>
            inline_close = end
            if text[end : end + 1].isupper() and name != "ref":
                yield Mark(end, end, Kind.EDGE)
        if not (tag["closes"] or tag["is_empty"]):
            yield from _contents(text, name, end)


def attribute_values(text: str) -> Iterator[tuple[int, int, bool, bool]]:
    """The bounds of each that may be personal, whether it is a link's, and whether it is quoted."""
    for tag in _TAG.finditer(text) if "<" in text else ():
        for attribute in _ATTRIBUTE.finditer(text, *tag.span("attributes")):
            name, value = attribute["name"].lower().removeprefix("xlink:"), attribute["value"]
            is_technical = name in _FOR_MACHINES - {"class", "style"} or name.startswith(
                ("xmlns", "xsi:")
            )
            if value and (name in _TARGETS or not is_technical):
                (start, end), is_quoted = attribute.span("value"), value[0] in "\"'"
                yield start + is_quoted, end - is_quoted, name in _TARGETS, is_quoted


def _is_tag(tag: re.Match, closed: set[str]) -> bool:
    name, attributes = tag["name"], list(_ATTRIBUTE.finditer(tag["attributes"]))
    bare = [one["name"] for one in attributes if not one["value"]]
    unknown = [word for word in bare if word.lower() not in _FLAGS]
    if len(bare) < len(attributes):
        is_quoted = any(one[0].endswith(("'", '"')) for one in attributes)
        is_prose = len(unknown) > _MOST_UNKNOWN_FLAGS or not all(map(str.islower, unknown))
        return not is_prose and (is_quoted or _is_element(name, closed))
    if bare:
        return _is_element(name, closed) and not unknown  # not "a <b and c> d"
    return bool(tag["closes"] or tag["is_empty"]) or _is_element(name, closed)


def _is_element(name: str, closed: set[str]) -> bool:
    return name in closed or name.lower() in _KNOWN


def _around_values(tag: re.Match, kind: Kind) -> Iterator[Mark]:
    """All of a tag is markup but for the values of its attributes that may be words."""
    done = tag.start()
    for attribute in _ATTRIBUTE.finditer(tag.string, *tag.span("attributes")):
        name, value = attribute["name"].lower(), attribute["value"]
        if (
            value
            and name not in _FOR_MACHINES
            and _LIKE_TEXT.search(value)
            and not _URL.fullmatch(value)
        ):
            start, end = attribute.span("value")
            start, end = (start + 1, end - 1) if value[0] in "\"'" else (start, end)
            yield from (Mark(done, start, kind), Mark(start, end, Kind.ASIDE))
            done = end
    yield Mark(done, tag.end(), kind)


def _contents(text: str, name: str, start: int) -> Iterator[Mark]:
    if name == "style" and (found := _STYLE_SHEET.match(text, start)):
        yield Mark(*found.span(), Kind.EDGE)
    elif name == "sup" and (found := _FOOTNOTE.match(text, start)):
        yield Mark(*found.span(), Kind.INLINE)
    elif name == "ref" and (found := _REFERENCE.match(text, start)):
        yield Mark(*found.span(), Kind.ASIDE)

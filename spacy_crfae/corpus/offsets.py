"""Character offsets, checked against the text that they point into."""

import bisect
import itertools
import unicodedata
from collections.abc import Iterator

from spacy_crfae.corpus.records import SpannedText, TextSpan
from spacy_crfae.corpus.source import SourceFile, shown

_UTF16 = "offsets in UTF-16 units"
_IMPOSSIBLE = 6
_MODELS_FORMATS = ("doccano", "prodigy", "tuples", "span-rows")
_WITHOUT_OFFSETS = " If a language model counted them, --format strings finds the quotes instead."


def correct_spans(records: list[SpannedText], file: SourceFile) -> None:
    """Give each span its mapped label, offsets that index the text, and no space at its edge."""
    is_utf16 = _counts_utf16_units(records)
    for record in records:
        for spans in (record.entities, record.incorrect, record.unknown):
            # Mapping comes before overlaps are settled, so a dropped span displaces no other.
            pairs = ((span, file.mapped_label(span.label)) for span in spans)
            mapped = [span._replace(label=label) for span, label in pairs if label is not None]
            located = locate_spans(record.text, mapped, file, is_utf16=is_utf16)
            spans[:] = _trimmed(record.text, located, file)


def locate_spans(
    text: str, spans: list[TextSpan], file: SourceFile, *, is_utf16: bool = False
) -> list[TextSpan]:
    """Return the spans with offsets that index `text` as Python does.

    Tools count in other ways too. Quoted text may show one that the rest of the file does not.
    """
    is_utf16 = is_utf16 and not text.isascii()
    if not spans or (not is_utf16 and all(_fits_exactly(text, span) for span in spans)):
        return spans
    readings = list(_readings(text, spans))
    if is_utf16:
        readings.sort(key=lambda reading: reading[0] != _UTF16)
    if not any(span.quote for span in spans):
        readings = readings[:1]
    # Under the wrong counting a span may gain just a space, so a loose fit comes second.
    for fits, (description, moved) in itertools.product((_fits_exactly, _fits), readings):
        if all(fits(text, span) for span in moved):
            if description:
                file.note(description)
            return moved
    _, likeliest = max(readings, key=lambda reading: sum(_fits(text, span) for span in reading[1]))
    given, misfit = next(
        pair for pair in zip(spans, likeliest, strict=True) if not _fits(text, pair[1])
    )
    if 0 <= misfit.start <= misfit.end <= len(text):
        covered = text[misfit.start : misfit.end]
        problem = f"covers {shown(covered)}, but is quoted as {shown(misfit.quote)}"
    else:
        problem = f"does not lie within the text, which has {len(text):,} characters"
    raise misfit.place.error(
        f"the {misfit.label} span from {given.start} to {given.end} {problem}. "
        "Correct the offsets, or restore the text as it was when it was annotated."
        + (_WITHOUT_OFFSETS if misfit.quote and file.options.format in _MODELS_FORMATS else "")
    )


def quotes_match(text: str, span: TextSpan) -> bool:
    """Whether the span fits the text under any way of counting."""
    return any(_fits(text, moved) for _, (moved,) in _readings(text, [span]))


def _counts_utf16_units(records: list[SpannedText]) -> bool:
    """Whether the spans that follow an emoji or the like fit their words far better that way."""
    as_characters = as_units = 0
    for record in records:
        text = record.text
        if record.words or max(text, default="") <= "\uffff":
            continue
        offsets = _utf16_offsets(text)
        for span in (*record.entities, *record.incorrect):
            if (moved := _recounted(span, offsets)) != span:
                as_characters += _misfit(text, span)
                is_whole = offsets[moved.start : moved.start + 1] == [span.start]
                as_units += _misfit(text, moved) if is_whole else _IMPOSSIBLE
    return 2 * as_units < as_characters


def _misfit(text: str, span: TextSpan) -> int:
    """Rate how unlike an entity the span looks, from 0."""
    if span.start >= span.end or not _fits(text, span):
        return _IMPOSSIBLE
    edges = (text[max(0, at - 1) : at + 1] for at in (span.start, span.end))
    cut_words = sum(len(edge) == 2 and all(map(_is_in_spaced_word, edge)) for edge in edges)
    return 2 * cut_words + sum(not text[at].isalnum() for at in (span.start, span.end - 1))


def _is_in_spaced_word(character: str) -> bool:
    return character.isalnum() and unicodedata.east_asian_width(character) != "W"


def _trimmed(text: str, spans: list[TextSpan], file: SourceFile) -> Iterator[TextSpan]:
    for span in spans:
        covered = text[span.start : span.end]
        core, detail = covered.strip(), f"{span.label} {shown(covered)}"
        if not core:
            file.repair(span.place, fault="span with no text", action="left out", detail=detail)
            continue
        if core != covered:
            fault = "span with whitespace at its edge"
            file.repair(span.place, fault=fault, action="trimmed", detail=detail)
        start = span.start + len(covered) - len(covered.lstrip())
        yield span._replace(start=start, end=start + len(core))


def _fits_exactly(text: str, span: TextSpan) -> bool:
    is_inside = 0 <= span.start <= span.end <= len(text)
    return is_inside and span.quote in (None, text[span.start : span.end])


def _fits(text: str, span: TextSpan) -> bool:
    if not 0 <= span.start <= span.end <= len(text):
        return False
    return span.quote is None or _bare(text[span.start : span.end]) == _bare(span.quote)


def _bare(text: str) -> str:
    # Tools trim quoted text, and write its line breaks as spaces or as \n.
    return "".join(unicodedata.normalize("NFC", text).replace("\\n", "").split())


def _readings(text: str, spans: list[TextSpan]) -> Iterator[tuple[str, list[TextSpan]]]:
    """Yield each way in which a tool may have counted, with the spans that it gives."""
    inclusive = [span._replace(end=span.end + 1) for span in spans]
    for ends, given in (("", spans), ("offsets that end on a span's last character", inclusive)):
        yield ends, given
        for counting, offsets in _other_countings(text):
            description = "; ".join(filter(None, (ends, counting)))
            yield description, [_recounted(span, offsets) for span in given]


def _other_countings(text: str) -> Iterator[tuple[str, list[int]]]:
    """Yield the offset that each index of the text has under each way of counting."""
    yield _UTF16, _utf16_offsets(text)
    for description, widths in (("one", {"\r": 0}), ("two", {"\r": 0, "\n": 2})):
        offsets = itertools.accumulate(widths.get(character, 1) for character in text)
        yield f"offsets that count a line break as {description}", [0, *offsets]
    yield "offsets that count from 1, or count a byte-order mark", list(range(1, len(text) + 2))


def _utf16_offsets(text: str) -> list[int]:
    return [0, *itertools.accumulate(1 + (character > "\uffff") for character in text)]


def _recounted(span: TextSpan, offsets: list[int]) -> TextSpan:
    start, end = (bisect.bisect_left(offsets, offset) for offset in (span.start, span.end))
    return span._replace(start=start, end=end) if span.start >= 0 else span

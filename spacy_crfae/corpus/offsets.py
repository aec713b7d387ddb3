"""Character offsets, checked against the text that they point into."""

import bisect
import itertools
import unicodedata
from collections.abc import Iterator

from spacy_crfae.corpus.records import TextSpan
from spacy_crfae.corpus.source import SourceFile, shown


def locate_spans(text: str, spans: list[TextSpan], file: SourceFile) -> list[TextSpan]:
    """Return the spans with offsets that index `text` as Python does.

    Tools count in other ways too. Another way is accepted only on the evidence of quoted text.
    """
    if all(_fits_exactly(text, span) for span in spans):
        return spans
    readings = [("", spans)]
    if any(span.quote for span in spans):
        for description, offsets in _other_countings(text):
            readings.append((description, [_recounted(span, offsets) for span in spans]))
    # Under the wrong counting a span may gain just a space, so a loose fit comes second.
    for fits, (description, moved) in itertools.product((_fits_exactly, _fits), readings):
        if all(fits(text, span) for span in moved):
            if description:
                file.note(description)
            return moved
    misfit = next(span for span in spans if not _fits(text, span))
    start, end = misfit.start, misfit.end
    if 0 <= start <= end <= len(text):
        problem = f"covers {shown(text[start:end])}, but is quoted as {shown(misfit.quote)}"
    else:
        problem = f"does not lie within the text, which has {len(text):,} characters"
    raise misfit.place.error(
        f"the {misfit.label} span from {start} to {end} {problem}. "
        "Correct the offsets, or restore the text as it was when it was annotated."
    )


def quotes_match(text: str, span: TextSpan) -> bool:
    """Whether the span fits the text under any way of counting."""
    return _fits(text, span) or any(
        _fits(text, _recounted(span, offsets)) for _, offsets in _other_countings(text)
    )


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


def _other_countings(text: str) -> Iterator[tuple[str, list[int]]]:
    """Yield the offset that each index of the text has under each way of counting."""
    utf16 = [1 + (character > "\uffff") for character in text]
    yield "offsets in UTF-16 units", [0, *itertools.accumulate(utf16)]
    for description, widths in (("one", {"\r": 0}), ("two", {"\r": 0, "\n": 2})):
        offsets = itertools.accumulate(widths.get(character, 1) for character in text)
        yield f"offsets that count a line break as {description}", [0, *offsets]
    yield "offsets that count from 1, or count a byte-order mark", list(range(1, len(text) + 2))


def _recounted(span: TextSpan, offsets: list[int]) -> TextSpan:
    start, end = (bisect.bisect_left(offsets, offset) for offset in (span.start, span.end))
    return span._replace(start=start, end=end) if span.start >= 0 else span

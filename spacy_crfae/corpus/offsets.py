"""Character offsets, checked against the text that they point into."""

import bisect
import itertools
from collections.abc import Iterator

from spacy_crfae.corpus.records import TextSpan
from spacy_crfae.corpus.source import SourceFile, shown


def locate_spans(text: str, spans: list[TextSpan], file: SourceFile) -> list[TextSpan]:
    """Return the spans with offsets that index `text` as Python does.

    Tools count in other ways too. Another way is accepted only on the evidence of quoted text.
    """
    misfit = next((span for span in spans if not _fits(text, span)), None)
    if misfit is None:
        return spans
    if any(span.quote for span in spans):
        for description, offsets in _other_countings(text):
            moved = [_recounted(span, offsets) for span in spans]
            if all(_fits(text, span) for span in moved):
                file.note(description)
                return moved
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


def _fits(text: str, span: TextSpan) -> bool:
    if not 0 <= span.start <= span.end <= len(text):
        return False
    return span.quote is None or _bare(text[span.start : span.end]) == _bare(span.quote)


def _bare(text: str) -> str:
    # Tools trim quoted text, and write its line breaks as spaces or as \n.
    return "".join(text.replace("\\n", "").split())


def _other_countings(text: str) -> Iterator[tuple[str, list[int]]]:
    """Yield the offset that each index of the text has under each way of counting."""
    utf16 = [1 + (character > "\uffff") for character in text]
    yield "offsets in UTF-16 units", [0, *itertools.accumulate(utf16)]
    for description, widths in (("one", {"\r": 0}), ("two", {"\r": 0, "\n": 2})):
        offsets = itertools.accumulate(widths.get(character, 1) for character in text)
        yield f"offsets that count a line break as {description}", [0, *offsets]
    yield "offsets that count the byte-order mark", list(range(1, len(text) + 2))


def _recounted(span: TextSpan, offsets: list[int]) -> TextSpan:
    start, end = (bisect.bisect_left(offsets, offset) for offset in (span.start, span.end))
    return span._replace(start=start, end=end) if span.start >= 0 else span

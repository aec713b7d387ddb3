"""spaCy 2's training pairs: `[text, {"entities": [[start, end, label]]}]`."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy_crfae.corpus.json_records import JsonRecord
from spacy_crfae.corpus.records import SpannedText
from spacy_crfae.corpus.source import SourceFile, shown
from spacy_crfae.corpus.span_keys import span_items


def recognises(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and isinstance(value[0], str)


def read(records: Iterable[JsonRecord], file: SourceFile) -> Iterator[SpannedText]:
    for record in records:
        if not recognises(record.value):
            raise record.place.error(
                f'expected [text, {{"entities": [...]}}], not {shown(record.value)}. Correct it.'
            )
        text, annotations = record.value
        if isinstance(annotations, list):
            annotations = {"entities": annotations}
        items = span_items(record.part(annotations), ["entities"], file)
        spans = [item.listed_span(file) for item in items]
        yield SpannedText(record.place, record.checked_text(text), spans)

"""doccano's JSON Lines: a `text` and its spans, under a key that has changed over the years."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy_crfae.corpus.json_records import JsonRecord
from spacy_crfae.corpus.records import SpannedText
from spacy_crfae.corpus.source import SourceFile

TEXT_KEYS = ("text", "data")
SPAN_KEYS = ("entities", "label", "labels", "annotations", "ents")


def recognises(value: Any) -> bool:
    return isinstance(value, dict) and any(isinstance(value.get(key), list) for key in SPAN_KEYS)


def read(records: Iterable[JsonRecord], file: SourceFile) -> Iterator[SpannedText]:
    for record in records:
        text = record.get(record.key(file.options.word_column, TEXT_KEYS), str)
        filled = [key for key in SPAN_KEYS if record.value.get(key)]
        items = record.get(record.key(file.options.tag_column, filled or SPAN_KEYS), list)
        spans = [record.part(item).listed_span(file) for item in items]
        yield SpannedText(record.place, text, spans)

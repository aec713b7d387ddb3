"""doccano's JSON Lines: a `text` and its spans, under a key that has changed over the years."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy_crfae.corpus.json_records import JsonRecord
from spacy_crfae.corpus.records import SpannedText
from spacy_crfae.corpus.source import SourceFile
from spacy_crfae.corpus.span_keys import span_items

TEXT_KEYS = ("text", "data")
SPAN_KEYS = ("entities", "label", "labels", "annotations", "ents")


def recognises(value: Any) -> bool:
    return isinstance(value, dict) and any(isinstance(value.get(key), list) for key in SPAN_KEYS)


def read(records: Iterable[JsonRecord], file: SourceFile) -> Iterator[SpannedText]:
    for record in records:
        text = record.get(record.key(file.options.word_column, TEXT_KEYS), str)
        spans = [item.listed_span(file) for item in span_items(record, SPAN_KEYS, file)]
        yield SpannedText(record.place, text, spans)

"""An entity to a row, with its text repeated in each or written in the first alone."""

from collections.abc import Iterator, Sequence
from typing import Any

from spacy_crfae.corpus import keys
from spacy_crfae.corpus.containers.json_records import JsonRecord
from spacy_crfae.corpus.formats.json_spans import read_span
from spacy_crfae.corpus.mentions import Mention, are_token_tags, occurs
from spacy_crfae.corpus.records import SpannedText
from spacy_crfae.corpus.schemes import is_integer
from spacy_crfae.corpus.source import SourceFile

# Beside a column for the sentence, "text" is the entity's.
_TEXT_KEYS = ("sentence", "context", *keys.TEXT)
_LIST_KEYS = ("spans", "annotation", *keys.SPANS, *keys.WORDS)


def recognises(records: Sequence[JsonRecord], file: SourceFile) -> bool:
    """Whether these are such rows, with offsets."""
    fields = records[0].value if records else None
    lists = (fields[key] for key in keys.present(fields, _LIST_KEYS)) if fields else ()
    if any(isinstance(one, list | dict) for one in lists):
        return False  # The record is a passage, and its offsets say where that lies.
    starts = (keys.first_value(record.value, keys.START) for record in records)
    start = next((start for start in starts if start not in (None, "")), None)
    return is_integer(str(start).removesuffix(".0")) and has_rows(records, file)


def has_rows(records: Sequence[JsonRecord], file: SourceFile) -> bool:
    """A table with a token to a row may also repeat its sentences, but its labels are tags."""
    rows = [
        (record.value, _entity(record, file)) for record in records if type(record.value) is dict
    ]
    labels = [
        label
        for _, entity in rows
        if isinstance(label := keys.first_value(entity, keys.LABEL), str)
        and (keys.label_and_string(entity, keys.STRING)[1] or keys.present(entity, keys.START))
    ]
    has_texts = any(isinstance(fields.get(_text_key(fields, file)), str) for fields, _ in rows)
    is_of_tokens = "O" in labels or are_token_tags(labels)
    return bool(labels) and has_texts and not is_of_tokens


def read(records: Sequence[JsonRecord], file: SourceFile) -> Iterator[SpannedText]:
    for record, entities in by_text(records, file):
        record.entities = [read_span(entity, file, record.text) for entity in entities]
        yield record


def by_text(
    records: Sequence[JsonRecord], file: SourceFile
) -> list[tuple[SpannedText, list[JsonRecord]]]:
    """Give each distinct text, and the entities in its rows."""
    file.note("an entity to a row")
    texts: dict[str, tuple[SpannedText, list[JsonRecord]]] = {}
    text = ""
    for record in records:
        if record.fields.get(key := _text_key(record.fields, file)) or not text:
            text = record.get(key, str)
        _, entities = texts.setdefault(text, (SpannedText(record.place, text), []))
        entity = _entity(record, file)
        if keys.present(entity, (*keys.STRING, *keys.START)):
            entities.append(record.part(entity))
    return list(texts.values())


def mention(entity: JsonRecord) -> Mention:
    label, string = keys.label_and_string(entity.value, keys.STRING)
    if string is None:  # the row has only its "entity"
        label, string = "", str(keys.first_value(entity.value, keys.STRING) or "")
    return Mention(string, str(label or ""), entity.place)


def quotes_its_text(record: JsonRecord, file: SourceFile) -> bool:
    text = record.fields.get(_text_key(record.fields, file))
    string, label, _ = mention(record.part(_entity(record, file)))
    return bool(label) and isinstance(text, str) and occurs(string, text)


def _text_key(fields: dict[str, Any], file: SourceFile) -> str:
    return str(file.options.word_column or next(iter(keys.present(fields, _TEXT_KEYS)), "text"))


def _entity(record: JsonRecord, file: SourceFile) -> dict[str, Any]:
    """Give the row's filled cells, other than its text."""
    fields, text_key = record.fields, _text_key(record.fields, file)
    entity = {key: value for key, value in fields.items() if key != text_key and value != ""}
    label_key = file.options.tag_column
    return entity if label_key is None else entity | {"label": entity.get(str(label_key))}

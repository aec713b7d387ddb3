"""Rows of a Hugging Face data set: `tokens`, and `ner_tags` as strings or integers."""

from collections.abc import Iterable
from typing import Any

from spacy_crfae.corpus.containers.json_records import JsonRecord
from spacy_crfae.corpus.records import TaggedSentence
from spacy_crfae.corpus.sentences import SentenceCollector
from spacy_crfae.corpus.source import SourceFile

WORD_KEYS = ("tokens", "words")
TAG_KEYS = ("ner_tags", "ner", "labels", "tags", "label")


def recognises(value: Any) -> bool:
    if not isinstance(value, dict) or not value.keys() & WORD_KEYS:
        return False
    if "spans" in value and "ner_tags" not in value:
        return False
    return "ner_tags" in value or _has_tags(value)


def read(records: Iterable[JsonRecord], file: SourceFile) -> list[TaggedSentence]:
    collector = SentenceCollector()
    for row in records:
        word_key = row.key(file.options.word_column, WORD_KEYS)
        tag_key = row.key(file.options.tag_column, TAG_KEYS)
        words, tags = row.get(word_key, list), row.get(tag_key, list)
        if row.fields.get(tag_key) is None and not _has_tags(row.value):
            tags = [None] * len(words)
        if len(words) != len(tags):
            raise row.place.error(
                f'"{word_key}" has {len(words)} items, but "{tag_key}" has {len(tags)}. Give each '
                "token one tag."
            )
        if not words:
            file.skip(row.place, "record with no text")
        elif words == ["-DOCSTART-"]:
            collector.start_document()
        else:
            file.note(f'words under "{word_key}", tags under "{tag_key}"')
            for word, tag in zip(words, tags, strict=True):
                spelt = "-" if tag is None else row.part(tag).as_string("tag").strip()
                sentence = collector.add(
                    row.part(word).as_string("token"), spelt, row.place.line or 0
                )
            sentence.record = row.place.record
            collector.end_sentence()
    return collector.sentences


def _has_tags(fields: dict[str, Any]) -> bool:
    tag_lists = (fields[key] for key in TAG_KEYS if isinstance(fields.get(key), list))
    return any(tags and type(tags[0]) in (str, int) for tags in tag_lists)

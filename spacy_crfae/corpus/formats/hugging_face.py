"""Rows of a Hugging Face data set: `tokens`, and `ner_tags` as strings or integers."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from spacy_crfae.corpus.json_records import JsonRecord
from spacy_crfae.corpus.records import TaggedSentence
from spacy_crfae.corpus.source import SourceFile, shown

WORD_KEYS = ("tokens", "words")
TAG_KEYS = ("ner_tags", "ner", "labels", "tags", "label")


def recognises(value: Any) -> bool:
    if not isinstance(value, dict) or not value.keys() & WORD_KEYS:
        return False
    if "spans" in value and "ner_tags" not in value:
        return False
    tag_lists = (value[key] for key in TAG_KEYS if isinstance(value.get(key), list))
    return "ner_tags" in value or any(tags and type(tags[0]) in (str, int) for tags in tag_lists)


def read(records: Iterable[JsonRecord], file: SourceFile) -> Iterator[TaggedSentence]:
    starts_document = False
    for row in records:
        word_key = row.key(file.options.word_column, WORD_KEYS)
        tag_key = row.key(file.options.tag_column, TAG_KEYS)
        words, tags = row.get(word_key, list), row.get(tag_key, list)
        if len(words) != len(tags):
            raise row.place.error(
                f'"{word_key}" has {len(words)} items, but "{tag_key}" has {len(tags)}. Give each '
                "token one tag, or name the keys with --word-column and --tag-column."
            )
        if not words:
            file.skip(row.place, "record with no text")
            continue
        if words == ["-DOCSTART-"]:
            starts_document = True
            continue
        file.note(f'words under "{word_key}", tags under "{tag_key}"')
        yield TaggedSentence(
            words=[_string(word, "token", row) for word in words],
            tags=["-" if tag is None else _string(tag, "tag", row).strip() for tag in tags],
            lines=[row.place.line or 1] * len(words),
            starts_document=starts_document,
            record=row.place.record,
        )
        starts_document = False


def _string(item: Any, name: str, row: JsonRecord) -> str:
    if type(item) not in (str, int) or item == "":
        raise row.place.error(f"{shown(item)} is not a {name}. Correct it, or remove the token.")
    return sys.intern(row.checked_text(str(item)))

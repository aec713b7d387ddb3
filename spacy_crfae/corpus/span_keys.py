"""Where a JSON record keeps its spans. To look under the wrong key would lose them unnoticed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy_crfae.corpus.json_records import JsonRecord
from spacy_crfae.corpus.source import SourceFile

_GOLD_KEYS = frozenset({"spans", "entities", "label", "labels", "annotations", "ents"})


def span_items(record: JsonRecord, usual: Sequence[str], file: SourceFile) -> list[JsonRecord]:
    """The items under the key that the user named, or else under the first usual one with any."""
    given = file.options.tag_column
    fields = record.value if isinstance(record.value, dict) else {}
    filled = [key for key in usual if fields.get(key) and isinstance(fields[key], list)]
    key = record.key(given, filled or usual)
    items = record.get(key, list)
    if not items and given is None:
        # Beside an empty list, spans under a key of the user's own are a model's suggestions.
        for other in fields.keys() & _GOLD_KEYS if key in fields else fields:
            if _is_list_of_spans(fields[other]):
                raise record.place.error(
                    f'the spans are under "{other}", not "{key}". Use one key throughout, and name '
                    "it with --tag-column."
                )
    return [record.part(item) for item in items]


def requiring_tag_key(records: Iterable[JsonRecord], file: SourceFile) -> Iterator[JsonRecord]:
    """Pass the records on, and refuse a --tag-column that is in none of them."""
    given = file.options.tag_column
    is_missing = None
    for record in records:
        if given is not None and is_missing is not False:
            is_missing = not _mentions(record.value, str(given))
        yield record
    if is_missing:
        raise file.error(None, f"--tag-column {given} is in no record. Name the key of the spans.")


def _mentions(value: Any, key: str) -> bool:
    if isinstance(value, dict):
        # Label Studio names the control that made a region under "from_name".
        return key in value or value.get("from_name") == key or _mentions([*value.values()], key)
    return isinstance(value, list) and any(_mentions(item, key) for item in value)


def _is_list_of_spans(value: Any) -> bool:
    item = value[0] if isinstance(value, list) and value else None
    if isinstance(item, dict):
        return "label" in item and bool(item.keys() & {"start", "start_offset"})
    return isinstance(item, list) and [type(part) for part in item] == [int, int, str]

"""The spans in a JSON record, under whichever keys its tool writes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy_crfae.corpus.containers.json_records import JsonRecord, whole_characters
from spacy_crfae.corpus.records import TextSpan
from spacy_crfae.corpus.schemes import is_integer, label_for_integer
from spacy_crfae.corpus.source import SourceFile, shown

_GOLD_KEYS = frozenset({"spans", "entities", "label", "labels", "annotations", "ents"})
_START_KEYS = ("start", "start_offset", "start_char", "start_idx", "begin")
_END_KEYS = ("end", "end_offset", "end_char", "end_idx")
_LABEL_KEYS = ("label", "entity_type", "entity_group", "type", "tag", "labels")


def span_items(
    record: JsonRecord, usual: Sequence[str], file: SourceFile
) -> list[JsonRecord] | None:
    """List the items under the key that the user named, or under the first usual one with any.

    The result is None if the record has no such key, which means that nobody annotated it.
    """
    given, fields = file.options.tag_column, record.fields
    filled = [key for key in usual if fields.get(key) and isinstance(fields[key], list)]
    key = record.key(given, filled or usual)
    found = fields.get(key)
    items = list(_keyed_by_label(found)) if isinstance(found, dict) else record.get(key, list)
    if not items and given is None:
        # Beside an empty list, spans under a key of the user's own are a model's suggestions.
        for other in fields.keys() & _GOLD_KEYS if key in fields else fields:
            if is_list_of_spans(fields[other]):
                raise record.place.error(
                    f'the spans are under "{other}", not "{key}". Use one key throughout, and name '
                    "it with --tag-column."
                )
    if found is None:
        return None
    return [record.part(one) for item in items for one in _one_for_each_point(item)]


def read_span(item: JsonRecord, file: SourceFile) -> TextSpan:
    """Read [start, end, label], or an object that holds the same and may quote the text."""
    start = end = label = quote = None
    if isinstance(item.value, dict):
        start, end, label, quote = (
            item.value.get(item.key(None, keys))
            for keys in (_START_KEYS, _END_KEYS, _LABEL_KEYS, ["text"])
        )
    elif isinstance(item.value, list) and len(item.value) >= 3:
        start, end, label = item.value[:3]
    start, end = _whole_number(start), _whole_number(end)
    if isinstance(label, list) and len(label) == 1:
        (label,) = label
    if type(label) is int:
        label = label_for_integer(label, file, item.place)
    if start is None or end is None or not isinstance(label, str):
        raise item.place.error(
            f"{shown(item.value)} is not a span. Give it a start, an end and a label."
        )
    quote = quote if isinstance(quote, str) and quote else None
    return TextSpan(start, end, whole_characters(label.strip(), item.place), item.place, quote)


def is_list_of_spans(value: Any) -> bool:
    item = value[0] if isinstance(value, list) and value else None
    if isinstance(item, dict):
        return bool(item.keys() & _LABEL_KEYS and item.keys() & _START_KEYS)
    return isinstance(item, list) and [type(part) for part in item] == [int, int, str]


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


def _keyed_by_label(spans: dict[str, Any]) -> Iterator[Any]:
    """Open {"PER": {"Ida": [[0, 2]]}}, as CLUENER writes it, or {"PER": [[0, 3]]}."""
    for label, found in spans.items():
        for quote, places in found.items() if isinstance(found, dict) else [(None, found)]:
            for place in places if isinstance(places, list) else [places]:
                match place:
                    case [start, end]:
                        yield {"start": start, "end": end, "label": label, "text": quote}
                    case _:
                        yield {label: found}


def _one_for_each_point(item: Any) -> list[Any]:
    """Open {"label": ["PER"], "points": [{"start": 0, "end": 2}]}, as Dataturks writes it."""
    match item:
        case {"points": [*points], "label": named} if all(type(one) is dict for one in points):
            labels = named or [""] if isinstance(named, list) else [named]
            return [{**point, "label": label} for point in points for label in labels]
    return [item]


def _whole_number(value: Any) -> int | None:
    # Offsets that passed through a data frame come out as 3.0 or "3".
    digits = str(value).removesuffix(".0")
    return int(digits) if is_integer(digits) else None


def _mentions(value: Any, key: str) -> bool:
    if isinstance(value, dict):
        # Label Studio names the control that made a region under "from_name".
        return key in value or value.get("from_name") == key or _mentions([*value.values()], key)
    return isinstance(value, list) and any(_mentions(item, key) for item in value)

"""The spans in a JSON record, under whichever keys its tool writes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy_crfae.corpus import keys
from spacy_crfae.corpus.containers.json_records import JsonRecord, whole_characters
from spacy_crfae.corpus.records import TextSpan
from spacy_crfae.corpus.schemes import is_integer, label_for_integer
from spacy_crfae.corpus.source import SourceFile, shown


def span_items(
    record: JsonRecord, usual: Sequence[str], file: SourceFile
) -> list[JsonRecord] | None:
    """List the items under the key that the user named, or under the first usual one with any.

    The result is None if the record has no such key, which means that nobody annotated it.
    """
    given, fields = file.options.tag_column, record.fields
    filled = [key for key in keys.present(fields, usual) if fields[key] != []]
    filled = [key for key in filled if isinstance(fields[key], list)]
    key = record.key(given, filled or usual)
    found = fields.get(key)
    items = list(_keyed_by_label(found)) if isinstance(found, dict) else record.get(key, list)
    if not items and given is None:
        # Beside an empty list, spans under a key of the user's own are a model's suggestions.
        for other in keys.present(fields, ("spans", *keys.SPANS)) if key in fields else fields:
            if is_list_of_spans(fields[other]):
                raise record.place.error(
                    f'the spans are under "{other}", not "{key}". Use one key throughout, and name '
                    "it with --tag-column."
                )
    if found is None:
        return None
    return [record.part(one) for item in items for one in _one_for_each_point(item)]


def read_span(item: JsonRecord, file: SourceFile, text: str = "") -> TextSpan:
    """Read [start, end, label], or an object that holds the same and may quote the `text`."""
    start, end, label, quote = _parts(item.value, text)
    if isinstance(label, list) and len(label) == 1:
        (label,) = label
    if type(label) is int:
        label = label_for_integer(label, file, item.place)
    if start is None or end is None or not isinstance(label, str):
        raise item.place.error(
            f"{shown(item.value)} is not a span. Give it a start, an end and a label."
        )
    fields = item.value if isinstance(item.value, dict) else {}
    is_for_anonymising = "identifier_type" in fields
    return TextSpan(
        start,
        end,
        whole_characters(label.strip(), item.place),
        item.place,
        quote,
        entity_id=ascii(fields.get("entity_id") or "").strip("'") if is_for_anonymising else "",
        is_no_mask=fields.get("identifier_type") == "NO_MASK",
    )


def is_list_of_spans(value: Any) -> bool:
    start, _, label, _ = _parts(value[0] if isinstance(value, list) and value else None)
    is_numbers = start is not None and isinstance(value[0], list) and not isinstance(label, str)
    return start is not None and label is not None and not is_numbers


def has_offsets(value: Any) -> bool:
    """Whether a span with offsets lies anywhere within the value."""
    bounds = _parts(value)[:2]
    if None not in bounds and (isinstance(value, dict) or int in map(type, value)):
        return True
    # A span with one spoilt offset is a fault to report, and no entity string.
    named = dict.fromkeys(value, True) if isinstance(value, dict) else {}
    names_both = keys.present(named, keys.START) and keys.present(named, keys.END)
    if (names_both and bounds != (None, None)) or keys.present(value, ["token_start"]):
        return True
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(map(has_offsets, inner))


def _parts(value: Any, text: str = "") -> tuple[int | None, int | None, Any, str | None]:
    """Give a span's start, end, label and quote, with None for any that it lacks."""
    match value:
        case dict():
            label, quote = keys.label_and_string(value, keys.QUOTE)
            bounds = _bounds(value)
            is_quote = quote and (quote == value.get("text") or _could_quote(quote, text, *bounds))
            return *bounds, label, quote if is_quote else None
        case [str(label), int(start), int(end)]:
            return start, end, label, None
        case [str(quote), str(label), int(start), int(end)]:
            return start, end, label, quote
        case [str(quote), int(start), int(end), str(label)]:
            return start, end, label, quote
        case [first, second, *others]:
            return _whole_number(first), _whole_number(second), next(iter(others), None), None
    return None, None, None, None


def _could_quote(words: str, text: str, start: int | None, end: int | None) -> bool:
    """Under a less usual key, they may instead be the full name of what the span refers to."""
    return abs((end or 0) - (start or 0) - len(words)) <= 2 and words in text


def _bounds(span: dict[str, Any]) -> tuple[int | None, int | None]:
    start, end, length = (
        _whole_number(keys.first_value(span, names))
        for names in (keys.START, keys.END, keys.LENGTH)
    )
    match keys.first_value(span, keys.BOUNDS):
        case [[first, second]] | [first, second] if end is None:
            return _whole_number(first), _whole_number(second)
    if end is None and start is not None and length is not None:
        return start, start + length
    return start, end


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

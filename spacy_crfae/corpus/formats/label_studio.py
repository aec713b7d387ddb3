"""Label Studio's JSON, JSON-MIN and CSV exports."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from spacy_crfae.corpus.containers.json_records import JsonRecord
from spacy_crfae.corpus.formats.json_spans import read_span
from spacy_crfae.corpus.offsets import quotes_match
from spacy_crfae.corpus.records import SpannedText, TextSpan
from spacy_crfae.corpus.source import SourceFile

_ANNOTATION_KEYS = ("annotations", "completions")
_JSON_MIN_BOOKKEEPING = frozenset(
    {"id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement"}
)


class _Task(NamedTuple):
    data: JsonRecord
    # This has the spans of each annotator.
    versions: list[list[TextSpan]]
    id: str


def recognises(value: Any) -> bool:
    return isinstance(value, dict) and (
        isinstance(value.get("data"), dict) or "annotation_id" in value or bool(_min_regions(value))
    )


def read(records: Iterable[JsonRecord], file: SourceFile) -> Iterator[SpannedText]:
    tasks = [task for record in records if (task := _read_task(record, file))]
    if not tasks:
        return
    key = str(file.options.word_column or _text_key(tasks))
    file.note(f'text under "{key}"')
    for number, (data, versions, task_id) in enumerate(tasks):
        text, task_id = data.get(key, str), task_id or f"{file.path} {number}"
        for spans in versions:
            yield SpannedText(data.place, text, spans, task_id=task_id, overrules_copies=True)


def _read_task(record: JsonRecord, file: SourceFile) -> _Task | None:
    if isinstance(record.value, dict) and not isinstance(record.value.get("data"), dict):
        return _read_min_task(record, file)
    data = record.part(record.get("data", dict))
    annotations = record.items(record.key(None, _ANNOTATION_KEYS))
    results = [(annotation.get("result", list), annotation.value) for annotation in annotations]
    finished = [(result, about) for result, about in results if not about.get("was_cancelled")]
    if not finished:
        file.skip(record.place, "task with no finished annotation")
        return None
    trusted = [result for result, about in finished if about.get("ground_truth")]
    versions = [
        _spans(_regions(result, record, file), file)
        for result in trusted or [result for result, _ in finished]
    ]
    return _Task(data, versions, record.task_id("id"))


def _read_min_task(record: JsonRecord, file: SourceFile) -> _Task | None:
    control = file.options.tag_column
    regions = _min_regions(record.fields) if control is None else record.get(str(control), list)
    if not regions and not record.fields.get("annotation_id"):
        file.skip(record.place, "task with no finished annotation")
        return None
    data = {key: value for key, value in record.value.items() if key not in _JSON_MIN_BOOKKEEPING}
    return _Task(record.part(data), [_spans(map(record.part, regions), file)], record.task_id("id"))


def _min_regions(task: dict[str, Any]) -> list[Any]:
    lists = (value for value in task.values() if isinstance(value, list))
    items = (item for items in lists for item in items if isinstance(item, dict))
    return [item for item in items if any(key.endswith("labels") for key in item)]


def _regions(result: list[Any], task: JsonRecord, file: SourceFile) -> Iterator[JsonRecord]:
    """Yield the labelled stretches of text, and not relations, choices or comments."""
    values = []
    for item in map(task.part, result):
        if isinstance(item.value, dict) and "value" not in item.value:
            continue
        value = item.get("value", dict)
        if file.options.tag_column in (None, item.value.get("from_name")):
            values.append(value)
    labelled = {_bounds(value) for value in values if "labels" in value}
    for value in values:
        # A choice or comment about a region repeats the region's bounds.
        is_new_region = "start" in value and _bounds(value) not in labelled
        if is_new_region or any(key.endswith("labels") for key in value):
            yield task.part(value)


def _bounds(region: dict[str, Any]) -> str:
    return f"{region.get('start')}:{region.get('end')}"


def _spans(regions: Iterable[JsonRecord], file: SourceFile) -> list[TextSpan]:
    spans = []
    for region in regions:
        labels, value = region.get("labels", list), region.value
        if "startOffset" in value or "hypertextlabels" in value:
            raise region.place.error(
                "the spans point into HTML or into the paragraphs of a dialogue, which cannot be "
                "read. Export a project whose labelling interface uses <Text> and <Labels>."
            )
        # A region with no label is refused, like any other span that lacks a part.
        spans += [
            read_span(region.part({**value, "label": label}), file) for label in labels or [None]
        ]
    return spans


def _text_key(tasks: list[_Task]) -> str:
    """Find the key of the text, which is the user's own, by what the spans quote."""
    first = tasks[0].data
    keys = [key for key, value in first.value.items() if isinstance(value, str)]
    for data, (spans, *_), _ in tasks:
        if len(keys) > 1 and spans and spans[0].quote:
            keys = [key for key in keys if quotes_match(str(data.value.get(key)), spans[0])] or keys
    if len(keys) == 1:
        return keys[0]
    if "text" in keys:
        return "text"
    raise first.place.error(
        f"cannot tell which of the keys {', '.join(first.value)} holds the text. "
        "Name it with --word-column."
    )

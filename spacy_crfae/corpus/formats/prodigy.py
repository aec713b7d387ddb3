"""Prodigy's `db-out`: a task to a line, with `text`, `spans` and the annotator's `answer`."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy_crfae.corpus import keys
from spacy_crfae.corpus.containers.json_records import JsonRecord
from spacy_crfae.corpus.formats.json_spans import read_span, span_items
from spacy_crfae.corpus.guesses import UNREVIEWED, is_suggested
from spacy_crfae.corpus.records import SpannedText
from spacy_crfae.corpus.source import SourceFile, shown

_OTHER_INTERFACES = ("classification", "choice", "text", "text_input")


def recognises(value: Any) -> bool:
    return isinstance(value, dict) and bool(value.keys() & {"spans", "answer"})


def read(records: Iterable[JsonRecord], file: SourceFile) -> Iterator[SpannedText]:
    for task in records:
        text = task.text(file.options.word_column, keys.TEXT)
        answer = _answer(task, "accept")
        # Tasks from before `_is_binary` existed show by their interface that they are yes or no.
        is_binary = bool(task.value.get("_is_binary", task.value.get("_view_id") == "ner"))
        if answer == "ignore" or (answer == "reject" and not is_binary):
            file.skip(task.place, f'task with the answer "{answer}"')
            continue
        if is_suggested(task.value) and not (task.value.get("answer") or file.options.reviewed):
            file.skip(task.place, UNREVIEWED)
            continue
        tokens = task.get("tokens", list)
        spans = span_items(task, ["spans"], file)
        # Prodigy leaves the key out of a task that was accepted with nothing marked.
        is_for_entities = task.value.get("_view_id") not in _OTHER_INTERFACES
        is_annotated = spans is not None or (is_for_entities and task.value.get("answer"))
        record = SpannedText(task.place, text, words=_words(task, tokens))
        record.is_partial = is_binary or not is_annotated
        record.task_id = task.task_id("_input_hash")
        by_answer = {
            "accept": record.entities,
            "reject": record.incorrect,
            "ignore": record.unknown,
        }
        for span in spans or ():
            by_answer[_answer(span, answer)].append(
                read_span(_with_offsets(span, tokens), file, text)
            )
        yield record


def _answer(record: JsonRecord, default: str) -> str:
    answer = record.value.get("answer") if isinstance(record.value, dict) else None
    if answer not in (None, "accept", "reject", "ignore"):
        raise record.place.error(
            f'the answer {shown(answer)} is unknown. Use "accept", "reject" or "ignore".'
        )
    return answer or default


def _words(task: JsonRecord, tokens: list[Any]) -> list[str]:
    return [
        token if isinstance(token, str) else task.part(token).get("text", str) for token in tokens
    ]


def _with_offsets(span: JsonRecord, tokens: list[Any]) -> JsonRecord:
    item = span.value
    if isinstance(item, dict) and "start" not in item:
        first, last = item.get("token_start"), item.get("token_end")
        ends = [tokens[i] for i in (first, last) if type(i) is int and 0 <= i < len(tokens)]
        if len(ends) == 2 and all(isinstance(token, dict) for token in ends):
            span = span.part([ends[0].get("start"), ends[1].get("end"), item.get("label")])
    return span

"""Pre-annotated texts, in the import formats of annotation tools."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import quoteattr

from spacy.tokens import Span

from spacy_crfae.atomic import atomic_output
from spacy_crfae.corpus.guesses import GUESSES_KEY
from spacy_crfae.errors import InputError


class Entity(NamedTuple):
    """Its offsets count the characters of a task's text."""

    start: int
    end: int
    label: str
    score: float | None = None

    @classmethod
    def within(cls, context: Span, span: Span, score: float | None = None) -> "Entity":
        offset = context.start_char
        return cls(span.start_char - offset, span.end_char - offset, span.label_, score)


class Task(NamedTuple):
    text: Span
    entities: Sequence[Entity]
    source: str
    score: float


def check_tool(tool: str, output: Path) -> None:
    if tool not in _TOOLS:
        raise InputError(f"--to must be one of {', '.join(_TOOLS)}; got '{tool}'.")
    # The tools go by the suffix, and so does `train` when it reads the file.
    suffixes = (".json",) if tool == "label-studio" else (".jsonl", ".json", ".ndjson")
    if output.is_dir() or output.suffix.lower() not in suffixes:
        raise InputError.at(output, None, f"{tool} imports a file that ends in {suffixes[0]}.")


def write_tasks(tasks: Iterable[Task], tool: str, output: Path) -> None:
    lines = [json.dumps(_TOOLS[tool](task), ensure_ascii=False) for task in tasks]
    # Readers that split on every kind of line break would cut a record at these.
    lines = [line.translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)}) for line in lines]
    is_array = output.suffix.lower() == ".json"
    text = "[\n" + ",\n".join(lines) + "\n]" if is_array else "\n".join(lines)
    with atomic_output(output) as draft:
        draft.write_text(text + "\n" * bool(text), encoding="utf-8")


def import_advice(tool: str, labels: Iterable[str]) -> str:
    if tool == "prodigy":
        return f"The labels are {', '.join(labels)}."
    if tool == "doccano":
        return (
            f"The labels are {', '.join(labels)}. Guesses that come back unchanged are not read, "
            "unless you export only the approved documents and read them with --reviewed."
        )
    choices = "".join(f"<Label value={quoteattr(label)}/>" for label in labels)
    return (
        "Give the Label Studio project this labelling interface:\n"
        f'<View><Labels name="label" toName="text">{choices}</Labels>'
        '<Text name="text" value="$text"/></View>'
    )


def _prodigy(task: Task) -> dict[str, Any]:
    offset = task.text.start_char
    tokens: list[dict[str, Any]] = [
        {
            "text": token.text,
            "start": token.idx - offset,
            "end": token.idx - offset + len(token),
            "id": number,
            "ws": bool(token.whitespace_) and number < len(task.text) - 1,
        }
        for number, token in enumerate(task.text)
    ]
    firsts, lasts = ({token[key]: token["id"] for token in tokens} for key in ("start", "end"))
    spans = [
        {"start": a, "end": b, "label": label, "token_start": firsts[a], "token_end": lasts[b]}
        for a, b, label, _ in task.entities
    ]
    return {"text": task.text.text, "tokens": tokens, "spans": spans, "meta": _meta(task)}


def _label_studio(task: Task) -> dict[str, Any]:
    text = task.text.text
    regions = [
        {
            "id": f"crfae{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": start, "end": end, "text": text[start:end], "labels": [label]},
            **({} if score is None else {"score": round(score, 4)}),
        }
        for number, (start, end, label, score) in enumerate(task.entities)
    ]
    prediction = {"model_version": "crfae_ner", "result": regions}
    return {"data": {"text": text, "meta": _meta(task)}, "predictions": [prediction]}


def _doccano(task: Task) -> dict[str, Any]:
    text = task.text.text

    def units(offset: int) -> int:
        """doccano's page counts as JavaScript does, so an emoji takes two."""
        return len(text[:offset].encode("utf-16-le")) // 2

    spans = [[units(start), units(end), label] for start, end, label, _ in task.entities]
    return {"text": text, "label": spans, "meta": _meta(task) | {GUESSES_KEY: spans}}


def _meta(task: Task) -> dict[str, Any]:
    return {"source": task.source, "score": round(task.score, 4)}


_TOOLS: dict[str, Callable[[Task], dict[str, Any]]] = {
    "prodigy": _prodigy,
    "label-studio": _label_studio,
    "doccano": _doccano,
}

"""Annotation that the user gives, as files or as objects in memory."""

import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_crfae.corpus.label_sets import read_annotation
from spacy_crfae.corpus.reading import ReadOptions, Report, write_docs
from spacy_crfae.errors import InputError
from spacy_crfae.messages import say

Pair = tuple[str, dict[str, Any]]
Annotation = str | PathLike | Iterable[Doc | Example | Pair]


def read_gold(
    data: Annotation, nlp: Language, options: ReadOptions, annotates: Sequence[str] = ()
) -> tuple[list[Doc], Report]:
    """Objects are read as a file of them would be, with the same options, checks and repairs."""
    report = Report()
    if isinstance(data, str | PathLike):
        docs = list(read_annotation(Path(data), nlp, options, report, annotates))
        say(*report.lines())
        return docs, report
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "data")

        def without_path(line: str) -> str:
            return line.replace(f"{path}, line", "data, item").replace(str(path), "data")

        format = _write([data] if isinstance(data, Doc | Example) else list(data), nlp, path)
        try:
            options = replace(options, format=format, encoding="utf-8")
            docs = list(read_annotation(path, nlp, options, report, annotates))
        except InputError as error:
            raise InputError(without_path(str(error))) from None
    say(*map(without_path, report.lines()))
    return docs, report


def _write(items: list[Any], nlp: Language, path: Path) -> str:
    """Return the name of the file's format."""
    if not items:
        raise InputError("The data is empty. Give a path, or Docs, Examples or pairs.")
    if all(map(_has_only_offsets, items)):
        srsly.write_jsonl(path, items)
        return "tuples"
    write_docs([_as_doc(item, number, nlp) for number, item in enumerate(items, 1)], path)
    return "spacy"


def _has_only_offsets(item: Any) -> bool:
    match item:
        case (str(), {"entities": [*entities], **others}) if not others:
            is_offsets = all(isinstance(entity, list | tuple) for entity in entities)
            return is_offsets and srsly.is_json_serializable(entities)
    return False


def _as_doc(item: Any, number: int, nlp: Language) -> Doc:
    match item:
        case Doc():
            return item
        case Example():
            return item.reference
        case (str(text), dict(annotations)):
            try:
                return Example.from_dict(nlp.make_doc(text), annotations).reference
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(f"data, item {number}: {error}") from None
    raise InputError(
        f'data, item {number}: expected a Doc, an Example or (text, {{"entities": [...]}}), not '
        f"{item!r:.60}. To read several files, give their folder."
    )

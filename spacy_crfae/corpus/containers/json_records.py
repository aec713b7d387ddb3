"""The records of a JSON array or of a JSON Lines file, each with its place."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from spacy_crfae.corpus import keys
from spacy_crfae.corpus.records import Place
from spacy_crfae.corpus.source import SourceFile, shown
from spacy_crfae.errors import InputError

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
# Exports put a whole array on one line.
MAX_JSON_LINE_LENGTH = 200_000_000
MAX_NESTING = 100


_WRAPPER_KEYS = ("data", "examples", "records", "results", "documents", "sentences", "items")
_DECODER = json.JSONDecoder()
_SURROGATE = re.compile("[\ud800-\udfff]")
_KIND_NAMES: dict[type, str] = {str: "a string", list: "a list", dict: "an object", int: "a number"}


class JsonRecord(NamedTuple):
    place: Place
    value: Any

    @property
    def fields(self) -> dict[str, Any]:
        if not isinstance(self.value, dict):
            raise self.place.error(f"expected a JSON object, not {shown(self.value)}. Correct it.")
        return self.value

    def get(self, key: str, kind: type, remedy: str = "Correct it.") -> Any:
        """Give the value under a key, which may be absent or null only if it is to be a list."""
        found = self.fields.get(key)
        if found is None and kind is list:
            return []
        if not isinstance(found, kind):
            problem = f'expected {_KIND_NAMES[kind]} under "{key}" in {shown(self.value)}.'
            raise self.place.error(f"{problem} {remedy}")
        return whole_characters(found, self.place) if isinstance(found, str) else found

    def text(self, given: int | str | None, usual: Sequence[str]) -> str:
        """Give the text under the key that the user named, or else under a usual one."""
        key = self.key(given, usual)
        if key in self.fields:
            return self.get(key, str)
        texts = [
            name for name, text in self.fields.items() if isinstance(text, str) and " " in text
        ]
        return self.get(key, str, f"Read it with --word-column {texts[0]}." if texts else "Add it.")

    def task_id(self, key: str) -> str:
        found = self.fields.get(key)
        return "" if found is None else str(found)

    def as_string(self, kind: str) -> str:
        """Give this value as a token or a tag."""
        if type(self.value) not in (str, int) or self.value == "":
            problem = f"{shown(self.value)} is not a {kind}. Correct it, or remove the token."
            raise self.place.error(problem)
        return whole_characters(str(self.value), self.place)

    def part(self, value: Any) -> "JsonRecord":
        return JsonRecord(self.place, value)

    def items(self, key: str) -> list["JsonRecord"]:
        return [self.part(item) for item in self.get(key, list)]

    def key(self, given: int | str | None, usual: Sequence[str]) -> str:
        """Give the key that the user named, or else the first of the usual ones that is present."""
        if given is not None:
            return str(given)
        return next(iter(keys.present(self.value, usual)), usual[0])


def whole_characters(text: str, place: object) -> str:
    if not text.isascii() and _SURROGATE.search(text):
        problem = f"{shown(text)} has half of a character (a lone \\ud800-\\udfff escape)."
        raise InputError.at(place, None, f"{problem} Remove it.")
    return text


def read_json_records(file: SourceFile) -> Iterator[JsonRecord]:
    return unwrapped(_read_values(file), file)


def unwrapped(records: Iterable[JsonRecord], file: SourceFile) -> Iterator[JsonRecord]:
    """Open the object that some tools put around their records, and skip nulls."""
    for record in records:
        inner = [record]
        if not record.place.record and (items := _wrapped(record.value)) is not None:
            inner = [JsonRecord(file.place(record=n), item) for n, item in enumerate(items, 1)]
        for one in inner:
            if one.value is None:
                file.skip(one.place, "record with no text")
            else:
                yield one


def _wrapped(value: Any) -> list[Any] | None:
    """Give the records in {"classes": ..., "annotations": [...]}, {"data": [...]} and the like."""
    if not isinstance(value, dict) or isinstance(keys.first_value(value, keys.TEXT), str | dict):
        return None
    lists = [value[key] for key in keys.present(value, _WRAPPER_KEYS) if type(value[key]) is list]
    holding_texts = (one for one in lists if one and keys.present(one[0], keys.TEXT))
    annotations = value.get("annotations")
    return annotations if isinstance(annotations, list) else next(holding_texts, None)


def _read_values(file: SourceFile) -> Iterator[JsonRecord]:
    scanner = _Scanner(file)
    while not scanner.takes(r"\Z"):
        # An array that opens with a string is itself a record: [text, annotations].
        if not scanner.takes(r'\[(?!\s*")'):
            yield scanner.read_value()
            continue
        number = 0
        while not scanner.takes(r"\]"):
            if number and not scanner.takes(","):
                raise scanner.syntax_error("expected a comma or ]")
            number += 1
            yield scanner.read_value(number)


class _Scanner:
    """Steps from value to value, which json.loads cannot do, so that each has a line number."""

    def __init__(self, file: SourceFile) -> None:
        self._file = file
        lines = file.lines(MAX_JSON_LINE_LENGTH)
        self._text = "".join(line.rstrip("\r\n") + "\n" for _, line in lines)
        self._position, self._line = 0, 1

    def takes(self, pattern: str) -> bool:
        """Move past any whitespace, and past the pattern if it comes next."""
        for step in (r"\s*", pattern):
            if not (match := re.compile(step).match(self._text, self._position)):
                return False
            self._move_to(match.end())
        return True

    def read_value(self, number: int | None = None) -> JsonRecord:
        self.takes("")
        place = self._file.place(self._line, number)
        too_deep = f"the JSON is nested beyond the limit of {MAX_NESTING} levels. Flatten it."
        try:
            value, end = _DECODER.raw_decode(self._text, self._position)
        except RecursionError:
            raise place.error(too_deep) from None
        except json.JSONDecodeError as error:
            self._move_to(min(error.pos, len(self._text) - 1))
            reason = f"{error.msg.removesuffix(' at')} at column {error.colno}"
            if self._line != place.line:
                reason += f", in the record that starts on line {place.line}"
            raise self.syntax_error(reason) from None
        except ValueError:
            raise self.syntax_error("a number is too long") from None
        if is_too_deep(value):
            raise place.error(too_deep)
        self._move_to(end)
        return JsonRecord(place, value)

    def syntax_error(self, reason: str) -> Exception:
        problem = f"this is not valid JSON ({reason}). Correct it, or export the file again."
        return self._file.error(self._line, problem)

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position


def is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_NESTING):
        contents = (item.values() if isinstance(item, dict) else item for item in level)
        level = [child for items in contents for child in items if type(child) in (dict, list)]
        if not level:
            return False
    return True

"""Gazetteer entries from the lists that we ship, term lists and `entity_ruler` patterns."""

import functools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.util import logger
from thinc.api import ConfigValidationError

from spacy_crfae.errors import InputError
from spacy_crfae.features.gazetteer import Entry, Gazetteer
from spacy_crfae.features.term_lists import LABEL_NAMES, TERM_NAMES, Lines, plain_name, read_terms
from spacy_crfae.features.token_patterns import check_token_pattern, mended, plain_spelling
from spacy_crfae.lines import content_suffix, has_code_fence, read_lines, within_fences

MAX_TERM_LENGTH = 10_000
# A whole JSON array may lie on one line.
_MAX_LINE_LENGTH = 200_000_000
_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*[{"])')


class GazetteerError(InputError, ConfigValidationError):
    """`spacy train` and its kin, which read these files, print this error with no traceback."""

    def __init__(self, problem: str = "", **settings: Any) -> None:
        defaults: dict[str, Any] = {"title": "A gazetteer file cannot be used", "desc": problem}
        ConfigValidationError.__init__(self, **defaults | settings)
        self.args = (problem,)


@functools.cache
def builtin_gazetteer() -> Gazetteer:
    """Load US census names as PER and GeoNames places as LOC."""
    lists = Path(__file__).with_name("lists")
    entries = (
        (label, line) for label in ("PER", "LOC") for _, line in _lines(lists / f"{label}.txt.gz")
    )
    return Gazetteer(labels=()).with_entries(entries, new_labels=True)


def read_pattern_file(path: Path, *, label: str | None = None) -> list[dict[str, Any]]:
    """Read a term list, a table or JSON as `entity_ruler` patterns.

    Terms with no label of their own take `label`, or else the file's name: `drug.txt` gives DRUG.
    """
    label = label or path.name.partition(".")[0].upper() or "TERM"
    patterns, mends = [], []
    try:
        for number, record in _records(path, label):
            try:
                own_label, pattern = pattern_entry(record)
            except InputError as error:
                raise InputError.at(path, number, str(error)) from None
            patterns.append({"label": own_label, "pattern": pattern})
            if isinstance(pattern, list) and pattern != record["pattern"]:
                mends.append(f"line {number}: {record['pattern']!r:.80} is read as {pattern!r:.80}")
    except InputError as error:
        raise GazetteerError(str(error)) from None
    if not patterns:
        raise GazetteerError.at(path, None, "holds no entries.")
    if mends:
        count = f"{len(mends):,} of its {len(patterns):,} patterns could never match as written"
        logger.warning(f"{path}, {mends[0]}. In all, {count}.")
    return patterns


def pattern_entry(record: Any) -> Entry:
    match record:
        case {"label": str(label), "pattern": str(phrase)} if label.strip() and phrase.strip():
            if len(phrase) > MAX_TERM_LENGTH:
                raise InputError(f"the term is longer than {MAX_TERM_LENGTH:,} characters.")
            return label.strip(), plain_spelling(phrase)
        case {"label": str(label), "pattern": [_, *_] as pattern} if label.strip():
            check_token_pattern(pattern)
            return label.strip(), mended(pattern)
    raise InputError(f'expected {{"label": ..., "pattern": ...}}; got {record!r:.80}')


def _records(path: Path, label: str) -> Iterator[tuple[int | None, Any]]:
    if content_suffix(path) in (".xlsx", ".xls", ".ods"):
        raise InputError.at(path, None, "a workbook cannot be read. Save the sheet as CSV.")
    lines = _lines(path)
    if has_code_fence([line for _, line in lines], path):
        lines = [(number, line) for number, line in within_fences(lines) if line.strip()]
    opening = "".join(line[:100] for _, line in lines[:3])
    if content_suffix(path) in (".json", ".jsonl", ".ndjson") or _JSON_START.match(opening):
        for number, value in _json_values(lines, path):
            yield from ((number, record) for record in _opened(value, label))
        return
    for number, record in read_terms(lines, path, label):
        # A data frame of patterns is saved with each token pattern in a cell.
        if record["pattern"].startswith("[{"):
            record |= {"pattern": _parsed(record["pattern"], path, number)}
        yield number, record


def _json_values(lines: Lines, path: Path) -> Iterator[tuple[int | None, Any]]:
    """Yield the value on each line or, if the first line holds none, that of the whole file."""
    for index, (number, line) in enumerate(lines):
        try:
            value = _parsed(line, path, number)
        except InputError:
            if index:
                raise
            by_number = dict(lines)
            text = "\n".join(by_number.get(one, "") for one in range(1, lines[-1][0] + 1))
            yield None, _parsed(text, path, 1)
            return
        yield number, value


def _parsed(text: str, path: Path, first_line: int) -> Any:
    try:
        value = json.loads(text)
        json.dumps(value, ensure_ascii=False).encode()  # refuses half of a character
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        problem = f"this is not valid JSON ({getattr(error, 'msg', 'it cannot be decoded')})."
        raise InputError.at(
            path, line, f"{problem} Write one object a line, or an array."
        ) from None
    return value


def _opened(value: Any, label: str) -> Iterator[Any]:
    """Yield the records in an array of patterns or of terms, or in lists of terms by label."""
    match value:
        case {"patterns": list(items)} | list(items):
            label = value.get("label", label) if isinstance(value, dict) else label
            for item in items:
                is_bare = isinstance(item, str | list)
                yield {"label": label, "pattern": item} if is_bare else _with_usual_keys(item)
        case dict() if "pattern" not in value and all(type(one) is list for one in value.values()):
            for own_label, items in value.items():
                yield from _opened(items, own_label)
        case _:
            yield _with_usual_keys(value)


def _with_usual_keys(record: Any) -> Any:
    fields = {plain_name(key): one for key, one in record.items()} if type(record) is dict else {}
    pattern, label = (
        next((fields[name] for name in names if name in fields), None)
        for names in (TERM_NAMES, LABEL_NAMES)
    )
    if pattern is None or label is None:
        return record
    return {"label": label, "pattern": [pattern] if isinstance(pattern, dict) else pattern}


def _lines(path: Path) -> Lines:
    lines = read_lines(path, max_length=_MAX_LINE_LENGTH, encoding_remedy="Save it as UTF-8.")
    return [(number, line.rstrip()) for number, line in lines if line.strip()]

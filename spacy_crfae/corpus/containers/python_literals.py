"""Records that are written as Python, such as `TRAIN_DATA = [("Ida left", {...})]`."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

from spacy_crfae.corpus import possessive
from spacy_crfae.corpus.containers.json_records import JsonRecord, is_too_deep
from spacy_crfae.corpus.source import SourceFile

# Python's parser takes over a hundred bytes of memory for each character.
MAX_PYTHON_LENGTH = 20_000_000
PARSE_ERRORS = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)
# Outside its strings, JSON has no parentheses, single quotation marks, assignments or comments.
_NOT_JSON = possessive.compile(r"""(?: "(?:[^"\\\n]|\\.)*+" | [^"('=#] )*+ [('=#]""", re.VERBOSE)


def is_python(opening: str) -> bool:
    return bool(_NOT_JSON.match(opening))


def parsed(text: str) -> Any:
    """Read a value as JSON or as Python writes it, or raise one of `PARSE_ERRORS`."""
    try:
        value = json.loads(text)
    except PARSE_ERRORS:
        value = literal_value(text)
    if is_too_deep(value):
        raise RecursionError
    return value


def literal_value(source: str | ast.expr) -> Any:
    """Evaluate a literal, with lists in place of its tuples. No code is run."""
    node = _parse(source.lstrip(" \t"), "eval") if isinstance(source, str) else source
    return json.loads(json.dumps(ast.literal_eval(node)))


def _parse(source: str, mode: str) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as those about unknown escapes
        return ast.parse(source, mode=mode)


def read_python_records(file: SourceFile) -> Iterator[JsonRecord]:
    file.note("Python literals")
    source, line = _source(file), None
    try:
        for node in _record_nodes(_parse(source, "exec")):
            line = node.lineno
            yield JsonRecord(file.place(line), literal_value(node))
    except SyntaxError as error:
        problem = f"this is not valid JSON or Python ({error.msg}). Correct it."
        raise file.error(error.lineno, problem) from None
    except PARSE_ERRORS:
        problem = "only strings, numbers, lists, tuples and dicts can be read, as no code is run."
        raise file.error(line, f"{problem} Write the data out with json.dump.") from None


def _source(file: SourceFile) -> str:
    lines, length = [], 0
    for number, line in file.lines(MAX_PYTHON_LENGTH):
        lines.append(line)
        if (length := length + len(line)) > MAX_PYTHON_LENGTH:
            problem = f"Python literals are limited to {MAX_PYTHON_LENGTH:,} characters."
            raise file.error(number, f"{problem} Write the data out with json.dump.")
    return "".join(lines).lstrip(" \t")


def _record_nodes(module: ast.Module) -> Iterator[Any]:
    for statement in module.body:
        match getattr(statement, "value", statement):
            case ast.Import() | ast.ImportFrom() | ast.Constant():
                continue
            # A sequence that opens with a string is itself a record: (text, annotations).
            case ast.List(items) | ast.Tuple(items) if not (
                items and isinstance(items[0], ast.Constant)
            ):
                yield from items
            case other:
                yield other or statement

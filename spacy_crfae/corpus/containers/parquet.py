"""Parquet files, with the names of integer tags that Hugging Face keeps in their metadata."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from spacy_crfae.corpus import keys
from spacy_crfae.corpus.containers.json_records import JsonRecord
from spacy_crfae.corpus.source import SourceFile
from spacy_crfae.errors import InputError
from spacy_crfae.libraries import require

PARQUET_SUFFIXES = (".parquet", ".pq")


@contextmanager
def open_parquet(path: Any) -> Iterator[Any]:
    """`path` may be in an object store."""
    require("pyarrow", to="read Parquet")
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        # Without a buffer, a row group's whole column would be read at once.
        with (
            path.open("rb") as data,
            pq.ParquetFile(data, buffer_size=2**20, pre_buffer=False) as file,
        ):
            yield file
    except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise InputError.at(path, None, f"this cannot be read as Parquet: {error}") from None


def read_parquet_records(file: SourceFile) -> list[JsonRecord]:
    file.note("Parquet")
    with open_parquet(file.path) as parquet:
        features = None if file.options.labels else _features(parquet.schema_arrow.metadata)
        rows = parquet.read(use_threads=False).to_pylist()
    return [
        JsonRecord(
            file.place(record=number),
            {key: _as_rows(value) for key, value in _with_names(row, features).items()},
        )
        for number, row in enumerate(rows, start=1)
    ]


def _features(metadata: dict[bytes, bytes] | None) -> Any:
    try:
        return json.loads((metadata or {})[b"huggingface"])["info"]["features"]
    except (KeyError, TypeError, ValueError):
        return None


def _with_names(value: Any, feature: Any) -> Any:
    """Replace each integer that the feature describes as a ClassLabel with its name."""
    match value, feature:
        case _, {"feature": inner, "_type": _} | [inner]:
            return _with_names(value, inner)
        case list(), dict():
            return [_with_names(item, feature) for item in value]
        case int(), {"names": list(names)} if 0 <= value < len(names):
            return names[value]
        case int(), {"names": list()} if value < 0:
            return None
        case dict(), dict():
            return {key: _with_names(item, feature.get(key)) for key, item in value.items()}
    return value


def _as_rows(value: Any) -> Any:
    """Hugging Face stores a sequence of spans as one list for each of their keys."""
    is_columns = isinstance(value, dict) and all(type(one) is list for one in value.values())
    if is_columns and keys.present(value, (*keys.START, *keys.LABEL)):
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=False)]
    return value

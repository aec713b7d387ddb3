"""A part of the output, in each format. `add` raises if the format cannot hold that record."""

import base64
import datetime
import io
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

import srsly
from spacy.tokens import Doc, DocBin, Span

from spacy_crfae.pipeline.confidence import get_score
from spacy_crfae.scale import parquet_input
from spacy_crfae.scale.records import Slice

Fields = dict[str, Any]


class Writer(Protocol):
    def add(self, fields: Fields, doc: Doc) -> None: ...

    def write(self, path: Path) -> None: ...


def create_writer(format: str, sources: list[Slice], spans_key: str | None) -> Writer:
    """With `spans_key`, records also list that group's nested entities."""
    if format == "parquet":
        return _ParquetWriter(sources, spans_key)
    return _DocBinWriter() if format == "spacy" else _JsonlWriter(spans_key)


class _JsonlWriter:
    def __init__(self, spans_key: str | None) -> None:
        self._spans_key = spans_key
        self._lines: list[bytes] = []

    def add(self, fields: Fields, doc: Doc) -> None:
        self._lines.append(f"{_as_json(fields | _found(doc, self._spans_key))}\n".encode())

    def write(self, path: Path) -> None:
        path.write_bytes(b"".join(self._lines))


class _DocBinWriter:
    def __init__(self) -> None:
        self._docs = DocBin(store_user_data=True)

    def add(self, fields: Fields, doc: Doc) -> None:
        others = {key: value for key, value in fields.items() if key not in ("text", "ents")}
        doc.user_data["fields"] = json.loads(_as_json(others))
        srsly.msgpack_dumps(doc.user_data)  # DocBin would fail with half of the Doc added
        self._docs.add(doc)

    def write(self, path: Path) -> None:
        self._docs.to_disk(path)


class _ParquetWriter:
    def __init__(self, sources: list[Slice], spans_key: str | None) -> None:
        import pyarrow as pa

        self._spans_key = spans_key
        self._rows: list[Fields] = []
        self._types = {}
        for path in dict.fromkeys(one.path for one in sources if one.format == "parquet"):
            self._types.update(parquet_input.column_types(path))
        number, text = pa.int64(), pa.string()
        entity = {
            "start": number,
            "end": number,
            "label": text,
            "text": text,
            "score": pa.float64(),
        }
        self._types.setdefault("text", text)
        self._types["ents"] = pa.list_(pa.struct(entity))
        if spans_key:
            self._types["spans"] = self._types["ents"]

    def add(self, fields: Fields, doc: Doc) -> None:
        _as_json(fields).encode()  # refuses half of a character
        self._rows.append(fields | _found(doc, self._spans_key))

    def write(self, path: Path) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        names = dict.fromkeys([*(name for row in self._rows for name in row), *self._types])
        pq.write_table(pa.table({name: self._column(name) for name in names}), path)

    def _column(self, name: str) -> Any:
        """Build a column. Values that share no Parquet type are kept as JSON text."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        values = [row.get(name) for row in self._rows]
        try:
            column = pa.array(values, self._types.get(name))
            # Arrow has types that Parquet lacks, such as an object with no keys.
            pq.write_table(pa.table({name: column[:0]}), io.BytesIO())
        except (pa.ArrowException, OverflowError):
            return pa.array([None if value is None else _as_json(value) for value in values])
        return column


def _found(doc: Doc, spans_key: str | None) -> Fields:
    nested = {"spans": _entities(doc.spans[spans_key])} if spans_key else {}
    return {"ents": _entities(doc.ents), **nested}


def _entities(spans: Iterable[Span]) -> list[Fields]:
    return [
        {
            "start": entity.start_char,
            "end": entity.end_char,
            "label": entity.label_,
            "text": entity.text,
            "score": None if (score := get_score(entity)) is None else round(score, 6),
        }
        for entity in spans
    ]


def _as_json(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=_as_text)
    except ValueError:  # JSON has no NaN or infinity
        finite = json.loads(json.dumps(value, default=_as_text), parse_constant=lambda _: None)
        return json.dumps(finite, ensure_ascii=False)


def _as_text(value: Any) -> str:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)

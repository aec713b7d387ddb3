"""A part of the output, in each format. `add` raises if the format cannot hold that record."""

import base64
import datetime
import io
import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, Protocol

import srsly
from spacy.tokens import Doc, DocBin, Span

from spacy_crfae.pipeline.confidence import get_score
from spacy_crfae.scale import parquet_input
from spacy_crfae.scale.records import Record, Slice

Fields = dict[str, Any]
# Each field that we add, with the span group that it lists, or None for `doc.ents`.
Added = dict[str, str | None]


class Writer(Protocol):
    def add(self, record: Record, doc: Doc) -> None: ...

    def write(self, path: Path) -> None: ...


def create_writer(
    format: str, sources: list[Slice], added: Added, only: Collection[str] | None = None
) -> Writer:
    """With `only`, the records have no other fields, whatever columns their sources have."""
    if format == "parquet":
        return _ParquetWriter(sources, added, only)
    return _DocBinWriter() if format == "spacy" else _JsonlWriter(added)


class _JsonlWriter:
    def __init__(self, added: Added) -> None:
        self._added = added
        self._lines: list[bytes] = []

    def add(self, record: Record, doc: Doc) -> None:
        fields = _making_room(record.fields, self._added) | _found(doc, self._added)
        self._lines.append(f"{_as_json(fields)}\n".encode())

    def write(self, path: Path) -> None:
        path.write_bytes(b"".join(self._lines))


class _DocBinWriter:
    def __init__(self) -> None:
        self._docs = DocBin(store_user_data=True)

    def add(self, record: Record, doc: Doc) -> None:
        others = {key: value for key, value in record.fields.items() if key != "text"}
        doc.user_data["fields"] = json.loads(_as_json(others))
        srsly.msgpack_dumps(doc.user_data)  # DocBin would fail with half of the Doc added
        self._docs.add(doc)

    def write(self, path: Path) -> None:
        self._docs.to_disk(path)


class _ParquetWriter:
    def __init__(self, sources: list[Slice], added: Added, only: Collection[str] | None) -> None:
        import pyarrow as pa

        self._added = added
        self._rows: list[Fields] = []
        # None where the sources differ, since one's type would cut fields from another's objects.
        self._types: Fields = {}
        for path in dict.fromkeys(one.path for one in sources if one.format == "parquet"):
            for name, kind in _making_room(parquet_input.column_types(path), added).items():
                if only is not None and name not in only:
                    continue
                self._types[name] = kind if self._types.get(name, kind) == kind else None
        number, text = pa.int64(), pa.string()
        entity = {
            "start": number,
            "end": number,
            "label": text,
            "text": text,
            "score": pa.float64(),
        }
        self._types.setdefault("text", text)
        self._types |= dict.fromkeys(added, pa.list_(pa.struct(entity)))

    def add(self, record: Record, doc: Doc) -> None:
        fields = _making_room(record.fields, self._added)
        _as_json(fields).encode()  # refuses half of a character
        if record.source.format != "parquet":
            self._types |= dict.fromkeys(fields.keys() & self._types.keys())
        self._rows.append(fields | _found(doc, self._added))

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


def _making_room(fields: Fields, added: Collection[str]) -> Fields:
    """Rename any field that one of ours would replace: `ents` becomes `input_ents`."""
    kept = {}
    for name, value in fields.items():
        if name in added:
            while name in fields:
                name = f"input_{name}"
        kept[name] = value
    return kept


def _found(doc: Doc, added: Added) -> Fields:
    return {name: _entities(doc.spans[key] if key else doc.ents) for name, key in added.items()}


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

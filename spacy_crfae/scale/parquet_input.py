"""Parquet, with one record in each row."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from spacy_crfae.corpus.containers.parquet import open_parquet
from spacy_crfae.errors import InputError
from spacy_crfae.scale.records import Record, Slice
from spacy_crfae.scale.stores import Location

# A slice is reached by decoding its row group from the start, so this keeps the time linear.
_MAX_SLICES_OF_A_GROUP = 256
# A row counts for at least this much, since repeated values take next to no room in the file.
_SMALLEST_ROW = 100


def slices(whole: Slice, size: int, encoding: str) -> Iterator[Slice]:
    with open_parquet(whole.path) as file:
        if "text" not in (columns := file.schema_arrow.names):
            raise InputError.at(whole.path, None, f"there is no column 'text', only {columns}.")
        if len(set(columns)) < len(columns):
            raise InputError.at(whole.path, None, f"two of {columns} have one name. Rename one.")
        first = 1
        for index in range(file.num_row_groups):
            group = file.metadata.row_group(index)
            row_size = max(group.total_byte_size // max(group.num_rows, 1), _SMALLEST_ROW)
            step = math.ceil(max(size / row_size, group.num_rows / _MAX_SLICES_OF_A_GROUP))
            for skipped in range(0, group.num_rows, step):
                count = min(step, group.num_rows - skipped)
                yield replace(
                    whole, position=index, first=first, count=count, size=count * row_size
                )
                first += count


def read(source: Slice, encoding: str) -> Iterator[Record]:
    with open_parquet(source.path) as file:
        earlier = sum(file.metadata.row_group(i).num_rows for i in range(source.position))
        skip, numbers = source.first - 1 - earlier, itertools.count(source.first)
        end = skip + source.count
        for batch in file.iter_batches(1000, [source.position], use_threads=False):
            for index in range(max(skip, 0), min(end, len(batch))):
                yield _record(source, next(numbers), batch.slice(index, 1))
            skip, end = skip - len(batch), end - len(batch)
            if end <= 0:
                return


def column_types(path: Location) -> dict[str, Any]:
    with open_parquet(path) as file:
        return {field.name: field.type for field in file.schema_arrow}


def _record(source: Slice, number: int, row: Any) -> Record:
    try:
        return Record(source, number, row.to_pylist()[0])
    except (ValueError, OverflowError) as error:
        return Record(source, number, "", f"a value cannot be read ({error})")

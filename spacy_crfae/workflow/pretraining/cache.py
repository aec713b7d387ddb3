"""Targets that took long to work out, kept on disk for other runs. The oldest make room."""

import hashlib
import io
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np

from spacy_crfae.errors import InputError

_FILE = "targets-1.sqlite"  # with its format's number
_SECONDS_TO_WAIT = 600


class TargetCache:
    """Several processes may share a folder. With none, nothing is kept."""

    def __init__(self, folder: Path | None, *, gigabytes: float) -> None:
        self._path, self._limit = folder and folder / _FILE, gigabytes * 1e9

    def recall_or_make(
        self, maker: str, texts: list[list[str]], make: Callable[[list[int]], list[np.ndarray]]
    ) -> list[np.ndarray]:
        """`make` gets the places of the texts that are new, and `maker` tells it from any other."""
        if self._path is None:
            return make(list(range(len(texts))))
        keys = [hashlib.sha256(repr((maker, words)).encode()).digest() for words in texts]
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=_SECONDS_TO_WAIT)) as store:
                store.execute("CREATE TABLE IF NOT EXISTS targets (key BLOB UNIQUE, rows BLOB)")
                found = {key: rows for key in keys if (rows := _fetch(store, key)) is not None}
                if new := {key: place for place, key in enumerate(keys) if key not in found}:
                    made = dict(zip(new, make(list(new.values())), strict=True))
                    self._add(store, made)
                    found |= made
        except (sqlite3.Error, OSError) as error:
            raise InputError.at(self._path, None, f"this cache cannot be used: {error}.") from None
        return [found[key] for key in keys]

    def _add(self, store: sqlite3.Connection, made: dict[bytes, np.ndarray]) -> None:
        with store:
            records = ((key, _as_bytes(rows)) for key, rows in made.items())
            store.executemany("INSERT OR IGNORE INTO targets VALUES (?, ?)", records)
            oldest = "DELETE FROM targets WHERE rowid = (SELECT MIN(rowid) FROM targets)"
            while _used_bytes(store) > self._limit and store.execute(oldest).rowcount:
                pass


def _fetch(store: sqlite3.Connection, key: bytes) -> np.ndarray | None:
    found = store.execute("SELECT rows FROM targets WHERE key = ?", [key]).fetchall()
    return np.load(io.BytesIO(found[0][0])) if found else None


def _as_bytes(rows: np.ndarray) -> bytes:
    np.save(buffer := io.BytesIO(), rows, allow_pickle=False)
    return buffer.getvalue()


def _used_bytes(store: sqlite3.Connection) -> int:
    names = "page_count", "freelist_count", "page_size"
    pages, free, size = (store.execute(f"PRAGMA {name}").fetchone()[0] for name in names)
    return (pages - free) * size

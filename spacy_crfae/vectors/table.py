"""The component's own table of word vectors."""

import hashlib
import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from spacy.strings import get_string_id
from spacy.vocab import Vocab

from spacy_crfae.errors import InputError
from spacy_crfae.vectors.codecs import ByteRows, ProductRows


@dataclass(frozen=True, kw_only=True, eq=False)
class VectorTable:
    """Rows go from frequent words to rare ones. Several words may share a row."""

    keys: np.ndarray  # [words], sorted: spaCy's string ids as uint64, or their low half as uint32
    rows: np.ndarray  # int32 [words]
    spellings: np.ndarray | None  # the words in the same order, as UTF-8 lines
    exact: ByteRows
    quantised: ProductRows | None = None  # the rows after those

    @classmethod
    def build(cls, rows: dict[str, int], blocks: Iterable[np.ndarray]) -> "VectorTable":
        """`blocks` are slices of a float matrix, and `rows` maps each word to its row there."""
        words = [word for word in rows if "\n" not in word]
        keys = _string_ids(words)
        order = np.argsort(keys)
        return cls(
            keys=keys[order],
            rows=np.array([rows[word] + 1 for word in words], dtype=np.int32)[order],
            spellings=_as_lines(words[i] for i in order),
            exact=ByteRows.encode(blocks),
        )

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "VectorTable":
        product = [arrays[name] for name in ("product", "centroids", "columns") if name in arrays]
        return cls(
            keys=arrays["keys"],
            rows=arrays["rows"],
            spellings=arrays.get("spellings"),
            exact=ByteRows(arrays["codes"], arrays["scales"]),
            quantised=ProductRows(*product) if product else None,
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {"keys": self.keys, "rows": self.rows, **vars(self.exact)}
        if self.spellings is not None:
            arrays["spellings"] = self.spellings
        if rest := self.quantised:
            arrays |= {"product": rest.codes, "centroids": rest.centroids, "columns": rest.columns}
        return arrays

    @cached_property
    def checksum(self) -> str:
        digest = hashlib.sha256()
        for name, array in self.to_arrays().items():
            digest.update(f"{name} {array.dtype} {array.shape}".encode())
            digest.update(array.ravel().data)
        return digest.hexdigest()

    @property
    def width(self) -> int:
        return self.exact.codes.shape[1]

    @property
    def n_vectors(self) -> int:
        return len(self.exact) - 1 + len(self.quantised or ())

    @property
    def words(self) -> list[str]:
        if self.spellings is None:
            raise InputError(
                "A table that --vectors-mb made no longer lists its words, so it cannot be joined "
                "to another. Use the table that it was made from."
            )
        return self.spellings.tobytes().decode().split("\n")

    def head(self, n_vectors: int) -> "VectorTable":
        kept, n_quantised = self.rows <= n_vectors, n_vectors + 1 - len(self.exact)
        has_words = self.spellings is not None
        return VectorTable(
            keys=self.keys[kept],
            rows=self.rows[kept],
            spellings=_as_lines(itertools.compress(self.words, kept)) if has_words else None,
            exact=self.exact.head(n_vectors + 1),
            quantised=self.quantised.head(n_quantised)
            if self.quantised and n_quantised > 0
            else None,
        )

    def find(self, words: list[str]) -> np.ndarray:
        """Each word's row, trying it as written, in title case, then in lower case."""
        return find_in_any_case(words, self.find_exactly)

    def find_exactly(self, words: list[str]) -> np.ndarray:
        keys = _string_ids(words).astype(self.keys.dtype)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.rows[places], 0)

    def decode(self, rows: np.ndarray) -> np.ndarray:
        """float32 [rows, width]"""
        if self.quantised is None:
            return self.exact.decode(rows)
        is_later = rows >= len(self.exact)
        vectors = self.exact.decode(np.where(is_later, 0, rows))
        if is_later.any():
            vectors[is_later] = self.quantised.decode(rows[is_later] - len(self.exact))
        return vectors

    def lookup(self, words: list[str], vocab: Vocab) -> np.ndarray:
        """float32 [words, width]"""
        return self.decode(self.find(words))


def find_in_any_case(words: list[str], find: Callable[[list[str]], np.ndarray]) -> np.ndarray:
    rows = find(words)
    for recase in (str.title, str.lower):
        if len(missing := np.flatnonzero(rows == 0)):
            rows[missing] = find([recase(words[i]) for i in missing.tolist()])
    return rows


def _as_lines(words: Iterable[str]) -> np.ndarray:
    return np.frombuffer("\n".join(words).encode(), dtype=np.uint8)


def _string_ids(words: list[str]) -> np.ndarray:
    return np.fromiter(map(get_string_id, words), dtype=np.uint64, count=len(words))

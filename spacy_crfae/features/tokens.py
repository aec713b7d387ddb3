"""The tokens of some Docs as flat columns, so that little is done for each Doc."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from spacy import attrs
from spacy.tokens import Doc

from spacy_crfae import kernels
from spacy_crfae.batch import group

# A call of `Doc.to_array` costs more than a short Doc's further columns, so these come together.
_USUAL = [attrs.ORTH, attrs.SPACY, attrs.LOWER, attrs.SENT_START, attrs.ENT_IOB]
# Zero-width spaces and joiners, the soft hyphen, marks of direction and variation selectors.
_ZERO_WIDTH = "\u00ad\u034f\u061c\u180e\ufeff" + "".join(
    chr(point)
    for first, last in [(0x200B, 0x200F), (0x202A, 0x202E), (0x2060, 0x206F), (0xFE00, 0xFE0F)]
    for point in range(first, last + 1)
)


class Source(NamedTuple):
    """What a view was made from. See `views.py`."""

    given: Doc
    refined: Doc  # with the same text, and a token for each of the view's
    order: np.ndarray | None = None  # which token that is, unless they are in the same order


class Tokens:
    """A token's place counts through all the Docs.

    The network reads only the *visible* tokens: those that are neither whitespace nor of zero
    width. So no entity starts or ends on any other.
    """

    def __init__(self, docs: list[Doc], sources: list[Source] | None = None) -> None:
        self.docs, self.sources = docs, sources or [Source(doc, doc) for doc in docs]
        self.bounds = np.array([0, *map(len, docs)]).cumsum()  # [docs + 1]
        self._columns = dict(zip(_USUAL, read_columns(docs, _USUAL).T, strict=True))
        self.examples, self.word_numbers = group(self[attrs.ORTH])  # [words], [all tokens]
        self.words = self._strings(self.examples)  # the distinct ones
        self.is_odd, self.is_lower, self.is_upper = kernels.fastest().describe_words(self.words)
        self.visible = self._find_visible()  # their places
        self.visible_bounds = self.visible.searchsorted(self.bounds)  # [docs + 1]

    def __getitem__(self, attr: int) -> np.ndarray:
        """uint64 [all tokens]"""
        if attr not in self._columns:
            self._columns[attr] = read_columns(self.docs, [attr])[:, 0]
        return self._columns[attr]

    def visible_column(self, attr: int) -> np.ndarray:
        return self[attr][self.visible]

    def owners(self, places: np.ndarray) -> np.ndarray:
        """The number of each token's Doc."""
        return self.bounds.searchsorted(places, side="right") - 1

    def visible_by_doc(self) -> list[np.ndarray]:
        """Each Doc's visible tokens, counted within it."""
        within = self.visible - self.bounds[self.owners(self.visible)]
        return [within[first:last] for first, last in pairwise(self.visible_bounds.tolist())]

    def visible_words(self) -> list[list[str]]:
        """Each Doc's visible tokens, as strings."""
        words = [self.words[number] for number in self.word_numbers[self.visible].tolist()]
        return [words[first:last] for first, last in pairwise(self.visible_bounds.tolist())]

    def origins(self) -> np.ndarray:
        """[all tokens]: the place among the given Docs' tokens of the one that each starts in."""
        parts, first = [], 0
        for given, refined, order in self.sources:
            offsets = given.to_array(attrs.IDX), refined.to_array(attrs.IDX)
            places = first + np.searchsorted(*offsets, side="right") - 1
            parts.append(places if order is None else places[order])
            first += len(given)
        return np.concatenate(parts)

    def _strings(self, places: np.ndarray) -> list[str]:
        """The Docs need not share a vocabulary."""
        ids, stores = self[attrs.ORTH][places].tolist(), [doc.vocab.strings for doc in self.docs]
        if len(set(map(id, stores))) == 1:
            return list(map(stores[0].__getitem__, ids))
        return [stores[i][key] for i, key in zip(self.owners(places).tolist(), ids, strict=True)]

    def _find_visible(self) -> np.ndarray:
        is_visible = ~self.is_odd
        for number in self.is_odd.nonzero()[0].tolist():
            word = self.words[number]
            is_visible[number] = not word.isspace() and bool(word.strip(_ZERO_WIDTH))
        return is_visible[self.word_numbers].nonzero()[0]


def read_columns(docs: list[Doc], attr_ids: list[Any]) -> np.ndarray:
    """uint64 [all tokens, attributes]"""
    parts: list[Any] = [doc.to_array(attr_ids) for doc in docs] or [np.zeros(0, dtype=np.uint64)]
    return np.concatenate(parts).reshape(-1, len(attr_ids))

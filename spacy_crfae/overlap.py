"""The sentences that texts have in common, however they are cut into documents and tokens."""

import hashlib
import re
from collections.abc import Container, Iterable
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

# Shorter sentences with no entity, such as "Thank you.", recur in any two texts.
_SHORTEST_TELLING = 8
# Two splits of one corpus have up to this share of their words in common, in datelines and such.
CHANCE_OVERLAP = 0.03
_NOT_A_WORD = re.compile(r"\W+")
_SENTENCIZER = Sentencizer()


class Sentence(NamedTuple):
    start: int
    end: int
    key: bytes  # the same for any spacing, punctuation and case
    is_telling: bool  # whether meeting it twice shows a copy


def sentences(doc: Doc) -> list[Sentence]:
    """A sentence ends where the Doc says so, after closing punctuation, and at a line break."""
    if not len(doc):
        return []
    starts, offsets, is_space, labels = doc.to_array(
        ["SENT_START", "IDX", "IS_SPACE", "ENT_TYPE"]
    ).T
    text, cuts = doc.text, np.array(_SENTENCIZER.predict([doc])[0]) | (starts == 1)
    for i in np.flatnonzero(is_space[:-1]).tolist():
        cuts[i + 1] |= "\n" in text[offsets[i] : offsets[i + 1]]
    bounds, edges = [0, *bounds_outside_spans(doc, cuts), len(doc)], [*offsets.tolist(), len(text)]
    found = []
    for start, end in pairwise(bounds):
        letters = _NOT_A_WORD.sub("", text[edges[start] : edges[end]]).casefold()
        is_telling = end - start >= min(_SHORTEST_TELLING, len(doc)) or labels[start:end].any()
        key = hashlib.blake2b(letters.encode(errors="replace"), digest_size=16).digest()
        found.append(Sentence(start, end, key, bool(letters and is_telling)))
    return found


def bounds_outside_spans(doc: Doc, cuts: np.ndarray) -> list[int]:
    """Of the flagged tokens, those at which the Doc can be cut without cutting any span."""
    cuts = cuts.copy()
    cuts[0] = False
    for span in chain(doc.ents, *doc.spans.values()):
        cuts[span.start + 1 : span.end] = False
    return np.flatnonzero(cuts).tolist()


def sentence_keys(docs: Iterable[Doc]) -> set[bytes]:
    return {sentence.key for doc in docs for sentence in sentences(doc)}


def seen_share(docs: list[Doc], seen: Container[bytes]) -> float:
    """The share of the Docs' words that lie in sentences which are among `seen`."""
    found = (one for doc in docs for one in sentences(doc) if one.is_telling and one.key in seen)
    return sum(one.end - one.start for one in found) / max(sum(map(len, docs)), 1)

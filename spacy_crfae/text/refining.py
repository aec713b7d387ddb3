"""Another tokenizer's tokens, cut where ours would cut them."""

import functools
from collections.abc import Collection
from itertools import accumulate

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_crfae.text.markup import Mark, cuts_at, find_markup
from spacy_crfae.text.retokenizing import BEGIN, is_inside_token, retokenized, token_bounds
from spacy_crfae.text.separators import LONGEST, separate
from spacy_crfae.text.spelling import find_escapes, plain_spelling
from spacy_crfae.text.tokenizer import Tokenizer, language_tokenizer

_MOST_STRINGS = 100_000
_TOKENIZERS: dict[str, Tokenizer] = {}


def refine(doc: Doc) -> Doc:
    """A copy with the same text and finer tokens, or the Doc itself if it needs none."""
    text, lang = doc.text, doc.vocab.lang
    glued = [token.i for token in doc if is_glued(token.text, lang)]
    return refine_at(doc, text, find_markup(text), glued)


def refine_at(doc: Doc, text: str, marks: list[Mark], glued: Collection[int]) -> Doc:
    """The same, given the Doc's text and marks, and the tokens of which `is_glued` is true."""
    starts, ends = token_bounds(doc)
    cuts = np.array(cuts_at(marks, text), dtype=np.int64)
    joints = _joints_in_escapes(doc, text, starts)
    cuts = cuts[is_inside_token(cuts, starts, ends)]
    if not (len(cuts) or len(joints) or len(glued)):
        return doc
    touched = np.concatenate([cuts - 1, cuts, joints, starts[list(glued)]])
    starts, ends = (np.union1d(np.setdiff1d(bounds, joints), cuts) for bounds in (starts, ends))
    further: list[int] = []
    for place in np.unique(starts.searchsorted(touched, side="right") - 1).tolist():
        start, end = int(starts[place]), int(ends[place])
        further += (start + offset for offset in _inner_cuts(text[start:end], doc.vocab.lang))
    starts, ends = (np.union1d(bounds, np.array(further, np.int64)) for bounds in (starts, ends))
    return retokenized(doc, text, starts, ends)


@functools.lru_cache(maxsize=_MOST_STRINGS)
def _is_glued(word: str, lang: str) -> bool:
    is_suspect = plain_spelling(word) != word or len(list(separate(word))) > 1
    return is_suspect and bool(_inner_cuts(word, lang))


def is_glued(word: str, lang: str) -> bool:
    """Whether a separator, or a spelling that the language's rules misread, hides several tokens."""
    return (_is_glued if len(word) <= LONGEST else _is_glued.__wrapped__)(word, lang)


def _joints_in_escapes(doc: Doc, text: str, starts: np.ndarray) -> np.ndarray:
    """The bounds of tokens that tear an escape, as in `Jos&eacute`, `;`."""
    if "&" not in text and "\\" not in text:
        return starts[:0]
    inside = [offset for start, end in find_escapes(text) for offset in range(start + 1, end)]
    is_joint = np.isin(starts, inside)
    if is_joint.any():  # but an entity keeps its edges
        iob, labels = doc.to_array([ENT_IOB, ENT_TYPE]).T
        is_joint[1:] &= (labels[1:] == labels[:-1]) & (iob[1:] != BEGIN)
    return starts[is_joint]


def _inner_cuts(word: str, lang: str) -> list[int]:
    if any(map(str.isspace, word)):  # someone made it one token on purpose
        return []
    return list(accumulate(len(piece.text) for piece in _tokenizer(lang).split(word)))[:-1]


def _tokenizer(lang: str) -> Tokenizer:
    """It has a vocabulary of its own, which no memory zone frees, and so is renewed when large."""
    if lang not in _TOKENIZERS or len(_TOKENIZERS[lang].vocab.strings) > _MOST_STRINGS:
        _TOKENIZERS[lang] = language_tokenizer(Vocab(), lang)
    return _TOKENIZERS[lang]

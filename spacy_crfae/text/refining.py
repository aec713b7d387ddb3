"""Another tokenizer's tokens, cut where ours would cut them."""

import functools
from collections.abc import Iterable
from itertools import accumulate

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_crfae.text.markup import Mark, cuts_at, find_markup
from spacy_crfae.text.retokenizing import BEGIN, is_inside_token, retokenized, token_bounds
from spacy_crfae.text.separators import LONGEST, peel, separate
from spacy_crfae.text.spelling import find_escapes, plain_spelling
from spacy_crfae.text.tokenizer import tokenizer_for


def refine(doc: Doc) -> Doc:
    """A copy with the same text and finer tokens, or the Doc itself if it needs none."""
    text = doc.text
    return refine_at(doc, text, find_markup(text), [t.i for t in doc if may_be_glued(t.text)])


def refine_at(doc: Doc, text: str, marks: list[Mark], suspects: Iterable[int]) -> Doc:
    """The same, given the Doc's text, its marks, and the tokens that may be glued."""
    starts, ends = token_bounds(doc)
    cuts = np.array(cuts_at(marks, text), dtype=np.int64)
    cuts = cuts[is_inside_token(cuts, starts, ends)]
    joints = _joints_in_escapes(doc, text, starts)
    glued = [token for token in suspects if _is_glued(text, starts, ends, token, doc.vocab)]
    if not (len(cuts) or len(joints) or glued):
        return doc
    touched = np.concatenate([cuts - 1, cuts, joints, starts[glued]])
    starts, ends = (np.union1d(np.setdiff1d(bounds, joints), cuts) for bounds in (starts, ends))
    inner_cuts = functools.cache(functools.partial(_inner_cuts, vocab=doc.vocab))
    further: list[int] = []
    for place in np.unique(starts.searchsorted(touched, side="right") - 1).tolist():
        start, end = int(starts[place]), int(ends[place])
        further += (start + offset for offset in inner_cuts(text[start:end]))
    starts, ends = (np.union1d(bounds, np.array(further, np.int64)) for bounds in (starts, ends))
    return retokenized(doc, text, starts, ends)


def may_be_glued(word: str) -> bool:
    """Whether it has a separator, or a spelling that the language's rules may have misread."""
    return len(word) > LONGEST or _has_odd_parts(word)


@functools.lru_cache(maxsize=100_000)
def _has_odd_parts(word: str) -> bool:
    first, *others = separate(word)
    has_parts = bool(others) or (not first.is_token and len(list(peel(word))) > 1)
    return has_parts or plain_spelling(word) != word


def _is_glued(text: str, starts: np.ndarray, ends: np.ndarray, token: int, vocab: Vocab) -> bool:
    start, end = int(starts[token]), int(ends[token])
    if not _inner_cuts(text[start:end], vocab):
        return False
    # An affix such as `&#39;s` is cut if it stands alone, but not beside its word.
    first = int(starts[token - 1]) if text[start - 1 : start].strip() else start
    last = int(ends[token + 1]) if text[end : end + 1].strip() else end
    cuts = _inner_cuts(text[first:last], vocab)
    return not cuts or any(start < first + cut < end for cut in cuts)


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


def _inner_cuts(word: str, vocab: Vocab) -> list[int]:
    if any(map(str.isspace, word)):  # someone made it one token on purpose
        return []
    return list(accumulate(len(piece.text) for piece in tokenizer_for(vocab).split(word)))[:-1]

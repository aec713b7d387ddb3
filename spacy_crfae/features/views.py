"""Docs as the network reads them: in one spelling, and with no markup.

A *view* is a copy of a Doc in which each token has its plain spelling, each token of markup has
become a zero-width space, and each edge starts a sentence. All later stages read views as they read
any Doc. A Doc of clean prose is its own view.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from spacy.attrs import IDX, IS_SPACE, ORTH, SENT_START, SPACY
from spacy.tokens import Doc

from spacy_crfae import kernels
from spacy_crfae.batch import changes
from spacy_crfae.features.tokens import Sources, Tokens
from spacy_crfae.text.markup import Kind, Mark, find_markup
from spacy_crfae.text.refining import is_glued, refine_at
from spacy_crfae.text.retokenizing import rebuilt, token_bounds
from spacy_crfae.text.spelling import plain_spelling

_HIDDEN = "\N{ZERO WIDTH SPACE}"


def read_tokens(docs: list[Doc], *, reads_markup: bool, refines: bool = False) -> Tokens:
    """The tokens of the Docs' views, or of the Docs themselves without `reads_markup`.

    A view has a token for each of its Doc's, unless `refines`: then the tokens that another
    tokenizer left glued are cut first. A Doc that was made from words alone keeps them.
    """
    tokens = Tokens(docs)
    if not (reads_markup and tokens.bounds[-1]):
        return tokens
    refined, views, asides = list(docs), list(docs), {}
    for number, found in _survey(tokens).items():
        doc = docs[number]
        if refines and not doc.has_unknown_spaces:
            doc = refined[number] = refine_at(doc, found.text, found.marks, found.glued)
        views[number], asides[number] = _view(doc, found, is_refined=doc is not docs[number])
    if all(view is doc for view, doc in zip(views, docs, strict=True)):
        return tokens
    numbers = [asides.get(i, np.zeros(len(view), np.int64)) for i, view in enumerate(views)]
    return Tokens(views, Sources(given=docs, refined=refined, asides=np.concatenate(numbers)))


@dataclass
class _Findings:
    text: str
    marks: list[Mark]
    glued: list[int] = field(default_factory=list)  # tokens
    spellings: dict[int, str] = field(default_factory=dict)  # of the tokens that lack a plain one


def _survey(tokens: Tokens) -> dict[int, _Findings]:
    """What there is to do, for each Doc that may not be its own view."""
    words, numbers = tokens.words, tokens.word_numbers
    texts = kernels.fastest().join_words(words, numbers, tokens[SPACY] > 0, tokens.bounds)
    found = [_Findings(text, find_markup(text)) for text in texts]
    lang, odd = tokens.docs[0].vocab.lang, {}
    for number in tokens.is_odd.nonzero()[0].tolist():
        plain, glued = plain_spelling(words[number]), is_glued(words[number], lang)
        if glued or plain != words[number]:
            odd[number] = plain, glued
    places = np.isin(numbers, list(odd)).nonzero()[0] if odd else numbers[:0]
    owners = tokens.owners(places)
    columns = owners, places - tokens.bounds[owners], numbers[places]
    for owner, token, number in zip(*(column.tolist() for column in columns), strict=True):
        found[owner].spellings[token], glued = odd[number]
        found[owner].glued += [token] * glued
    return {number: one for number, one in enumerate(found) if one.marks or one.spellings}


def _view(doc: Doc, found: _Findings, *, is_refined: bool) -> tuple[Doc, np.ndarray]:
    """The view, and for each token the number of the aside that it is in, or 0."""
    starts, ends = token_bounds(doc)
    words, spaces = doc.to_array([ORTH, SPACY]).T.tolist()
    spellings = found.spellings
    if is_refined:
        bounds = zip(starts.tolist(), ends.tolist(), strict=True)
        spellings = {i: plain_spelling(found.text[a:b]) for i, (a, b) in enumerate(bounds)}
    for token, plain in spellings.items():
        words[token] = plain or _HIDDEN
    marks = np.array(found.marks, dtype=np.int64).reshape(-1, 3)
    for token in _within(marks[marks[:, 2] != Kind.ASIDE], starts, ends).nonzero()[0].tolist():
        words[token] = _HIDDEN
    # A space at the end has a tagger that features need run again, on these spellings.
    view = rebuilt(doc, words, [*spaces[:-1], True], np.arange(len(doc)))
    view.has_unknown_spaces = False
    view.user_data = _moved(doc.user_data, starts, view)
    if len(edges := marks[marks[:, 2] == Kind.EDGE, :2].ravel()):
        _start_sentences(view, edges, starts, ends)
    is_aside = _within(marks[marks[:, 2] == Kind.ASIDE], starts, ends)
    return view, is_aside * changes(is_aside).cumsum()


def _within(marks: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Boolean [tokens]: whether marks cover all of each."""
    size = ends[-1] + 2
    depths = np.bincount(marks[:, 0], minlength=size) - np.bincount(marks[:, 1], minlength=size)
    covered = np.append(0, (depths.cumsum() > 0).cumsum())
    return covered[ends] - covered[starts] == ends - starts


def _start_sentences(view: Doc, edges: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> None:
    following = starts.searchsorted(edges)
    is_between = (edges >= ends[following - 1]) | (view.to_array(IS_SPACE)[following - 1] > 0)
    flags: Any = view.to_array(SENT_START)
    flags[following[is_between & (following < len(view))]] = 1
    view.from_array([SENT_START], flags)


def _moved(user_data: dict[Any, Any], starts: np.ndarray, view: Doc) -> dict[Any, Any]:
    """spaCy keeps a token's extensions under its offset."""
    if not user_data:
        return {}
    offsets = dict(zip(starts.tolist(), view.to_array(IDX).tolist(), strict=True))
    moved = {}
    for key, value in user_data.items():
        match key:
            case ("._.", name, int(offset), None):
                moved["._.", name, offsets.get(offset, -1), None] = value
            case ("._.", _, int(), int()):  # a span's
                pass
            case _:
                moved[key] = value
    return moved

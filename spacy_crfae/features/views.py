"""Docs as the network reads them: in one spelling, and with no markup.

A *view* is a copy of a Doc in which each token has its plain spelling, each token of markup has
become a zero-width space, and each edge starts a sentence. All later stages read views as they read
any Doc. A Doc of clean prose is its own view.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from spacy.attrs import ENT_IOB, IDX, IS_SPACE, ORTH, SENT_START, SPACY
from spacy.tokens import Doc

from spacy_crfae import kernels
from spacy_crfae.batch import changes
from spacy_crfae.features.tokens import Source, Tokens
from spacy_crfae.text.markup import Kind, Mark, find_markup
from spacy_crfae.text.refining import may_be_glued, refine_at
from spacy_crfae.text.retokenizing import BEGIN, INSIDE, is_inside_token, rebuilt, token_bounds
from spacy_crfae.text.spelling import plain_spelling

_HIDDEN = "\N{ZERO WIDTH SPACE}"
_REACH = 2  # in tokens


def read_tokens(
    docs: list[Doc], *, reads_markup: bool, refines: bool = False, reorders: bool = False
) -> Tokens:
    """The tokens of the Docs' views, or of the Docs themselves without `reads_markup`.

    A view's tokens are its Doc's, one for one. `refines` first cuts those that another tokenizer
    left glued, unless the Doc was made from words alone. `reorders` puts asides last, so that they
    interrupt no sentence.
    """
    tokens = Tokens(docs)
    if not (reads_markup and tokens.bounds[-1] and (findings := _survey(tokens))):
        return tokens
    views, sources = list(docs), list(tokens.sources)
    for number, found in findings.items():
        doc = docs[number]
        if refines and not doc.has_unknown_spaces:
            doc = refine_at(doc, found.text, found.marks, found.spellings)
        if doc is not docs[number]:
            found.spellings = _spellings(doc, found.text)
        views[number], order = _view(doc, found, reorders=reorders)
        sources[number] = Source(docs[number], doc, order)
    return Tokens(views, sources)


@dataclass
class _Findings:
    text: str
    marks: list[Mark]
    # The plain spelling of each token that lacks it, or that may be glued.
    spellings: dict[int, str] = field(default_factory=dict)


def _survey(tokens: Tokens) -> dict[int, _Findings]:
    """What there is to do, for each Doc that may not be its own view."""
    words, numbers = tokens.words, tokens.word_numbers
    texts = kernels.fastest().join_words(words, numbers, tokens[SPACY] > 0, tokens.bounds)
    found = [_Findings(text, find_markup(text)) for text in texts]
    candidates = tokens.is_odd.nonzero()[0].tolist()
    odd = {i: plain_spelling(words[i]) for i in candidates if may_be_glued(words[i])}
    places = np.isin(numbers, list(odd)).nonzero()[0] if odd else numbers[:0]
    owners = tokens.owners(places)
    columns = owners, places - tokens.bounds[owners], numbers[places]
    for owner, token, number in zip(*(column.tolist() for column in columns), strict=True):
        found[owner].spellings[token] = odd[number]
    return {number: one for number, one in enumerate(found) if one.marks or one.spellings}


def _spellings(doc: Doc, text: str) -> dict[int, str]:
    bounds = zip(*(column.tolist() for column in token_bounds(doc)), strict=True)
    words = [text[start:end] for start, end in bounds]
    odd = kernels.fastest().describe_words(words)[0].nonzero()[0].tolist()
    plain = {word: plain_spelling(word) for word in {words[i] for i in odd}}
    return {i: plain[words[i]] for i in odd if plain[words[i]] != words[i]}


def _view(doc: Doc, found: _Findings, *, reorders: bool) -> tuple[Doc, np.ndarray | None]:
    """The view, and the order that it has the Doc's tokens in, if that is another."""
    starts, ends = token_bounds(doc)
    words, spaces = doc.to_array([ORTH, SPACY]).T.astype(object)
    for token, plain in found.spellings.items():
        words[token] = plain or _HIDDEN
    marks = np.array(found.marks, dtype=np.int64).reshape(-1, 3)
    is_hidden = _within(marks[marks[:, 2] != Kind.ASIDE], starts, ends)
    words[is_hidden] = doc.vocab.strings.add(_HIDDEN)
    is_aside = _within(marks[marks[:, 2] == Kind.ASIDE], starts, ends)
    asides = is_aside * changes(is_aside).cumsum()  # each has a number above 0
    order = _asides_last(doc, asides) if reorders and is_aside.any() else None
    places = np.arange(len(doc)) if order is None else order
    # With a space at the end, a tagger that features need is run again, on these spellings.
    view = rebuilt(doc, words[places].tolist(), [*spaces[places][:-1], True], places)
    view.has_unknown_spaces = False
    view.user_data = _moved(doc.user_data, starts[places], view)
    flags: Any = doc.to_array(SENT_START)
    if doc.has_annotation("DEP"):
        # A parser that meets markup starts sentences there, even in the middle of a name.
        is_hidden[list(found.spellings)] = True
        flags[np.convolve(is_hidden, np.ones(2 * _REACH + 1))[_REACH:-_REACH] > 0] = 0
    flags[_after_edges(doc, marks[marks[:, 2] == Kind.EDGE, :2].ravel(), starts, ends)] = 1
    flags = np.where(changes(asides[places]), np.uint64(1), flags[places])
    view.from_array([SENT_START], flags)
    return view, order


def _asides_last(doc: Doc, asides: np.ndarray) -> np.ndarray:
    """One that holds part of an entity stays, so that no new entity can cover that."""
    is_held = np.isin(asides, asides[np.isin(doc.to_array(ENT_IOB), (BEGIN, INSIDE))])
    return np.argsort((asides > 0) & ~is_held, kind="stable")


def _within(marks: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Boolean [tokens]: whether marks cover all of each."""
    size = ends[-1] + 2
    depths = np.bincount(marks[:, 0], minlength=size) - np.bincount(marks[:, 1], minlength=size)
    covered = np.append(0, (depths.cumsum() > 0).cumsum())
    return covered[ends] - covered[starts] == ends - starts


def _after_edges(doc: Doc, edges: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Boolean [tokens]. An edge inside a word that was left whole is passed over."""
    following = starts.searchsorted(edges)
    is_between = ~is_inside_token(edges, starts, ends) | (doc.to_array(IS_SPACE)[following - 1] > 0)
    return np.bincount(following[is_between], minlength=len(doc) + 1)[:-1] > 0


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

"""The part of some raw text that is worth training on."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc, Span

from spacy_crfae.corpus.splitting import split_doc
from spacy_crfae.errors import InputError
from spacy_crfae.features.tokens import read_columns
from spacy_crfae.hashing import text_key

# Raw text beyond this many times the annotated words, and beyond this many words, adds little.
_RATIO, _FEWEST_WORDS = 12, 60_000
_PASSAGE_LENGTH = 100
# Short sentences, such as datelines, recur in any corpus.
_SHORTEST_COPY = 8


def select_raw_text(raw: list[Doc], train: Sequence[Doc], dev: Sequence[Doc]) -> list[Doc]:
    """Leave out what is annotated and, if there is too much, what is least like `train`."""
    kept = without_annotated(raw, [*train, *dev])
    budget = max(_RATIO * sum(map(len, train)), _FEWEST_WORDS)
    if sum(map(len, kept)) <= budget:
        return kept
    passages = [piece for doc in kept for piece in split_doc(doc, _PASSAGE_LENGTH)]
    order = np.argsort(-_likeness(passages, list(train)), kind="stable")
    words_before = np.cumsum([0, *(len(passages[i]) for i in order[:-1])])
    print(f"Of the raw text, the {budget:,} words most like the training data are used.")
    return [passages[i] for i in np.sort(order[words_before < budget])]


def without_annotated(raw: list[Doc], docs: Sequence[Doc]) -> list[Doc]:
    annotated = {text_key(part.text) for doc in docs for part in (doc[:], *_long_sentences(doc))}
    if not (kept := [piece for doc in raw for piece in _without(annotated, doc)]):
        raise InputError("All of the raw text is in the annotated data. Give text that is not.")
    return kept


def _without(annotated: set[bytes], doc: Doc) -> list[Doc]:
    if text_key(doc.text) in annotated:
        return []
    if annotated.isdisjoint(text_key(sentence.text) for sentence in _sentences(doc)):
        return [doc]
    return [one for one in split_doc(doc, 1) if text_key(one.text) not in annotated]


def _sentences(doc: Doc) -> list[Span]:
    return list(doc.sents) if doc.has_annotation("SENT_START") else []


def _long_sentences(doc: Doc) -> list[Span]:
    return [sentence for sentence in _sentences(doc) if len(sentence) >= _SHORTEST_COPY]


def _likeness(passages: list[Doc], train: list[Doc]) -> np.ndarray:
    """[passages]: how much commoner each one's words are in `train` (Moore and Lewis 2010)."""
    raw, own = (read_columns(docs, ["LOWER"])[:, 0] for docs in (passages, train))
    words, numbers = np.unique(np.concatenate([raw, own]), return_inverse=True)
    of_raw, of_own = (
        (np.bincount(part, minlength=len(words)) + 1e-3) / len(part)
        for part in np.split(numbers, [len(raw)])
    )
    gains = np.log1p(of_own / of_raw)
    lengths = np.array(list(map(len, passages)))
    owners = np.arange(len(passages)).repeat(lengths)
    # Each word counts once in a passage, so that a list or a table does not win by repeating one.
    owner, word = np.divmod(np.unique(owners * len(words) + numbers[: len(raw)]), len(words))
    return np.bincount(owner, gains[word], minlength=len(passages)) / (lengths + 20)

"""Unannotated text, and the part of it that is worth training on."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_crfae.corpus.raw_text import read_raw_docs, unannotated_doc
from spacy_crfae.corpus.splitting import part_by_sentence, split_doc
from spacy_crfae.errors import InputError
from spacy_crfae.features.tokens import read_columns
from spacy_crfae.messages import say
from spacy_crfae.overlap import sentence_keys

# Raw text beyond this many times the annotated words, and beyond this many words, adds little.
_RATIO, _FEWEST_WORDS = 12, 60_000
_PASSAGE_LENGTH = 100

RawText = str | PathLike | Iterable[str | Doc]


def read_raw(text: RawText, nlp: Language, encoding: str) -> list[Doc]:
    if isinstance(text, str | PathLike):
        return read_raw_docs(Path(text), nlp, encoding)
    if not (docs := [unannotated_doc(one, nlp, Path("raw_text")) for one in text if len(one)]):
        raise InputError("raw_text is empty. Give a path, or a list of texts.")
    return docs


def select_raw_text(raw: list[Doc], train: list[Doc], dev: list[Doc]) -> list[Doc]:
    """Leave out what is annotated and, if there is too much, what is least like `train`."""
    if not (kept := part_by_sentence(raw, sentence_keys(train + dev))[0]):
        raise InputError("All of the raw text is in the annotated data. Give text that is not.")
    budget = max(_RATIO * sum(map(len, train)), _FEWEST_WORDS)
    if not train or sum(map(len, kept)) <= budget:
        return kept
    passages = [piece for doc in kept for piece in split_doc(doc, _PASSAGE_LENGTH)]
    order = np.argsort(-_likeness(passages, train), kind="stable")
    words_before = np.cumsum([0, *(len(passages[i]) for i in order[:-1])])
    say(f"Of the raw text, the {budget:,} words most like the training data are used.")
    return [passages[i] for i in np.sort(order[words_before < budget])]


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

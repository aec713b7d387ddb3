"""How much of some annotation is hidden at each threshold, and the one that can be guaranteed."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc
from tqdm import tqdm

from spacy_crfae.corpus.symbol_runs import stalls_tokenizer
from spacy_crfae.coverage import annotates
from spacy_crfae.errors import InputError
from spacy_crfae.nesting import all_entities
from spacy_crfae.redaction.findings import is_person
from spacy_crfae.redaction.redactor import Redactor

_LETTER = re.compile(r"[^\W_]")


class Recalls(NamedTuple):
    threshold: float
    hidden: float  # the share of all words
    by_word: float
    by_document: float  # the mean of each document's recall of words
    by_person: float | None  # the share of people of whose mentions no word is left
    whole_documents: float  # the share in which no word is left
    worst_document: float


@dataclass(frozen=True)
class ScoredDoc:
    """A word is a token with a letter or a digit, and is hidden only if all of those are."""

    doc: Doc
    scores: np.ndarray  # [tokens], the highest threshold that hides each, or NaN for no word
    counts: np.ndarray  # Boolean [tokens], the annotated words
    labels: set[str]
    people: list[float]  # for each, the lowest score of any word of any mention

    @classmethod
    def of(cls, doc: Doc, by_character: np.ndarray) -> "ScoredDoc":
        by_letter = np.full(len(by_character) + 1, np.inf)
        letters = [match.start() for match in _LETTER.finditer(doc.text)]
        by_letter[letters] = by_character[letters]
        scores = np.minimum.reduceat(by_letter, [token.idx for token in doc])
        scores[np.isinf(scores)] = np.nan
        spans = [one for one in all_entities(doc, nested=True) if annotates(doc, one.label_)]
        counts, people = np.zeros(len(doc), bool), defaultdict[str, list[float]](list)
        for span in spans:
            counts[span.start : span.end] = True
            if is_person(span.label_):
                own = scores[span.start : span.end]
                people[span.id_ or span.text.casefold()] += own[~np.isnan(own)].tolist()
        lowest = [min(some) for some in people.values() if some]
        return cls(doc, scores, counts & ~np.isnan(scores), {one.label_ for one in spans}, lowest)


@dataclass(frozen=True)
class RecallCurve:
    docs: list[ScoredDoc]

    @classmethod
    def of(cls, redactor: Redactor, docs: list[Doc]) -> "RecallCurve":
        """The texts are read as `redact` reads them, without the annotation's own tokens."""
        nlp = redactor.nlp
        if any(len(doc.text) > nlp.max_length or stalls_tokenizer(doc.text, nlp) for doc in docs):
            raise InputError(
                "A document is too long for `redact`, or has too many symbols in a row."
            )
        texts = tqdm(
            [doc.text for doc in docs], "Redacting", unit=" docs", disable=None, leave=False
        )
        pairs = zip(docs, redactor.find(texts, threshold=0.0), strict=True)
        return cls([ScoredDoc.of(doc, found.scores()) for doc, found in pairs])

    @cached_property
    def counted(self) -> list[np.ndarray]:
        """The scores of the annotated words, for each document that has any."""
        return [one.scores[one.counts] for one in self.docs if one.counts.any()]

    @property
    def labels(self) -> list[str]:
        return sorted(set().union(*(one.labels for one in self.docs)))

    def at(self, threshold: float) -> Recalls:
        everything, counted, people, owners = self._columns
        is_hidden = counted >= threshold
        by_document = np.bincount(owners, is_hidden) / np.bincount(owners)
        return Recalls(
            threshold=threshold,
            hidden=float((everything >= threshold).mean()),
            by_word=float(is_hidden.mean()),
            by_document=float(by_document.mean()),
            by_person=float((people >= threshold).mean()) if len(people) else None,
            whole_documents=float((by_document == 1).mean()),
            worst_document=float(by_document.min()),
        )

    def threshold_for(self, recall: float) -> float:
        """The highest at which (the sum of n documents' miss rates + 1) / (n + 1) <= 1 - recall.

        This is conformal risk control (Angelopoulos et al. 2024). A new document's expected miss
        rate is then within 1 - recall, if it is exchangeable with these.
        """
        if (n := len(self.counted)) < (needed := documents_needed(recall)):
            most = f" With these, at most {math.floor(1000 * n / (n + 1)) / 10:g}% can be."
            raise InputError(
                f"To guarantee {100 * recall:g}%, at least {needed:,} documents with annotated "
                f"words are needed, and the data has {n:,}.{most * (n > 0)}"
            )
        _, counted, _, owners = self._columns
        order = counted.argsort()
        missed = (1 / np.bincount(owners))[owners[order]].cumsum()
        allowed = (1 - recall) * (n + 1) - 1 + 1e-9
        threshold = float(
            counted[order[min(missed.searchsorted(allowed, "right"), len(order) - 1)]]
        )
        if threshold <= 0:
            raise InputError(
                f"No threshold reaches {100 * recall:g}%, since too many annotated words lie in "
                "markup, or are given no probability at all. Ask for less, or train on such text."
            )
        # A little lower, so that neither saving it nor another processor's rounding hides less.
        return float(Context(prec=4, rounding=ROUND_FLOOR).create_decimal(threshold * (1 - 1e-5)))

    @cached_property
    def _columns(self) -> Any:
        """The scores of all words, of the counted ones and of people, and those words' Docs."""
        if not self.counted:
            raise InputError("No word of this data is annotated, so there is no recall to measure.")
        everything = np.concatenate([one.scores for one in self.docs])
        owners = np.arange(len(self.counted)).repeat(list(map(len, self.counted)))
        people = np.array([score for one in self.docs for score in one.people])
        return everything[~np.isnan(everything)], np.concatenate(self.counted), people, owners


def documents_needed(recall: float) -> int:
    return max(math.ceil(1 / (1 - recall) - 1 - 1e-9), 1)

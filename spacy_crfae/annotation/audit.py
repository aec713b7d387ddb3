"""Sentences ranked by how likely their annotation is wrong.

Three things count. One is the model's exact probability of the annotated tags. Another is how the
rest of the data treats the phrase in dispute: a model is often wrong about a name that annotators
mark the same way each time, and a slip is rarely repeated. The last is the kind of disagreement,
since annotators and models make different mistakes.
"""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc, Span

from spacy_crfae.annotation.evidence import Evidence
from spacy_crfae.corpus.conflicts import count_unlabelled
from spacy_crfae.evaluation.findings import MISSED, RIGHT, WRONG_BOUNDS, Finding, Mention, compare

# These are the terms of the log odds. docs/data.md says how they were fitted.
_PRIOR = -5.1
_SURPRISE_WEIGHT, _SUPPORT_WEIGHT = 2.7, 0.5
_UNSEEN_BY_MODEL = -2.0  # a model overlooks a name more often than a person invents one
_SEVERAL_SLIPS = -1.5
_SMOOTHING = 0.3
_LEAST_PROBABILITY = 1e-9


@dataclass(frozen=True)
class AuditedSentence:
    document: int
    span: Span
    findings: list[Finding]
    log_odds: float  # that the annotation is wrong

    @property
    def score(self) -> float:
        return 0.5 + 0.5 * math.tanh(self.log_odds / 2)

    @property
    def disagreements(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.kind != RIGHT]

    @property
    def annotated(self) -> list[Mention]:
        return [mention for finding in self.findings for mention in finding.gold]

    @property
    def proposed(self) -> list[Mention]:
        return [mention for finding in self.findings for mention in finding.predicted]


def rank_sentences(evidence: list[Evidence], *, nested: bool = False) -> list[AuditedSentence]:
    """Return every sentence, with the likeliest error first."""
    findings = compare((one.tagged for one in evidence), nested=nested)
    usage = _Usage([one.tagged.reference for one in evidence], findings)
    by_sentence = defaultdict(list)
    for finding in findings:
        after = evidence[finding.document].starts.searchsorted(finding.start, side="right")
        by_sentence[finding.document, int(after) - 1].append(finding)
    sentences = []
    for document, one in enumerate(evidence):
        gold = one.tagged.reference
        for number, (start, end) in enumerate(pairwise([*one.starts.tolist(), len(gold)])):
            own = by_sentence.get((document, number), [])
            odds = [_log_odds(found, one, usage) for found in own if found.kind != RIGHT]
            total = max(odds) if odds else _of_surprise(one.agreement[start:end])
            # A proposed entity may run on into the next sentence.
            if (span := gold[start : max([end, *(found.end for found in own)])]).text.strip():
                sentences.append(AuditedSentence(document, span, own, total))
    return sorted(sentences, key=lambda sentence: -sentence.log_odds)


def _log_odds(finding: Finding, evidence: Evidence, usage: "_Usage") -> float:
    wrong = [mention.span for mention in finding.gold + finding.predicted if not mention.is_matched]
    labels = {span.label for span in wrong}
    needs_several = len(wrong) > 2 or (finding.kind == WRONG_BOUNDS and len(labels) > 1)
    return (
        _of_surprise(evidence.agreement[finding.start : finding.end])
        + _SUPPORT_WEIGHT * usage.support(finding)
        + _UNSEEN_BY_MODEL * (finding.kind == MISSED)
        + _SEVERAL_SLIPS * needs_several
    )


def _of_surprise(agreement: np.ndarray) -> float:
    """The outer logarithm allows for a model that is sometimes very sure, and wrong."""
    surprise = -math.log(np.clip(agreement.min(), _LEAST_PROBABILITY, 1))
    return _PRIOR + _SURPRISE_WEIGHT * math.log1p(surprise)


class _Usage:
    """How often the data gives each disputed phrase each label, or none."""

    def __init__(self, docs: list[Doc], findings: list[Finding]) -> None:
        spans = (mention.span for finding in findings for mention in finding.gold)
        self._labelled = Counter((_words(span), span.label_) for span in spans)
        disputed = (one for one in findings if one.kind != RIGHT)
        phrases = {_words(mention.span) for one in disputed for mention in one.gold + one.predicted}
        self._unlabelled = count_unlabelled(docs, phrases)

    def support(self, finding: Finding) -> float:
        """Return the log of how much more often the data reads it as the model does."""
        proposed = self._count(finding.predicted, finding.gold)
        annotated = max(self._count(finding.gold, finding.predicted) - 1, 0)  # less this one
        return math.log((proposed + _SMOOTHING) / (annotated + _SMOOTHING))

    def _count(self, reading: list[Mention], other: list[Mention]) -> int:
        if reading:
            return min(self._labelled[_words(one.span), one.span.label_] for one in reading)
        return min(self._unlabelled[_words(one.span)] for one in other)


def _words(span: Span) -> tuple[str, ...]:
    return tuple(token.text for token in span)

"""The report's figure of recall against the words hidden, and the misses in their context."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from spacy_crfae.evaluation import plots
from spacy_crfae.redaction.summary import HEADING, RecallSummary
from spacy_crfae.report.confidence import data_uri

_CURVE_POINTS, _CONTEXT_TOKENS = 120, 10
# The plot leaves out thresholds that hide less than this of the annotated words.
_LEAST_RECALL = 0.5


class Miss(NamedTuple):
    place: str
    before: str
    words: str
    after: str
    label: str
    score: float


@dataclass(frozen=True)
class RedactionSection:
    summary: RecallSummary
    places: list[list[str] | str]  # for each Doc, its place or that of each token
    heading = HEADING

    def plot(self) -> str:
        curve, own = self.summary.curve, self.summary.own
        shares = (1 - _LEAST_RECALL) * np.linspace(0, 1, _CURVE_POINTS) ** 2
        thresholds = np.quantile(np.concatenate(curve.counted), shares, method="lower")
        points = list(map(curve.at, sorted({*thresholds.clip(min=1e-9).tolist(), own.threshold})))
        with plots.axes(6.4, 4) as plot:
            for name in ("by_word", "by_document", "by_person"):
                if getattr(own, name) is not None:
                    recalls = [100 * getattr(one, name) for one in points]
                    plot.plot(
                        [100 * one.hidden for one in points], recalls, label=name.replace("_", " ")
                    )
            plot.axvline(100 * own.hidden, **plots.GUIDE)
            if guarantee := self.summary.redactor.guarantee:
                plot.axhline(100 * guarantee.recall, **plots.GUIDE)
            plot.set(xlabel="All words that are hidden, %", ylabel="Recall, %")
            plot.legend(loc="lower right")
            return data_uri(plots.svg(plot))

    def misses(self) -> list[Miss]:
        """Each run of annotated words that is left, with the least likely first."""
        found, threshold = [], self.summary.redactor.threshold
        for one, places in zip(self.summary.curve.docs, self.places, strict=True):
            missed, doc = np.flatnonzero(one.counts & (one.scores < threshold)).tolist(), one.doc
            for _, pairs in groupby(enumerate(missed), lambda pair: pair[1] - pair[0]):
                tokens = [token for _, token in pairs]
                start, end = tokens[0], tokens[-1] + 1
                found.append(
                    Miss(
                        place=places if isinstance(places, str) else places[start],
                        before=doc[max(start - _CONTEXT_TOKENS, 0) : start].text_with_ws,
                        words=doc[start:end].text,
                        after=doc[end - 1].whitespace_ + doc[end : end + _CONTEXT_TOKENS].text,
                        label=doc[start].ent_type_,
                        score=max(float(one.scores[tokens].min()), 0.0),
                    )
                )
        return sorted(found, key=lambda miss: miss.score)

"""The plots of how far confidences can be trusted."""

import base64
from dataclasses import dataclass
from typing import Any

import numpy as np

from spacy_crfae.evaluation import plots
from spacy_crfae.evaluation.calibration import N_BINS, bin_numbers, calibration_error
from spacy_crfae.evaluation.findings import Finding

THRESHOLDS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
_CURVE_POINTS = 200
_SIZE = 4.6, 3.6


@dataclass(frozen=True)
class Confidences:
    scores: np.ndarray  # [predicted entities]
    correct: np.ndarray  # bool [predicted entities]
    n_gold: int

    @classmethod
    def of(cls, findings: list[Finding]) -> "Confidences | None":
        """An entity with no confidence, such as a ruler's, is NaN, and passes any threshold."""
        mentions = [mention for finding in findings for mention in finding.predicted]
        if all(mention.score is None for mention in mentions):
            return None
        return cls(
            np.array([np.nan if mention.score is None else mention.score for mention in mentions]),
            np.array([mention.is_matched for mention in mentions]),
            sum(len(finding.gold) for finding in findings),
        )

    @property
    def error(self) -> float:
        return calibration_error(*self._scored())

    def at(self, threshold: float) -> tuple[int, float | None, float]:
        """Return the number of entities that a threshold keeps, and their precision and recall."""
        kept = self.correct[~(self.scores < threshold)]
        return len(kept), kept.mean() if len(kept) else None, kept.sum() / max(self.n_gold, 1)

    def reliability_plot(self) -> str:
        scores, correct = self._scored()
        bins = bin_numbers(scores)
        filled = [bins == number for number in range(N_BINS) if number in bins]
        points = [(100 * scores[chosen].mean(), 100 * correct[chosen].mean()) for chosen in filled]
        with plots.axes(*_SIZE) as plot:
            plot.plot([0, 100], [0, 100], **plots.GUIDE)
            plot.plot(*zip(*points, strict=True), marker="o")
            for point, chosen in zip(points, filled, strict=True):
                _annotate(plot, f"{chosen.sum():,}", point)
            plot.set(xlabel="Confidence, %", ylabel="Entities that are right, %", ylim=(-3, 110))
            return data_uri(plots.svg(plot))

    def threshold_plot(self) -> str:
        thresholds = np.quantile(self._scored()[0], np.linspace(0, 1, _CURVE_POINTS))
        curve = [(100 * r, 100 * (p or 0)) for _, p, r in map(self.at, thresholds)]
        with plots.axes(*_SIZE) as plot:
            plot.plot(*zip(*curve, strict=True))
            for threshold in (0.0, 0.7, 0.9, 0.99):
                _, precision, recall = self.at(threshold)
                if precision is not None:
                    plot.plot(100 * recall, 100 * precision, "o", color=plots.COLOURS[0])
                    _annotate(plot, f"{threshold:g}", (100 * recall, 100 * precision))
            plot.set(xlabel="Recall, %", ylabel="Precision, %")
            plot.margins(0.08)
            return data_uri(plots.svg(plot))

    def _scored(self) -> tuple[np.ndarray, np.ndarray]:
        has_score = ~np.isnan(self.scores)
        return self.scores[has_score], self.correct[has_score]


def _annotate(plot: Any, text: str, point: tuple[float, float]) -> None:
    plot.annotate(text, point, xytext=(0, 7), textcoords="offset points", ha="center", size=8)


def data_uri(svg: str) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()

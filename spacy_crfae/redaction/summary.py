"""A pipeline's recall on annotated data, as `evaluate` and `report` give it."""

from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc

from spacy_crfae.redaction.recall import RecallCurve, Recalls
from spacy_crfae.redaction.redactor import Redactor

_THRESHOLDS = (0.9, 0.5, 0.2, 0.05, 0.01, 0.001)
HEADING = "Threshold", "Words hidden", "By word", "By person", "By document", "Whole documents"


@dataclass(frozen=True)
class RecallSummary:
    redactor: Redactor
    curve: RecallCurve

    @classmethod
    def of(cls, redactor: Redactor, docs: list[Doc]) -> "RecallSummary":
        return cls(redactor, RecallCurve.of(redactor, docs))

    @property
    def own(self) -> Recalls:
        """At the threshold that `redact` uses."""
        return self.curve.at(self.redactor.threshold)

    @property
    def points(self) -> list[Recalls]:
        thresholds = sorted({*_THRESHOLDS, self.redactor.threshold}, reverse=True)
        return list(map(self.curve.at, thresholds))

    @property
    def rows(self) -> list[list[str]]:
        return [
            [
                f"{one.threshold:.3g}",
                *map(_percent, (one.hidden, one.by_word, one.by_person, one.by_document)),
                _percent(one.whole_documents),
            ]
            for one in self.points
        ]

    @property
    def sentences(self) -> list[str]:
        own, redactor = self.own, self.redactor
        people = (
            ""
            if own.by_person is None
            else f" {own.by_person:.1%} of the people are wholly hidden."
        )
        return [
            f"At its threshold of {own.threshold:.3g}, `redact` hides {own.hidden:.1%} of all "
            f"words, and {own.by_word:.1%} of the annotated ones.{people} A document's recall is "
            f"{own.by_document:.1%} on average, and {own.worst_document:.1%} at worst.",
            *(str(one) for one in (redactor.guarantee, redactor.caveat) if one),
        ]

    def table(self) -> str:
        widths = [len(name) + 2 for name in HEADING]
        lines = ("".join(map(str.rjust, row, widths)) for row in [HEADING, *self.rows])
        return "\n".join(["Recall when redacting, in per cent:", *lines, *self.sentences])

    def to_dict(self) -> dict[str, Any]:
        return {**self.own._asdict(), "curve": [one._asdict() for one in self.points]}


def _percent(share: float | None) -> str:
    return "none" if share is None else f"{100 * share:.1f}"

"""What `spacy crfae calibrate --recall` saves in a component."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Guarantee:
    """It holds only for the very probabilities that it was fitted on."""

    recall: float
    threshold: float
    labels: list[str]  # the component's, whose probabilities are summed
    counted: list[str]  # the annotation's, whose words must be hidden
    documents: int

    def __post_init__(self) -> None:
        if not (0 < self.recall < 1 and 0 <= self.threshold <= 1):
            raise ValueError("expected a recall and a threshold from 0 to 1")

    def __str__(self) -> str:
        return (
            f"On text like the {self.documents:,} documents that it was calibrated on, a document "
            f"can be expected to have at least {100 * self.recall:g}% of its "
            f"{', '.join(self.counted)} words hidden. That is an average, so some will have fewer."
        )

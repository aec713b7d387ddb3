"""How well the entities' probabilities match how often they are right, and the best temperature."""

from collections.abc import Callable, Iterable

import numpy as np
from spacy.training import Example

from spacy_crfae.coverage import annotates
from spacy_crfae.nesting import all_entities

N_BINS = 10
TEMPERATURE_RANGE = (0.2, 10.0)
_GRID_POINTS, _GRID_ROUNDS = 9, 4  # finds the temperature to within 1%


def judge(
    example: Example, spans: Iterable[tuple[int, int, str]], *, nested: bool = False
) -> list[bool | None]:
    """Whether spaCy's scorer would count each predicted (start, end, label) as right.

    None where it would not count the span at all, because it touches unannotated tokens or
    has a label that the reference is not annotated for.
    """
    entities = all_entities(example.reference, nested=nested)
    gold = {(span.start, span.end, span.label_) for span in entities}
    is_annotated = example.reference.to_array("ENT_IOB") > 0
    verdicts: list[bool | None] = []
    for start, end, label in spans:
        tokens = example.alignment.x2y[start:end]
        is_covered = len(tokens) and annotates(example.reference, label)
        if is_covered and is_annotated[tokens[0] : tokens[-1] + 1].all():
            verdicts.append((tokens[0], tokens[-1] + 1, label) in gold)
        else:
            verdicts.append(None)
    return verdicts


def calibration_error(probabilities: np.ndarray, correct: np.ndarray) -> float:
    """The gap between mean probability and share correct, averaged over equal-width bins."""
    gaps = np.bincount(bin_numbers(probabilities), weights=probabilities - correct)
    return float(np.abs(gaps).sum() / len(correct))


def bin_numbers(probabilities: np.ndarray) -> np.ndarray:
    return np.minimum((probabilities * N_BINS).astype(int), N_BINS - 1)


def fit_temperature(probabilities_at: Callable[[float], np.ndarray], correct: np.ndarray) -> float:
    """The temperature under which the verdicts are likeliest. One may be a probability."""
    # Platt's targets, so that a few entities that are all right do not make the model certain.
    right, wrong = correct.sum(), len(correct) - correct.sum()
    targets = np.interp(correct, [0, 1], [1 / (wrong + 2), (right + 1) / (right + 2)])

    def log_loss(temperature: float) -> float:
        p = probabilities_at(temperature).clip(1e-12, 1 - 1e-12)
        return -float(targets @ np.log(p) + (1 - targets) @ np.log1p(-p))

    low, high = TEMPERATURE_RANGE
    for _ in range(_GRID_ROUNDS):
        grid = np.geomspace(low, high, _GRID_POINTS).tolist()
        best = int(np.argmin([log_loss(temperature) for temperature in grid]))
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, _GRID_POINTS - 1)]
    return round(grid[best], 3)

"""How well the entities' probabilities match how often they are right, and the best temperature."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

import numpy as np
from spacy.language import Language
from spacy.training import Example

from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import batches_for
from spacy_crfae.nesting import all_entities
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer, score_docs
from spacy_crfae.pipeline.decode import decode

N_BINS = 10
TEMPERATURE_RANGE = (0.2, 10.0)
_GRID_POINTS, _GRID_ROUNDS = 9, 4  # finds the temperature to within 1%


def judge(
    example: Example, spans: Iterable[tuple[int, int, str]], *, nested: bool = False
) -> list[bool | None]:
    """Whether spaCy's scorer would count each predicted (start, end, label) as right.

    None where it would not count the span at all, because it touches unannotated tokens.
    """
    entities = all_entities(example.reference, nested=nested)
    gold = {(span.start, span.end, span.label_) for span in entities}
    is_annotated = example.reference.to_array("ENT_IOB") > 0
    verdicts: list[bool | None] = []
    for start, end, label in spans:
        tokens = example.alignment.x2y[start:end]
        if len(tokens) and is_annotated[tokens[0] : tokens[-1] + 1].all():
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


class JudgedEntities:
    """A component's entities on gold data, whose probabilities can be had at any temperature."""

    def __init__(
        self,
        component: CRFAEEntityRecognizer,
        nlp: Language,
        examples: list[Example],
        labels: Collection[str],
    ) -> None:
        """Only entities with one of `labels` are judged."""
        batches = batches_for(component, nlp, [example.predicted.copy() for example in examples])
        self._decode = partial(decode, entity_bonus=component.entity_bonus)
        self._scores, verdicts, remaining = [], [], iter(examples)
        for docs in batches:
            batch_examples = [next(remaining) for _ in docs]
            if scores := score_docs(component, docs):
                self._scores.append(scores)
                for example, prediction in zip(batch_examples, self._decode(scores), strict=True):
                    found = *prediction.entities, *prediction.inner
                    spans = [(a, b, component.labels[i]) for a, b, i, _ in found]
                    pairs = zip(spans, judge(example, spans, nested=component.nested), strict=True)
                    verdicts += [verdict if span[2] in labels else None for span, verdict in pairs]
        self._is_judged = np.array([verdict is not None for verdict in verdicts], dtype=bool)
        self.correct = np.array(verdicts, dtype=bool)[self._is_judged]

    def probabilities(self, temperature: float) -> np.ndarray:
        probabilities = [
            probability
            for scores in self._scores
            for prediction in self._decode(scores, temperature=temperature)
            for *_, probability in (*prediction.entities, *prediction.inner)
        ]
        return np.array(probabilities)[self._is_judged]

    def error(self, temperature: float) -> float:
        return calibration_error(self.probabilities(temperature), self.correct)

    def best_temperature(self) -> float:
        if not len(self.correct):
            raise InputError(
                "The pipeline finds no entities in the annotated text, so there is nothing to "
                "calibrate on. Train it for longer, or give more text."
            )
        return fit_temperature(self.probabilities, self.correct)


def fit_temperature(probabilities_at: Callable[[float], np.ndarray], correct: np.ndarray) -> float:
    """The temperature under which the verdicts are likeliest."""
    # Platt's targets, so that a few entities that are all right do not make the model certain.
    right, wrong = correct.sum(), (~correct).sum()
    targets = np.where(correct, (right + 1) / (right + 2), 1 / (wrong + 2))

    def log_loss(temperature: float) -> float:
        p = probabilities_at(temperature).clip(1e-12, 1 - 1e-12)
        return -float(targets @ np.log(p) + (1 - targets) @ np.log1p(-p))

    low, high = TEMPERATURE_RANGE
    for _ in range(_GRID_ROUNDS):
        grid = np.geomspace(low, high, _GRID_POINTS).tolist()
        best = int(np.argmin([log_loss(temperature) for temperature in grid]))
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, _GRID_POINTS - 1)]
    return round(grid[best], 3)

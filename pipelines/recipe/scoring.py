"""Scores against people's labels, and the temperature that is fitted to them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Span

from pipelines.recipe.test_sets import AnnotatedSet, Entity
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.calibration import calibration_error, fit_temperature
from spacy_crfae.evaluation.loading import find_component
from spacy_crfae.evaluation.scores import f_score
from spacy_crfae.pipeline.component import score_docs
from spacy_crfae.pipeline.decode import decode


def f_scores(nlp: Language, test_set: AnnotatedSet) -> dict[str, float]:
    """F1 in per cent for each of the set's labels, and for "All"."""
    docs, gold = nlp.pipe(test_set.blanks(nlp)), test_set.gold()
    compared = (test_set.compared(i, span) for i, doc in enumerate(docs) for span in doc.ents)
    found = set(filter(None, compared))

    def f1(labels: Iterable[str]) -> float:
        ours, theirs = ({one for one in side if one[3] in labels} for side in (found, gold))
        return round(100 * f_score(len(ours & theirs), len(ours), len(theirs)), 2)

    labels = sorted(set(test_set.labels.values()))
    return {"All": f1(labels), **{label: f1([label]) for label in labels}}


class _Judged:
    """The entities that the pipeline finds in one set, with their verdicts."""

    def __init__(self, nlp: Language, test_set: AnnotatedSet) -> None:
        component, docs, gold = find_component(nlp), test_set.blanks(nlp), test_set.gold()
        scores: Any = score_docs(component, docs)
        self._scores = scores
        found: list[Entity | None] = [
            test_set.compared(i, Span(docs[i], start, end, component.labels[label]))
            for i, prediction in enumerate(decode(self._scores))
            for start, end, label, _ in prediction.entities
        ]
        self._is_compared = np.array([one is not None for one in found], dtype=bool)
        self.correct = np.array([one in gold for one in found if one], dtype=bool)
        self._known: dict[float, np.ndarray] = {}

    def probabilities(self, temperature: float) -> np.ndarray:
        if temperature not in self._known:
            predictions = decode(self._scores, temperature=temperature)
            values = [entity[3] for prediction in predictions for entity in prediction.entities]
            self._known[temperature] = np.array(values)[self._is_compared]
        return self._known[temperature]

    def error(self, temperature: float) -> float:
        return round(calibration_error(self.probabilities(temperature), self.correct), 4)


def fit(nlp: Language, test_sets: list[AnnotatedSet]) -> float:
    """One temperature for all the sets."""
    return _fit([_Judged(nlp, test_set) for test_set in test_sets])


def error_on(nlp: Language, test_set: AnnotatedSet) -> float:
    """The expected calibration error at the pipeline's own temperature."""
    judged = _Judged(nlp, test_set)
    return judged.error(find_component(nlp).temperature)


def errors_left_out(nlp: Language, test_sets: dict[str, AnnotatedSet]) -> dict[str, float]:
    """Each set's calibration error at a temperature that is fitted without it."""
    judged = {name: _Judged(nlp, test_set) for name, test_set in test_sets.items()}
    errors = {}
    for name, left_out in judged.items():
        # A set and its lower-case copy have the same annotation, so they are left out together.
        others = [one for other, one in judged.items() if other.split()[0] != name.split()[0]]
        errors[name] = left_out.error(_fit(others))
    return errors


def _fit(some: list[_Judged]) -> float:
    if not len(correct := np.concatenate([one.correct for one in some])):
        raise InputError("The pipeline finds no entities in the text to calibrate on. Give more.")
    return fit_temperature(
        lambda temperature: np.concatenate([one.probabilities(temperature) for one in some]),
        correct,
    )

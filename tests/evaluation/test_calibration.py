import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_crfae.evaluation.calibration import calibration_error, fit_temperature, judge


def test_calibration_error_weighs_each_bins_gap_by_its_size():
    probabilities, correct = np.array([0.25, 0.25, 0.9, 1.0, 0.95]), np.array([1, 0, 1, 0, 1])
    assert calibration_error(probabilities, correct) == pytest.approx((2 * 0.25 + 0.85) / 5)


@pytest.mark.parametrize("true_temperature", [0.5, 1.0, 2.7])
def test_the_temperature_behind_the_verdicts_is_found(true_temperature):
    rng = np.random.default_rng(0)
    logits = rng.normal(2, 2, size=20_000)

    def probabilities_at(temperature):
        return 1 / (1 + np.exp(-logits / temperature))

    correct = rng.random(len(logits)) < probabilities_at(true_temperature)
    assert fit_temperature(probabilities_at, correct) == pytest.approx(true_temperature, rel=0.05)


def test_a_few_right_entities_do_not_make_the_model_certain():
    def probabilities_at(temperature):
        return np.full(8, 1 / (1 + np.exp(-5 / temperature)))

    temperature = fit_temperature(probabilities_at, np.ones(8, dtype=bool))
    assert probabilities_at(temperature)[0] == pytest.approx(0.9, abs=0.01)


def test_spans_are_judged_across_tokenisations_but_not_on_unannotated_tokens():
    nlp = spacy.blank("en")
    gold = Doc(nlp.vocab, ["Jean-Luc", "met", "Ida", "there"], ents=["B-PER", "O", "", "O"])
    example = Example(nlp("Jean-Luc met Ida there"), gold)
    spans = [(0, 3, "PER"), (0, 3, "LOC"), (4, 5, "PER"), (5, 6, "LOC")]
    assert judge(example, spans) == [True, False, None, False]

import numpy as np
import pytest
import spacy
import torch
from spacy.training import Example

from spacy_crfae.errors import InputError
from spacy_crfae.features.kinds import StatesFeature
from spacy_crfae.features.reduction import Reduction
from spacy_crfae.pipeline.states import StateReader
from spacy_crfae.transformer.quantising import QuantisedLinear
from spacy_crfae.transformer.states import StateEncoder

from ..pipeline.support import ROAD, build, crfae, drills, feature, initialize, update


def test_a_quantised_layer_agrees_with_the_plain_one_despite_a_huge_column():
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(64, 32), torch.randn(2, 50, 64)
    inputs[..., 7] = 300 + 5 * inputs[..., 7]
    assert (QuantisedLinear(linear)(inputs) - linear(inputs)).abs().max() < 0.1


def test_the_states_in_8_bits_agree_with_the_plain_ones(tiny_encoder):
    texts = [ROAD.split() * 9, [], ["one", "\N{ALERT}"]]
    quick, plain = (StateEncoder(tiny_encoder, None, int8=flag)(texts) for flag in (True, False))
    assert plain.shape == (sum(map(len, texts)), 8)
    np.testing.assert_allclose(quick, plain, atol=0.03)


def test_a_reduction_keeps_the_main_components_and_marks_what_is_unknown():
    random = np.random.default_rng(0)
    causes = random.normal(size=(500, 2))
    states = 100 + causes @ random.normal(size=(2, 9)) * [1000, *[1] * 8]
    states[7] = np.nan
    rows = Reduction.fit(states, source="", dimensions=2).rows(states, np.full(500, 3.0))
    known = np.delete(rows, 7, axis=0).astype(float)
    assert (rows[7].tolist(), set(known[:, -1])) == ([0, 0, 0], {3})
    assert known[:, :2].var() == pytest.approx(1, abs=0.01)
    assert np.linalg.lstsq(known, np.delete(causes, 7, axis=0))[1].max() < 0.01


def test_each_text_is_encoded_once_and_never_for_prediction(tiny_encoder, monkeypatch):
    nlp = build(crfae({"states": feature("States", encoder=tiny_encoder)}), vary_case=0.5)
    raw = Example(nlp.make_doc("No labels here"), nlp.make_doc("No labels here"))
    examples, read, encoded = [*drills(nlp)[:3], raw], StateReader.read, []
    initialize(nlp, examples)
    monkeypatch.setattr(
        StateReader, "read", lambda *given: encoded.extend(given[3]) or read(*given)
    )
    before = nlp.update([raw], sgd=False)["crfae_ner"]
    update(nlp, examples, epochs=30)
    assert nlp.update([raw], sgd=False)["crfae_ner"] < 0.5 * before
    assert len(encoded) == len({example.text for example in examples})
    monkeypatch.delattr(StateReader, "_encoder")
    copy = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert copy(ROAD).to_json() == nlp(ROAD).to_json()


def test_precomputed_targets_that_no_example_brings_are_left_out(capsys):
    nlp = build(crfae({"states": feature("States", encoder="absent", precomputed=True)}))
    initialize(nlp, drills(nlp))
    assert nlp.get_pipe("crfae_ner").features == ()
    assert "No example brings" in capsys.readouterr().err


@pytest.mark.parametrize("settings", [{"role": "both"}, {"from_context": True}, {"dimensions": 0}])
def test_settings_are_checked(settings):
    with pytest.raises(InputError):
        StatesFeature(**settings)

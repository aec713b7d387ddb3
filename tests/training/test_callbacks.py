import pytest
import spacy

from spacy_crfae.errors import InputError
from spacy_crfae.model.layer import get_shim
from spacy_crfae.training.callbacks import create_decay_per_epoch


def test_every_crfae_component_is_scaled_whatever_its_name():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    components = [nlp.add_pipe("crfae_ner", name=name) for name in ("people", "places")]
    decay = create_decay_per_epoch(factor=0.5, every=5)
    for epoch, expected in [(0, 1.0), (4, 1.0), (5, 0.5), (5, 0.5), (14, 0.25)]:
        decay(nlp, {"epoch": epoch, "step": 0})
        assert [get_shim(component.model).rate_scale for component in components] == [expected] * 2


@pytest.mark.parametrize("settings", [{"factor": 0.0}, {"factor": 0.5, "every": 0}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError, match="DecayPerEpoch needs"):
        create_decay_per_epoch(**settings)

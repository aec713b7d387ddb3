import pytest
import torch

from spacy_crfae.nn.network import Network
from spacy_crfae.training.step import Stepper

from ..pipeline.support import build, crfae, drills, initialize


@pytest.mark.parametrize(("setting", "expected"), [("", 1), ("2", 2)])
def test_the_network_trains_on_one_thread_unless_told_otherwise(monkeypatch, setting, expected):
    nlp, seen = build(crfae({})), []
    initialize(nlp, examples := drills(nlp)[:2])

    def note(*_, **__):
        seen.append(torch.get_num_threads())

    def forward(*args, forward=Network.forward, **kwargs):
        note()
        (output := forward(*args, **kwargs)).chains[0].register_hook(note)
        return output

    monkeypatch.setattr(Network, "forward", forward)
    monkeypatch.setattr(Stepper, "step", note)
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    torch.set_num_threads(2)
    try:
        nlp.update(examples)
        assert (seen, torch.get_num_threads()) == ([expected] * 3, 2)
    finally:
        torch.set_num_threads(1)

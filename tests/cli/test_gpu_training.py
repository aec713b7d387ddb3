"""A whole training with a resume: on a card, and on a CPU that takes a card's branches."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
import spacy
import torch

from spacy_crfae.model import shim
from spacy_crfae.nn import device_batch, precision
from spacy_crfae.nn.bilstm import BiLSTM
from spacy_crfae.nn.network import Network
from spacy_crfae.training import checkpoint, trainer

BRANCHES = {
    "copy_together": device_batch,
    "fetch_together": device_batch,
    "reference": BiLSTM,
    "predict": Network,
}


class Killed(BaseException):
    pass


class PretendedCard:
    """It has its own random numbers, as a card has, and counts the branches that are taken."""

    def __init__(self, patch):
        self.patch, self.calls = patch, Counter()
        self.generator, self.cupy_random = torch.Generator(), np.random.RandomState()

    def require(self, gpu_id):
        if not self.calls["require"]:
            self._take_the_branches()
            self._draw_on_the_card()
        self.calls["require"] += 1

    def _take_the_branches(self):
        patch = self.patch.setattr
        for name, owner in BRANCHES.items():
            patch(owner, name, self._counted(name, getattr(owner, name)))
        patch(torch.Tensor, "is_cpu", False)
        patch(shim, "get_current_ops", lambda: SimpleNamespace(name="cupy"))
        patch(shim, "get_torch_default_device", lambda: "cpu:0")  # which is not "cpu"
        patch(
            device_batch,
            "to_device",
            lambda arrays, to: device_batch.copy_together(list(map(torch.as_tensor, arrays)), to),
        )
        for name in ("gpu_precision", "lstm_precision"):
            real = getattr(precision, name)
            patch(trainer, name, lambda _, mixed, real=real: real("cuda", mixed=mixed))

    def _draw_on_the_card(self):
        def dropout(values, p, train):
            self.calls["dropout"] += 1
            draws = torch.rand(values.shape, generator=self.generator)
            draws = (draws + self.cupy_random.rand()) % 1
            return values * (draws >= p) / (1 - p) if train else values

        def seed(number):
            self.generator.manual_seed(number)
            self.cupy_random.seed(number)

        patch, cupy = self.patch.setattr, SimpleNamespace(random=self.cupy_random)
        patch(torch, "dropout", dropout)
        patch(torch.cuda, "manual_seed_all", seed)
        patch(torch.cuda, "get_rng_state", self.generator.get_state)
        patch(torch.cuda, "set_rng_state", self.generator.set_state)
        patch(checkpoint, "get_torch_default_device", lambda: torch.device("cuda"))
        patch(checkpoint, "get_current_ops", lambda: SimpleNamespace(xp=cupy))

    def _counted(self, name, function):
        def counted(*args, **kwargs):
            self.calls[name] += 1
            return function(*args, **kwargs)

        return counted


@pytest.fixture
def train_twice(crfae, columns, tmp_path, monkeypatch):
    """Trains once in one go and once with a kill, and gives each one's last checkpoint."""
    (tmp_path / "train.conll").write_text(columns(60, ["PER", "LOC"]))
    (tmp_path / "dev.conll").write_text(columns(8, ["PER", "LOC"], seed=1))
    command = ["train", tmp_path / "train.conll", "--dev", tmp_path / "dev.conll", "--gpu-id", 0]
    command += ["--steps", 10, "--vectors", "none", "--preset", "baseline", "-o"]
    written, kills, write = [], set(), checkpoint.Checkpoint.write

    def write_and_stop(self, path):
        write(self, path)
        written.append(self)
        if self.progress.step in kills:
            kills.clear()
            raise Killed

    def run():
        crfae(*command, tmp_path / "whole")
        whole = written[-1]
        kills.add(4)
        with pytest.raises(Killed):
            crfae(*command, tmp_path / "resumed")
        assert "Resuming from step 4." in crfae(*command, tmp_path / "resumed").stdout
        return whole, written[-1]

    monkeypatch.setattr(checkpoint.Checkpoint, "write", write_and_stop)
    yield run
    spacy.require_cpu()


def probabilities(folder):
    nlp = spacy.load(folder, config={"components.crfae_ner.candidates_key": "all"})
    doc = nlp("Mira Holm flew to Cape Town at 9 .")
    spans = [*doc.ents, *doc.spans["all"]]
    return {(span.start, span.end, span.label_): span._.crfae_score for span in spans}


def test_with_a_cards_branches_a_resumed_training_ends_as_one_that_never_stopped(
    train_twice, tmp_path
):
    with pytest.MonkeyPatch.context() as patch:
        card = PretendedCard(patch)
        patch.setattr(spacy, "require_gpu", card.require)
        whole, resumed = train_twice()
        on_the_card = probabilities(tmp_path / "resumed/model-best")
    assert set(card.calls) == {"require", "dropout", *BRANCHES}
    assert (resumed.weights, resumed.optimizer) == (whole.weights, whole.optimizer)
    assert on_the_card
    assert probabilities(tmp_path / "resumed/model-best") == pytest.approx(on_the_card, abs=1e-4)


@pytest.mark.gpu
def test_a_card_resumes_with_the_same_random_numbers(train_twice):
    """The weights may differ, since a card adds in no fixed order."""
    whole, resumed = train_twice()
    assert {"cuda", "cupy"} <= whole.random_state.keys()
    np.testing.assert_equal(resumed.random_state, whole.random_state)

from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

from spacy_crfae.batch import Batch, WordInputs
from spacy_crfae.nn.device_batch import DeviceBatch, copy_together, fetch_together
from spacy_crfae.nn.network import Network
from spacy_crfae.settings import FeatureShape, NetworkSettings, SimilaritySettings, Sizes
from spacy_crfae.tags import Spans
from spacy_crfae.training.loss import Targets, loss_terms

VARIANTS = ["similarity", "bilstm", "scores"]
SETTINGS = NetworkSettings(
    width=5,
    forget_bias=1.0,
    word_width=4,
    word_dropout=0.0,
    char_width=3,
    char_filters=4,
    char_relu=False,
    char_dropout=False,
    locked_dropout=True,
    edge_transitions=True,
    pooling_width=6,
)
SIZES = Sizes(
    chain_labels=(1,),
    n_characters=8,
    n_words=3,
    vector_width=2,
    context_width=0,
    features={
        # Names that torch's modules would refuse.
        "type": FeatureShape(n_values=3, role="both", weight=1.0, width=2),
        "one.hot": FeatureShape(n_values=3, role="input", weight=1.0, width=0),
        "a.b": FeatureShape(n_values=3, role="target", weight=1.0, width=2, match_weight=6.0),
    },
)
WORDS = WordInputs(
    vectors=np.array([[1, 2], [3, 4], [5, 6]], dtype=np.float32) / 10,
    characters=np.array([[1, 2, 0], [3, 0, 0], [4, 5, 6]]),
    ids=np.array([2, 0, 1]),
)
FEATURES = np.array([[0, 1, 2, 0, 1, 2], [1, 2, 0, 0, 1, 2], [2, 0, 1, 0, 1, 2]])
BATCH = Batch(
    lengths=np.array([2, 4]),
    chunk_starts=np.array([0]),
    words=None,
    word_numbers=np.array([0, 1, 2, 0, 1, 1]),
    features=dict(zip(SIZES.features, FEATURES, strict=True)),
    pool_groups=np.array([0, 1, 2, 0, 1, 1]),
    sources=np.arange(6),
    is_scored=np.ones(6, dtype=bool),
)
TARGETS = Targets(
    allowed=np.array([[1, 0, 0, 0, 0], [0, 0, 0, 0, 1], *[[1] * 5] * 4], dtype=bool),
    lengths=BATCH.lengths,
    incorrect=Spans.from_triples([(2, 4, 0)]),
)


def make_network(variant=None, **changes):
    similarity = variant and SimilaritySettings(
        variant=variant, weight=0.5, filters=4, tag_width=3, position_width=4
    )
    return Network(settings=replace(SETTINGS, similarity=similarity, **changes), sizes=SIZES)


def backpropagate(network):
    output = network(BATCH, WORDS, reconstruct=True)
    loss = sum(term.float() for term in loss_terms(network, output, [TARGETS]).values())
    loss.backward()
    return loss.detach()


def loss_and_gradients(network):
    return [backpropagate(network), *(parameter.grad for parameter in network.parameters())]


def embed(network, dropout=0.0):
    """The input before its own dropout."""
    drop = Mock(side_effect=lambda values: values, rate=dropout)
    return network.encoder.embed(DeviceBatch.from_batch(BATCH, WORDS, network.device), None, drop)[
        0
    ]


def test_the_input_is_vector_spelling_and_input_features():
    network = make_network()
    inputs = embed(network)
    assert inputs.shape == (6, network.encoder.embed.width) == (6, 2 + 4 + 2 + 3)
    assert_close(inputs[:, :2], torch.as_tensor(WORDS.vectors[BATCH.word_numbers]))
    assert_close(inputs[:, -3:], torch.eye(3)[FEATURES[1]])


def test_word_dropout_erases_whole_vectors_and_only_in_training():
    network = make_network(word_dropout=0.5)
    whole, dropped = embed(network)[:, :2], embed(network, dropout=0.1)[:, :2]
    erased = (dropped == 0).all(dim=1)
    assert whole.all()
    assert 0 < erased.sum() < 6
    assert_close(dropped[~erased], whole[~erased])


@pytest.mark.parametrize("char_dropout", [True, False])
def test_characters_are_dropped_only_if_asked(char_dropout):
    network = make_network(char_dropout=char_dropout)
    assert torch.equal(embed(network, dropout=0.5), embed(network)) != char_dropout


def test_margins_are_not_scored():
    network = make_network("similarity")
    some = replace(BATCH, is_scored=np.isin(np.arange(6), [1, 4]))
    whole, part = network(BATCH, WORDS), network(some, WORDS)
    assert_close(part.chains[0], whole.chains[0][[1, 4]])
    assert_close(part.entity_logits, whole.entity_logits[[1, 4]])


@pytest.mark.parametrize("variant", [None, *VARIANTS])
def test_every_parameter_gets_a_gradient(variant):
    network = make_network(variant)
    backpropagate(network)
    assert [name for name, value in network.named_parameters() if not value.grad.any()] == []


def test_each_chain_learns_from_its_own_targets():
    network = Network(settings=SETTINGS, sizes=replace(SIZES, chain_labels=(1, 2)))
    unknown = Targets(
        allowed=np.ones((6, 9), dtype=bool), lengths=BATCH.lengths, incorrect=Spans.from_triples([])
    )
    sum(loss_terms(network, network(BATCH, WORDS), [TARGETS, unknown]).values()).backward()
    assert [bool(chain.weight.grad.any()) for chain in network.chains] == [True, False]


class DeviceRecorder(TorchDispatchMode):
    """The meta device stands in for a GPU. It has no values, so asking for one raises."""

    def __init__(self):
        super().__init__()
        self.mixed, self.copies = [], []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        flat = [item for arg in args for item in (arg if isinstance(arg, list) else [arg])]
        devices = {item.device for item in flat if torch.is_tensor(item) and item.dim()}
        if len(devices) > 1:
            self.mixed.append(function.__name__)
        target = (kwargs or {}).get("device")
        if function is torch.ops.aten._to_copy.default and target not in (None, args[0].device):
            self.copies.append(target.type)
            return torch.zeros_like(args[0], device=target)
        return function(*args, **(kwargs or {}))


@pytest.mark.parametrize(
    ("variant", "changes"),
    [
        ("similarity", {"word_dropout": 0.1, "char_dropout": True, "edge_transitions": False}),
        ("bilstm", {"locked_dropout": False, "reconstruction_loss": "sigmoid"}),
    ],
)
def test_a_step_copies_the_batch_in_the_scores_out_and_their_gradient_back(variant, changes):
    network = make_network(variant, **changes).to("meta")
    with DeviceRecorder() as recorder:
        terms = loss_terms(network, network(BATCH, WORDS, dropout=0.5, reconstruct=True), [TARGETS])
        sum(terms.values()).backward()
    assert recorder.mixed == []
    assert recorder.copies == ["meta", "cpu", "meta"]
    assert all(parameter.grad.is_meta for parameter in network.parameters())


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_code_for_a_gpu_gives_the_same_loss_and_gradients_on_the_cpu(variant, monkeypatch):
    usual, other = make_network(variant), make_network(variant)
    other.load_state_dict(usual.state_dict())
    expected = loss_and_gradients(usual)
    monkeypatch.setattr("spacy_crfae.kernels.compiled", lambda: None)
    monkeypatch.setattr("spacy_crfae.training.loss.to_host", fetch_together)
    monkeypatch.setattr(
        "spacy_crfae.nn.device_batch.to_device",
        lambda arrays, device: copy_together(list(map(torch.as_tensor, arrays)), device),
    )
    assert_close(loss_and_gradients(other), expected, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("variant", VARIANTS)
def test_mixed_precision_stays_close_and_scores_in_float32(variant, device):
    network = make_network(variant).to(device)
    exact = network(BATCH, WORDS).chains[0]
    with torch.autocast(device, torch.bfloat16):
        output = network(BATCH, WORDS, reconstruct=True)
        loss = sum(loss_terms(network, output, [TARGETS]).values())
    loss.backward()
    assert 0 < (output.chains[0] - exact).abs().max() < 0.05
    assert not torch.equal(output.chains[0], output.chains[0].bfloat16().float())
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


@pytest.mark.gpu
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_gpu_gives_the_loss_and_gradients_of_the_cpu(variant):
    on_cpu, on_gpu = make_network(variant), make_network(variant).cuda()
    on_gpu.load_state_dict(on_cpu.state_dict())
    results = map(loss_and_gradients, (on_cpu, on_gpu))
    assert_close(*results, check_device=False, atol=5e-3, rtol=5e-3)  # cuDNN may use TF32

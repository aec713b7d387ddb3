from types import SimpleNamespace

import pytest
import torch
from torch.testing import assert_close

from spacy_crfae.nn.reconstruction import Reconstruction
from spacy_crfae.settings import FeatureShape

from .support import make_sequences

SHAPES = {
    "tag": FeatureShape(n_values=5, role="both", weight=0.5, width=2),
    "list": FeatureShape(n_values=3, role="target", weight=2.0, width=0, match_weight=6.0),
}
FEATURES = {"tag": torch.tensor([4, 0, 1, 3, 2, 2]), "list": torch.tensor([0, 2, 0, 1, 0, 0])}
SENTENCES = [[0, 1, 2], [3], [4, 5]]
SEQUENCES = make_sequences([3, 1, 2])


def heads(targets, loss):
    sizes = {"width": 2, "pooling_width": 3, "from_context": ()}
    return Reconstruction(
        settings=SimpleNamespace(reconstruction_loss=loss, **sizes), targets=targets
    )


def test_softmax_loss_is_a_weighted_mean_over_each_sentence():
    module, states = heads(SHAPES, "softmax"), torch.randn(6, 4)
    expected = 0.0
    # The authors weigh a gazetteer match by 3 and the other tokens by 0.5.
    for name, lambda_k, class_weights in [("tag", 0.5, [1] * 5), ("list", 2.0, [0.5, 3, 3])]:
        for sentence in SENTENCES:
            total = total_weight = 0.0
            for token in sentence:
                value = FEATURES[name][token]
                probability = module.heads[f"feature_{name}"](states[token]).softmax(dim=0)[value]
                total -= class_weights[value] * probability.log()
                total_weight += class_weights[value]
            expected += lambda_k * total / total_weight
    assert_close(module(states, states, FEATURES, SEQUENCES), expected)


def test_sigmoid_loss_is_cross_entropy_summed_over_tokens_and_classes():
    module, states = heads(SHAPES, "sigmoid"), torch.randn(6, 4)
    expected = 0.0
    for name, lambda_k in [("tag", 0.5), ("list", 2.0)]:
        for state, value in zip(states, FEATURES[name], strict=True):
            for candidate, p in enumerate(module.heads[f"feature_{name}"](state).sigmoid()):
                expected -= lambda_k * (p if candidate == value else 1 - p).log()
    assert_close(module(states, states, FEATURES, SEQUENCES), expected)


@pytest.mark.parametrize("loss", ["softmax", "sigmoid"])
def test_huge_logits_give_a_finite_loss(loss):
    module = heads(SHAPES, loss)
    assert module(1e6 * torch.randn(6, 4), None, FEATURES, SEQUENCES).isfinite()


def test_with_no_target_there_is_no_head_and_no_loss():
    module = heads({}, "softmax")
    assert not list(module.parameters())
    assert module(torch.randn(6, 4), None, FEATURES, SEQUENCES) == 0


def test_a_dense_target_has_a_weighted_squared_error_and_reads_the_pooling():
    shape = FeatureShape(n_values=2, role="target", weight=0.5, width=0, is_dense=True)
    module, encoded, rows = heads({"s": shape}, "softmax"), torch.randn(6, 9), torch.randn(6, 3)
    rows[:, -1] = torch.tensor([1, 3, 0, 1, 1, 0])
    errors = (module.heads["feature_s"](encoded[:, :7]) - rows[:, :2]).square().mean(dim=1)
    assert_close(module(encoded, None, {"s": rows}, SEQUENCES), 0.5 * errors @ rows[:, -1])


@pytest.mark.parametrize("loss", ["softmax", "sigmoid"])
def test_unknown_and_absent_targets_add_nothing(loss):
    unknown = {"tag": torch.full([6], -1)}
    assert heads(SHAPES, loss)(torch.randn(6, 4), None, unknown, SEQUENCES) == 0

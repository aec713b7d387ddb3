import numpy as np
import pytest
import torch
from torch.testing import assert_close

from spacy_crfae.nn.reconstruction import Reconstruction
from spacy_crfae.nn.runs import Runs
from spacy_crfae.nn.settings import FeatureShape

SHAPES = (
    FeatureShape(n_values=5, role="both", weight=0.5, width=2),
    FeatureShape(n_values=2, role="input", weight=9.0, width=2),
    FeatureShape(n_values=3, role="target", weight=2.0, width=0, match_weight=6.0),
)
FEATURES = torch.tensor([[4, 0, 0], [0, 1, 2], [1, 1, 0], [3, 0, 1], [2, 0, 0], [2, 1, 0]])
SENTENCES = [[0, 1, 2], [3], [4, 5]]
RUNS = Runs.from_lengths(np.array([3, 1, 2]), torch.device("cpu"))


def test_softmax_loss_is_a_weighted_mean_over_each_sentence():
    module, states = Reconstruction(width=4, features=SHAPES, loss="softmax"), torch.randn(6, 4)
    expected = 0.0
    # The authors weigh a gazetteer match by 3 and the other tokens by 0.5.
    for column, lambda_k, class_weights in [(0, 0.5, [1] * 5), (2, 2.0, [0.5, 3, 3])]:
        for sentence in SENTENCES:
            total = total_weight = 0.0
            for token in sentence:
                value = FEATURES[token, column]
                probability = module.heads[str(column)](states[token]).softmax(dim=0)[value]
                total -= class_weights[value] * probability.log()
                total_weight += class_weights[value]
            expected += lambda_k * total / total_weight
    assert_close(module(states, FEATURES, RUNS), expected)


def test_sigmoid_loss_is_cross_entropy_summed_over_tokens_and_classes():
    module, states = Reconstruction(width=4, features=SHAPES, loss="sigmoid"), torch.randn(6, 4)
    expected = 0.0
    for column, lambda_k in [(0, 0.5), (2, 2.0)]:
        for state, value in zip(states, FEATURES[:, column], strict=True):
            for candidate, p in enumerate(module.heads[str(column)](state).sigmoid()):
                expected -= lambda_k * (p if candidate == value else 1 - p).log()
    assert_close(module(states, FEATURES, RUNS), expected)


@pytest.mark.parametrize("loss", ["softmax", "sigmoid"])
def test_huge_logits_give_a_finite_loss(loss):
    module = Reconstruction(width=4, features=SHAPES, loss=loss)
    assert module(1e6 * torch.randn(6, 4), FEATURES, RUNS).isfinite()


def test_a_mere_input_has_no_head_and_no_loss():
    module = Reconstruction(width=4, features=SHAPES[1:2], loss="softmax")
    assert not list(module.parameters())
    assert module(torch.randn(6, 4), FEATURES[:, 1:2], RUNS) == 0

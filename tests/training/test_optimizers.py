import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from spacy_crfae.training.optimizers import create_sgd

KEY = (0, "W")


@pytest.mark.parametrize("decay", [0.0, 0.3])
def test_a_thinc_layer_moves_as_under_torchs_sgd(decay):
    rates, random = [0.1, 0.5, 0.01], np.random.default_rng(0)
    weights = random.normal(size=(2, 3)).astype(np.float32)
    expected = torch.tensor(weights, requires_grad=True)
    ours = create_sgd(learn_rate=rates, momentum=0.8, grad_clip=1.0, L2=decay)
    theirs = torch.optim.SGD([expected], momentum=0.8, weight_decay=decay)
    for rate in rates:
        gradient = random.normal(size=(2, 3)).astype(np.float32)
        expected.grad, theirs.param_groups[0]["lr"] = torch.tensor(gradient), rate
        torch.nn.utils.clip_grad_norm_(expected, 1.0)
        theirs.step()
        weights, spent = ours(KEY, weights, gradient)
        ours.step_schedules()
        assert_allclose(weights, expected.detach(), atol=1e-5)
        assert not spent.any()


def test_averages_follow_the_weights_after_momentum():
    optimizer = create_sgd(learn_rate=1.0, momentum=0.5, use_averages=True)
    weights = np.zeros(1, dtype=np.float32)
    for _ in range(2):
        weights, _ = optimizer(KEY, weights, np.ones(1, dtype=np.float32))
    assert weights == -2.5
    assert optimizer.averages[KEY] == pytest.approx(3 / 12 * (9 / 11 * -1) + 9 / 12 * -2.5)

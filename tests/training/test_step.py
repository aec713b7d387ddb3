import numpy as np
import pytest
import torch
from thinc.api import SGD, Adam, RAdam
from torch.testing import assert_close

from spacy_crfae.training.optimizers import create_sgd
from spacy_crfae.training.step import Stepper


def plain_sgd(rate=0.1, clip=0.0):
    return SGD(rate, L2=0.0, grad_clip=clip)


def test_a_step_is_the_rate_times_the_mean_gradient_of_the_segments(tiny):
    pipeline = tiny()
    pipeline.update()
    gradient = torch.cat([parameter.grad.flatten() for parameter in pipeline.network.parameters()])
    assert_close(tiny().step(plain_sgd(0.3)), -0.3 * gradient / len(pipeline.examples))


def test_clipping_shortens_the_whole_gradient_and_keeps_its_direction(tiny):
    free, loose, clipped = (tiny().step(plain_sgd(1.0, clip)) for clip in (0.0, 1e3, 0.5))
    assert free.norm() > 1
    assert torch.equal(loose, free)
    assert_close(clipped, 0.5 * free / free.norm())


def test_finishing_an_update_twice_steps_once(tiny):
    pipeline, optimizer = tiny(), Adam(0.1)
    pipeline.update(optimizer)
    before = pipeline.weights()
    pipeline.ner.finish_update(optimizer)
    assert torch.equal(pipeline.weights(), before)


def test_radam_starts_as_plain_sgd(tiny):
    assert_close(tiny().step(RAdam(0.1, L2=0.0, grad_clip=0.0)), tiny().step(plain_sgd(0.1)))


def test_a_new_optimiser_replaces_the_old(tiny):
    pipeline = tiny()
    pipeline.update(Adam(0.1))
    assert pipeline.step(plain_sgd(1.0, clip=0.01)).norm() == pytest.approx(0.01, rel=1e-3)


@pytest.mark.parametrize(
    "make_optimizer",
    [
        lambda: Adam(0.01, L2=0.0, grad_clip=0.0),
        lambda: Adam(0.01, L2=0.5, beta1=0.5, beta2=0.7, grad_clip=0.0),
        lambda: Adam(0.01, L2=0.5, L2_is_weight_decay=False, grad_clip=0.0),
        lambda: Adam([0.01, 0.1, 0.02], L2=0.0, beta1=0.8, grad_clip=1.0),
        lambda: SGD(0.01, L2=0.5, grad_clip=0.0),
        lambda: create_sgd(learn_rate=[0.01, 0.1, 0.02], momentum=0.9, L2=0.5, grad_clip=1.0),
    ],
    ids=["Adam", "AdamW", "Adam with L2", "schedule", "SGD", "momentum"],
)
def test_one_tensor_moves_as_thincs_own_layers_would(make_optimizer):
    ours, theirs = make_optimizer(), make_optimizer()
    random = np.random.default_rng(0)
    expected = random.normal(size=6).astype(np.float32)
    parameter = torch.tensor(expected, requires_grad=True)
    stepper = Stepper([parameter], ours)
    for gradient in random.normal(size=(3, 6)).astype(np.float32):
        parameter.grad = torch.tensor(gradient)
        stepper.step(gradient_scale=1.0, rate_scale=1.0)
        expected, _ = theirs((0, "W"), expected, gradient)
        for optimizer in (ours, theirs):
            optimizer.step_schedules()
    # Thinc decays the weights after the step, and torch before.
    assert_close(parameter.detach(), torch.tensor(expected), atol=3e-4, rtol=0)


@pytest.mark.parametrize(
    ("optimizer", "name"),
    [(create_sgd(learn_rate=0.1), "momentum_buffer"), (Adam(0.1), "exp_avg")],
    ids=["momentum", "Adam"],
)
def test_an_unused_weights_momentum_ends_at_zero_and_is_never_subnormal(optimizer, name):
    parameter = torch.ones(2, requires_grad=True)
    stepper, idle = Stepper([parameter], optimizer), []
    for step in range(1000):
        parameter.grad = torch.tensor([float(step == 0), 1e-6])
        stepper.step(gradient_scale=1.0, rate_scale=1.0)
        unused, used = stepper.optimizer.state[parameter][name].tolist()
        idle.append(unused)
    assert idle[-1] == 0 < used
    assert min(filter(None, idle)) > torch.finfo(torch.float32).tiny

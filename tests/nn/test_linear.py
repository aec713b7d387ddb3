import random

import pytest
import torch

from spacy_crfae.kernels import _compiled
from spacy_crfae.nn import linear

pytestmark = pytest.mark.skipif(not _compiled.HAS_AVX512, reason="needs AVX-512")


@pytest.fixture(autouse=True)
def _always_use_the_kernel(monkeypatch):
    monkeypatch.setattr(linear, "_is_kernel_faster", lambda _: True)
    torch.manual_seed(0)


def strided(rng, rows, columns):
    return rng.choice(
        [
            lambda: torch.randn(rows, columns),
            lambda: torch.randn(columns, rows).T,
            lambda: torch.randn(2 * rows, 3 * columns)[::2, 1::3],
            lambda: torch.randn(1, columns).expand(rows, columns),
        ]
    )()


@pytest.mark.parametrize("seed", range(40))
def test_product_agrees_with_torch(seed):
    rng = random.Random(seed)
    rows, depth, columns = (rng.choice([0, 1, 11, 12, 33, 64, 257, 601, 613]) for _ in range(3))
    left, right = strided(rng, rows, depth), strided(rng, depth, columns)
    bias = rng.choice([None, torch.randn(columns)])
    expected = left.double() @ right.double() + (0 if bias is None else bias)
    torch.testing.assert_close(
        linear.product(left, right, bias), expected.float(), atol=1e-3, rtol=0
    )


@pytest.mark.skipif(not _compiled.HAS_BFLOAT16, reason="needs bfloat16")
@pytest.mark.parametrize("seed", range(25))
def test_a_rounded_product_is_that_of_the_rounded_factors(seed):
    rng = random.Random(seed)
    rows, depth, columns = (rng.choice([0, 1, 11, 12, 33, 64, 513, 601]) for _ in range(3))
    left, right = strided(rng, rows, depth), strided(rng, depth, columns)
    expected = left.bfloat16().double() @ right.bfloat16().double()
    with linear.bfloat16_products(enabled=True):
        errors = (linear.product(left, right) - expected).abs()
    assert (errors < 0.2).all()  # since a tie is rounded the other way once in a while
    assert errors.sum() <= 1e-3 * errors.numel()


@pytest.mark.parametrize("bias", [True, False])
def test_linear_agrees_with_torch_in_values_and_gradients(bias):
    layer, inputs = linear.Linear(7, 35, bias=bias), torch.randn(3, 5, 7, requires_grad=True)
    results = []
    for outputs in (layer(inputs), torch.nn.Linear.forward(layer, inputs)):
        gradients = torch.autograd.grad(outputs.sin().sum(), [inputs, *layer.parameters()])
        results.append([outputs, *gradients])
    torch.testing.assert_close(*results, atol=1e-4, rtol=0)


def test_shapes_are_checked():
    with pytest.raises(ValueError, match="cannot add"):
        linear.product(torch.ones(2, 3), torch.ones(4, 5))

from functools import partial

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from spacy_crfae.kernels import _compiled
from spacy_crfae.nn.bilstm import BiLSTM, ByWord, by_token
from spacy_crfae.nn.linear import bfloat16_products

INSTRUCTION_SETS = ["plain", "avx2 or neon", "avx512"]
LENGTHS = {
    "one token": [1],
    "uneven": [3, 1, 7, 2, 7],
    "every tile height": list(range(1, 15)),
    "several groups": [1, 3, 2] * 35,
}


@pytest.fixture(params=range(len(INSTRUCTION_SETS)), ids=INSTRUCTION_SETS)
def instruction_set(request, monkeypatch):
    if request.param > _compiled.instruction_set:
        pytest.skip("this CPU lacks the instructions")
    monkeypatch.setattr(_compiled, "instruction_set", request.param)


def make_bilstm(width):
    bilstm = BiLSTM(input_width=6, width=width, forget_bias=1.0)
    for parameter in bilstm.parameters():
        torch.nn.init.normal_(parameter, std=0.2)
    return bilstm


def with_gradients(bilstm, run, inputs, lengths):
    """The states, then their gradient by the inputs and by each parameter."""
    inputs = inputs.clone().requires_grad_()
    states = run(inputs, np.array(lengths))
    upstream = torch.randn(states.shape, generator=torch.Generator().manual_seed(1))
    return states, *torch.autograd.grad(states, [inputs, *bilstm.parameters()], upstream)


def test_the_reference_is_torchs_lstm_on_each_run_alone():
    bilstm, lengths, inputs = make_bilstm(5), LENGTHS["uneven"], torch.randn(20, 6)
    expected = torch.cat([bilstm.lstm(run)[0] for run in inputs.split(lengths)])
    assert_close(bilstm.reference(inputs, np.array(lengths)), expected)


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize("width", [1, 7, 32, 45])
@pytest.mark.parametrize("lengths", LENGTHS.values(), ids=LENGTHS)
def test_the_kernel_matches_torch_forward_and_backward(width, lengths):
    bilstm, inputs = make_bilstm(width), torch.randn(sum(lengths), 6)
    found = with_gradients(bilstm, bilstm, inputs, lengths)
    assert_close(found[0], bilstm.reference(inputs, np.array(lengths)), atol=2e-6, rtol=0)
    expected = with_gradients(bilstm, bilstm.reference, inputs, lengths)
    assert_close(found, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.usefixtures("instruction_set")
def test_saturated_gates_match_torch():
    bilstm, inputs = make_bilstm(9), 1e4 * torch.randn(60, 6)
    assert_close(bilstm(inputs, np.array([60])), bilstm.reference(inputs, np.array([60])))


@pytest.mark.usefixtures("instruction_set")
def test_a_nan_spoils_its_own_run_and_no_other():
    inputs = torch.randn(6, 6)
    inputs[2, 0] = torch.nan
    states = make_bilstm(9)(inputs, np.array([2, 2, 2]))
    assert states.isnan().any(dim=1).tolist() == [False, False, True, True, False, False]


def test_frozen_columns_lose_their_own_gradient_and_nothing_else():
    bilstm, inputs = make_bilstm(5), torch.randn(7, 6)
    expected = with_gradients(bilstm, bilstm.reference, inputs, [3, 4])
    expected[1][:, [0, 1, 5]] = 0.0
    run = partial(bilstm, trained=range(2, 5))
    assert_close(with_gradients(bilstm, run, inputs, [3, 4]), expected)


def test_gradients_accumulate_in_a_buffer_for_each_parameter():
    bilstm, inputs, results = make_bilstm(5), torch.randn(7, 6), []
    for run in (bilstm, bilstm.reference):
        bilstm.zero_grad()
        for _ in range(2):
            run(inputs, np.array([3, 4])).sum().backward()
        results.append([parameter.grad for parameter in bilstm.parameters()])
    assert_close(*results)


def test_a_second_backward_pass_is_refused_rather_than_wrong():
    total = make_bilstm(3)(torch.randn(4, 6), np.array([4])).sum()
    total.backward(retain_graph=True)
    with pytest.raises(RuntimeError, match="inplace"):
        total.backward()


@pytest.mark.parametrize("lengths", [[2, 3], [4, 0], [5, -1]])
def test_lengths_that_do_not_fit_are_refused(lengths):
    with pytest.raises(ValueError, match="expected shapes"):
        make_bilstm(3)(torch.randn(4, 6), np.array(lengths))


def test_only_the_forget_gate_starts_with_a_bias():
    lstm = BiLSTM(input_width=3, width=2, forget_bias=2.0).lstm
    for end in ("", "_reverse"):
        bias = getattr(lstm, f"bias_ih_l0{end}") + getattr(lstm, f"bias_hh_l0{end}")
        assert bias.tolist() == [0, 0, 2, 2, 0, 0, 0, 0]


@pytest.mark.parametrize(("rounded", "tolerance"), [(False, 1e-5), (True, 2e-2)])
@pytest.mark.parametrize(("width", "rest"), [(38, 4), (7, 0)])
def test_an_input_by_word_agrees_with_torch(rounded, tolerance, width, rest):
    layer, lengths = (
        BiLSTM(input_width=41 + rest, width=width, forget_bias=1.0),
        np.array([30, 7, 50, 1]),
    )
    words, weights = torch.randn(40, 41, requires_grad=True), torch.randn(88, 2 * width)
    inputs = ByWord(words, torch.randint(40, [88]), torch.randn(88, rest))

    def with_gradients(states):
        return states, *torch.autograd.grad((states * weights).sum(), [words, *layer.parameters()])

    expected = with_gradients(layer.reference(by_token(inputs), lengths))
    with bfloat16_products(enabled=rounded):
        found = with_gradients(layer(inputs, lengths))
    assert all((a - b).norm() < tolerance * b.norm() for a, b in zip(found, expected, strict=True))

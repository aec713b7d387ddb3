"""Each instruction set against NumPy. This needs nothing else, so it runs under an emulator too."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from spacy_crfae import kernels, tags
from spacy_crfae.crf.chain import Chain
from spacy_crfae.crf.scaled import ScaledChain
from spacy_crfae.crf.spans import likely_spans, span_probabilities
from spacy_crfae.crf.transitions import Transitions
from spacy_crfae.inference.packed import Affine, Recurrence
from spacy_crfae.kernels import _compiled, plain

# On both sides of every vector's length, every tile's height and the strips' width.
WIDTHS = [1, 3, 8, 19, 33]
LENGTHS = np.array([*range(1, 15), *[1, 3, 2] * 13])
N_TOKENS = LENGTHS.sum()


@pytest.fixture(params=range(_compiled.instruction_set + 1), autouse=True)
def _each_instruction_set(request, monkeypatch):
    monkeypatch.setattr(_compiled, "instruction_set", request.param)


@pytest.fixture
def floats():
    random = np.random.default_rng(0)
    return lambda *shape: random.normal(scale=0.5, size=shape).astype(np.float32)


def assert_twins_agree(compute, atol=1e-5):
    found = compute()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernels, "compiled", lambda: None)
        assert kernels.fastest() is plain
        assert_allclose(found, compute(), atol=atol)


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("rows", [1, 23, 101])
def test_affine(floats, width, rows):
    weight, bias, inputs = floats(width, 7), floats(width), floats(rows, 7)
    assert_twins_agree(lambda: Affine(weight, bias)(inputs))


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("scale", [1, 1000], ids=["usual", "saturated"])
def test_bilstm(floats, width, scale):
    arrays = lstm_arrays(floats, width)
    lookups = [(scale * floats(n, 8 * width), np.arange(N_TOKENS) % n) for n in (50, 3)]
    assert_twins_agree(lambda: Recurrence(arrays)(lookups, LENGTHS), atol=1e-4)


def test_the_bilstm_does_not_hide_a_nan(floats):
    panels, table = floats(2, 1, 3, _compiled.PANEL_WIDTH), floats(2, 24)
    table[1] = np.nan
    states = _compiled.bilstm([(table, np.arange(2))], panels, np.array([1, 1]))
    assert np.isnan(states).tolist() == [[False] * 6, [True] * 6]


@pytest.mark.parametrize("width", WIDTHS)
def test_characters_and_pooling(floats, width):
    characters, shares = np.array([[1, 0, 0], [2, 3, 0], [4, 4, 1]]), floats(5, 3, width)
    assert_twins_agree(lambda: kernels.fastest().convolve_characters(characters, shares))
    projected, groups = floats(9, 2 * width + 3), np.arange(9) ** 2 % 7
    assert_twins_agree(lambda: kernels.fastest().pool(projected, groups, width, 0.1))


def test_crf(floats):
    legal = tags.legal_transitions(3)
    transitions = np.where(legal, floats(*legal.shape), -np.inf).astype(np.float64)
    allowed = (floats(N_TOKENS, 13) > -0.3) | (np.arange(13) == tags.OUTSIDE)
    arguments = floats(N_TOKENS, 13), transitions, allowed.view(np.uint8), LENGTHS
    weights = floats(len(LENGTHS)).astype(np.float64)

    def everything():
        chosen = kernels.fastest()
        sums = chosen.forward(*arguments)
        counts = chosen.backward(*sums, transitions, LENGTHS, weights)
        return np.concatenate([*map(np.ravel, [*sums, *counts]), chosen.viterbi(*arguments)])

    assert_twins_agree(everything, atol=1e-9)


@pytest.mark.parametrize("width", WIDTHS)
def test_the_training_recurrence_and_its_gradient(floats, width):
    weights, inputs = floats(2, width, 4 * width) / width**0.5, floats(N_TOKENS, 2, 4 * width)
    upstream, direction = floats(N_TOKENS, 2, width), floats(*inputs.shape)

    def strips(matrices):
        padded = np.pad(matrices, ((0, 0), (0, 0), (0, -matrices.shape[2] % 32)))
        return padded.reshape(2, matrices.shape[1], -1, 32).swapaxes(1, 2).copy()

    def plain_states(gates):
        lookups = [(gates.reshape(N_TOKENS, -1), np.arange(N_TOKENS))]
        return plain.bilstm(lookups, weights[:, None], LENGTHS).reshape(upstream.shape)

    gates, cells, states = inputs.copy(), np.empty_like(upstream), np.empty_like(upstream)
    _compiled.recur(gates, cells, states, strips(weights), LENGTHS, backward=False)
    assert_allclose(states, plain_states(inputs), atol=1e-5)
    _compiled.recur(gates, cells, upstream, strips(weights.swapaxes(1, 2)), LENGTHS, backward=True)
    change = plain_states(inputs + 0.01 * direction) - plain_states(inputs - 0.01 * direction)
    assert (gates * direction).sum() == pytest.approx((upstream * change).sum() / 0.02, abs=2e-3)


def test_the_kernels_refuse_to_read_outside_their_arrays(floats):
    panels, two = floats(2, 1, 2, _compiled.PANEL_WIDTH), np.array([2])
    for lookup in [(floats(1, 16), [0, 1]), (floats(1, 15), [0, 0]), (floats(1, 16), [0])]:
        with pytest.raises(ValueError, match="expected"):
            _compiled.bilstm([(lookup[0], np.array(lookup[1]))], panels, two)
    with pytest.raises(ValueError, match="below 2"):
        _compiled.convolve_characters(np.array([[2]]), floats(2, 3, 1))
    with pytest.raises(ValueError, match="below 1"):
        _compiled.pool(floats(1, 3), np.array([-1]), 1, 0.1)
    with pytest.raises(ValueError, match="cannot put"):
        _compiled.affine(floats(1, 3), panels[0], floats(32), floats(1, 32))


def lstm_arrays(floats, width):
    shapes = {"weight_ih": [5], "weight_hh": [width], "bias_ih": [], "bias_hh": []}
    return {
        f"{name}_l0{direction}": floats(4 * width, *rest)
        for name, rest in shapes.items()
        for direction in ("", "_reverse")
    }


@pytest.mark.parametrize("depth", [1, 7, 64, 203])
@pytest.mark.parametrize("rows", [1, 23, 101])
def test_8_bit_products_are_those_of_the_rounded_factors(floats, depth, rows):
    weight, bias, inputs = floats(37, depth), floats(37), floats(rows, depth)
    # These make the largest sums of either sign.
    weight[0], weight[1], weight[2], inputs[0] = 1.0, -1.0, inputs[-1], 1.0

    def rounded(values, largest, largest_norm):
        sums = [(k // 64, k % 4 // 2) for k in range(depth)]
        norms = [np.linalg.norm(values[:, [s == one for s in sums]], axis=1) for one in set(sums)]
        scales = np.maximum(np.abs(values).max(axis=1) / largest, np.max(norms, 0) / largest_norm)
        scales = scales[:, None]
        return np.rint(values / scales) * scales if _compiled.can_quantise() else values

    found = Affine(weight, bias, int8=True)(inputs)
    expected = rounded(inputs, 127, 215) @ rounded(weight, 63, 147).T + bias
    assert_allclose(found, expected, atol=1e-4, rtol=1e-5)
    inputs[-1, 0] = np.nan
    assert np.isnan(Affine(weight, bias, int8=True)(inputs)[-1]).all()


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("scale", [1, 1000], ids=["usual", "saturated"])
def test_the_8_bit_bilstm_is_close_to_float32(floats, width, scale):
    arrays = {name: one / width**0.5 for name, one in lstm_arrays(floats, width).items()}
    lookups = [(scale * floats(50, 8 * width), np.arange(N_TOKENS) % 50)]
    assert_twins_agree(lambda: Recurrence(arrays, int8=True)(lookups, LENGTHS), atol=5e-3)


@pytest.mark.parametrize("n_labels", [0, 1, 4, 17])
@pytest.mark.parametrize("scale", [2, 12, 400], ids=["usual", "sure", "extreme"])
def test_the_scaled_crf(floats, n_labels, scale):
    legal, n_tags = tags.legal_transitions(n_labels), tags.count_tags(n_labels)
    given = {
        "scores": scale * floats(N_TOKENS, n_tags),
        "allowed": (floats(N_TOKENS, n_tags) > -0.5) | (np.arange(n_tags) == tags.OUTSIDE),
        "lengths": LENGTHS,
    }
    moves = np.where(legal, floats(*legal.shape), -np.inf)
    exact, weights = Chain(**given, transitions=moves), floats(len(LENGTHS)).astype(np.float64)
    scaled = ScaledChain(**given, transitions=Transitions(moves), needs_counts=True)
    assert_allclose(scaled.log_partition, exact.log_partition, rtol=1e-6, atol=1e-5)
    for ours, theirs in zip(
        scaled.expected_counts(weights), exact.expected_counts(weights), strict=True
    ):
        assert_allclose(ours, theirs, atol=3e-5)
    assert (scale == 400 and n_labels > 0) == (scaled._weights.is_redone.mean() > 0.5)
    cooled = ScaledChain(**given, transitions=Transitions(moves), temperature=2.0)
    spans, expected = likely_spans(exact.tempered(2.0), 0.01)
    assert_allclose(span_probabilities(cooled, spans), expected, atol=1e-5)


def test_a_plan_runs_nothing_until_it_is_asked_and_then_in_order():
    compiled, rng = kernels.compiled(), np.random.default_rng(0)
    layer, inputs = Affine(rng.normal(size=(32, 32))), rng.normal(size=(5, 32)).astype(np.float32)
    plan, middle = compiled.Plan(), np.zeros((5, 32), np.float32)
    result = layer.padded(layer.padded(inputs, middle, plan=plan), plan=plan)
    assert not middle.any()
    plan.run()
    assert np.array_equal(result, layer(layer(inputs)))

"""The frozen network against the one that trains."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from spacy_crfae.batch import Batch, Words
from spacy_crfae.inference import _kernels, word_cache
from spacy_crfae.inference.frozen import FrozenNetwork
from spacy_crfae.nn.network import Network
from spacy_crfae.nn.settings import FeatureShape, NetworkSettings, SimilaritySettings, Sizes

N_WORDS, N_CHARACTERS = 60, 9


def random_network(random):
    """Every option and size is drawn, with widths on both sides of the kernels' strips."""

    def pick(*options):
        return options[random.integers(len(options))]

    similarity = SimilaritySettings(
        variant=pick("similarity", "bilstm", "scores"),
        weight=1.0,
        filters=pick(3, 33),
        tag_width=3,
        position_width=pick(0, 4),
    )
    settings = NetworkSettings(
        width=pick(1, 7, 16, 37),
        forget_bias=1.0,
        word_width=5,
        word_dropout=0.5,
        char_width=3,
        char_filters=pick(1, 19),
        char_relu=pick(False, True),
        char_dropout=True,
        locked_dropout=True,
        edge_transitions=pick(False, True),
        pooling_width=pick(0, 5, 32),
        similarity=pick(None, similarity),
    )
    vector_width = pick(0, 6)
    sizes = Sizes(
        n_labels=pick(0, 1, 9),
        n_characters=N_CHARACTERS,
        n_words=pick(0, 4) if vector_width else 4,
        vector_width=vector_width,
        context_width=pick(0, 3),
        features=tuple(
            FeatureShape(n_values=3, role=pick("both", "target"), weight=1.0, width=pick(0, 2))
            for _ in range(pick(0, 1, 3))
        ),
    )
    network = Network(settings=settings, sizes=sizes)
    with torch.no_grad():
        for parameter in network.parameters():
            parameter.copy_(torch.from_numpy(random.normal(0, 0.25, parameter.shape)))
    return network, sizes


def random_words(random, sizes):
    characters = random.integers(1, N_CHARACTERS, (N_WORDS, 5))
    return Words(
        vectors=random.normal(size=(N_WORDS, sizes.vector_width)).astype(np.float32),
        characters=characters * (np.arange(5) < random.integers(1, 6, (N_WORDS, 1))),
        ids=random.integers(0, 4, N_WORDS),
    )


def compare(network, frozen, sizes, words, random, n_runs):
    lengths = random.integers(1, 9, n_runs)
    n_tokens = lengths.sum()
    batch = Batch(
        lengths=lengths,
        distinct=words,
        words=random.integers(0, N_WORDS, n_tokens),
        features=random.integers(0, 3, (n_tokens, len(sizes.features))),
        echoes=random.integers(0, n_tokens // 2 + 1, n_tokens),
        sources=np.arange(n_tokens),
        kept=np.arange(n_tokens),
    )
    context = None
    if sizes.context_width:
        context = torch.from_numpy(random.normal(size=(n_tokens, sizes.context_width))).float()
    keys, places = np.unique(batch.words, return_inverse=True)
    found = frozen(
        lengths=lengths,
        keys=keys,
        describe=lambda new: Words(*(column[keys[new]] for column in vars(words).values())),
        words=places,
        features=batch.features,
        echoes=batch.echoes,
        context=context,
    )
    assert_allclose(found, network(batch, context).scores.detach(), atol=2e-4, rtol=1e-4)


@pytest.mark.parametrize("instruction_set", range(_kernels.instruction_set + 1))
@pytest.mark.parametrize("seed", range(30))
def test_the_scores_agree_whether_words_are_new_cached_or_evicted(
    seed, instruction_set, monkeypatch
):
    monkeypatch.setattr(_kernels, "instruction_set", instruction_set)
    monkeypatch.setattr(word_cache, "MAX_BYTES", 5_000)
    random = np.random.default_rng(seed)
    network, sizes = random_network(random)
    frozen, words = FrozenNetwork(network), random_words(random, sizes)
    for n_runs in (1, 3, 2, 101, 13):
        compare(network, frozen, sizes, words, random, n_runs)
    assert_allclose(frozen.transitions, network.scorer.transitions().detach())


def test_the_kernels_refuse_to_read_outside_their_arrays():
    def floats(*shape):
        return np.zeros(shape, dtype=np.float32)

    panels, two = floats(2, 1, 2, _kernels.PANEL_WIDTH), np.array([2])
    for lookup in [(floats(1, 16), [0, 1]), (floats(1, 15), [0, 0]), (floats(1, 16), [0])]:
        with pytest.raises(ValueError, match="expected"):
            _kernels.bilstm([(lookup[0], np.array(lookup[1]))], panels, two)
    with pytest.raises(ValueError, match="below 2"):
        _kernels.convolve_characters(np.array([[2]]), floats(2, 3, 1))
    with pytest.raises(ValueError, match="below 1"):
        _kernels.pool(floats(1, 3), np.array([-1]), 1, 0.1)
    with pytest.raises(ValueError, match="cannot put"):
        _kernels.affine(floats(1, 3), panels[0], floats(32), floats(1, 32))

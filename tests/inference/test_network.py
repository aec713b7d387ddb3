"""The network that predicts on a CPU, and its weights, against the one that trains."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from spacy_crfae import kernels
from spacy_crfae.batch import Batch, WordInputs, Words
from spacy_crfae.crf.chain import Chain
from spacy_crfae.inference import word_cache
from spacy_crfae.inference.network import CpuScorer
from spacy_crfae.model.weights import Weights, array_shapes
from spacy_crfae.nn.network import Network
from spacy_crfae.settings import FeatureShape, NetworkSettings, SimilaritySettings, Sizes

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
        position_width=pick(0, 4, 5),
    )
    settings = NetworkSettings(
        width=pick(1, 7, 16, 37),
        depth=pick(1, 2, 3),
        word_encoder_width=pick(0, 6, 41),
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
        chain_labels=pick((0,), (1,), (9,), (2, 1)),
        n_characters=N_CHARACTERS,
        n_words=pick(0, 4) if vector_width else 4,
        vector_width=vector_width,
        context_width=pick(0, 3),
        features={
            name: FeatureShape(
                n_values=3, role=pick("both", "target"), weight=1.0, width=pick(0, 2)
            )
            for name in pick("", "a", "c.b")
        },
    )
    network = Network(settings=settings, sizes=sizes)
    with torch.no_grad():
        for parameter in network.parameters():
            parameter.copy_(torch.from_numpy(random.normal(0, 0.25, parameter.shape)))
    return network, Weights(settings=settings, sizes=sizes, arrays=network.to_arrays())


def random_words(random, sizes):
    characters = random.integers(1, N_CHARACTERS, (N_WORDS, 5))
    return WordInputs(
        vectors=random.normal(size=(N_WORDS, sizes.vector_width)).astype(np.float32),
        characters=characters * (np.arange(5) < random.integers(1, 6, (N_WORDS, 1))),
        ids=random.integers(0, 4, N_WORDS),
    )


def compare(network, scorer, sizes, inputs, random, n_sequences):
    lengths = random.integers(1, 9, n_sequences)
    n_tokens = lengths.sum()
    keys, word_numbers = np.unique(random.integers(0, N_WORDS, n_tokens), return_inverse=True)
    batch = Batch(
        lengths=lengths,
        chunk_starts=np.array([0]),
        words=Words(keys, keys, keys),
        word_numbers=word_numbers,
        features={name: random.integers(0, 3, n_tokens) for name in sizes.inputs},
        pool_groups=random.integers(0, n_tokens // 2 + 1, n_tokens),
        sources=random.permutation(n_tokens),
        is_scored=random.random(n_tokens) < 0.9,
    )
    context = random.normal(size=(n_tokens, sizes.context_width)).astype(np.float32)

    def look_up(words):
        return WordInputs(*(column[words.keys] for column in vars(inputs).values()))

    found, expected = (
        predict(batch, look_up, context if context.size else None)
        for predict in (scorer, network.predict)
    )
    torch.testing.assert_close(vars(found), vars(expected), atol=2e-4, rtol=1e-4)


@pytest.mark.parametrize("has_kernels", [True, False])
@pytest.mark.parametrize("seed", range(40))
def test_the_scores_agree_whether_words_are_new_cached_or_evicted(seed, has_kernels, monkeypatch):
    if not has_kernels:
        monkeypatch.setattr(kernels, "compiled", lambda: None)
    monkeypatch.setattr(word_cache, "MAX_BYTES", 5_000)
    random = np.random.default_rng(seed)
    network, weights = random_network(random)
    scorer = CpuScorer(weights.arrays, settings=weights.settings, sizes=weights.sizes)
    inputs = random_words(random, weights.sizes)
    for n_sequences in (1, 3, 2, 101, 13):
        compare(network, scorer, weights.sizes, inputs, random, n_sequences)


@pytest.mark.parametrize("seed", range(40))
def test_the_arrays_and_transitions_are_those_of_the_torch_network(seed):
    network, weights = random_network(np.random.default_rng(seed))
    shapes = {name: array.shape for name, array in weights.arrays.items()}
    assert shapes == array_shapes(weights.settings, weights.sizes)
    for ours, theirs in zip(weights.transitions, network.transitions(), strict=True):
        assert_allclose(ours.matrix, theirs.detach())


@pytest.mark.parametrize("seed", range(8))
def test_a_new_label_leaves_predictions_as_they_were(seed):
    random = np.random.default_rng(seed)
    weights = random_network(random)[1]
    grown = Weights.from_dict(weights.with_new_label().to_dict(), weights.settings)
    states = random.normal(size=(60, weights.arrays["chains.0.weight"].shape[1]))

    def distribution(one):
        scores = states @ one.arrays["chains.0.weight"].T + one.arrays["chains.0.bias"]
        allowed, lengths = np.ones(scores.shape, dtype=bool), np.array([1, 2, 17, 40])
        return Chain(
            scores=scores, transitions=one.transitions[0].matrix, allowed=allowed, lengths=lengths
        )

    before, after = distribution(weights), distribution(grown)
    assert after.scores.shape[1] == before.scores.shape[1] + 4
    assert after.best_path().tolist() == before.best_path().tolist()
    assert_allclose(after.marginals[:, :-4], before.marginals, atol=1e-3)

"""The torch CRF in single precision."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from spacy_crfae.crf import reference


@pytest.mark.parametrize("forbidden", [0.0, 0.3, 0.7])
def test_single_precision_matches_enumeration(random_chain, enumerate_paths, forbidden):
    chain = random_chain(1, scale=3.0, forbidden=forbidden)
    truth = enumerate_paths(chain)
    scores, transitions = (
        torch.tensor(array, dtype=torch.float32, requires_grad=True)
        for array in (chain.scores, chain.transitions)
    )
    arguments = scores, transitions, torch.tensor(chain.allowed), chain.lengths
    _, totals = reference.forward(*arguments)
    totals.backward(torch.ones_like(totals))
    assert_allclose(totals.detach(), truth.log_partition, atol=1e-4)
    assert_allclose(scores.grad, truth.marginals, atol=1e-4)
    assert_allclose(transitions.grad, truth.transition_counts.sum(axis=0), atol=1e-4)
    possible = np.repeat(truth.log_partition > -np.inf, chain.lengths)
    best = [tag for path in truth.best_paths for tag in path or []]
    assert reference.viterbi(*arguments)[possible].tolist() == best

import numpy as np
import pytest

from spacy_crfae.crf.soft import span_marginals, transition_counts
from spacy_crfae.crf.spans import likely_spans


@pytest.mark.parametrize("seed", range(3))
def test_all_spans_give_back_the_marginals(random_chain, seed):
    chain = random_chain(seed)
    found = span_marginals(*likely_spans(chain, 1e-12), chain.scores.shape)
    np.testing.assert_allclose(found, chain.marginals, atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_transition_counts_are_legal_and_add_up_to_the_true_ones(random_chain, seed):
    chain = random_chain(seed)
    _, exact = chain.expected_counts(np.ones(len(chain.lengths)))
    counts = transition_counts(chain.marginals, chain.lengths)
    assert not counts[np.isinf(chain.transitions)].any()
    for axis in (0, 1):
        np.testing.assert_allclose(counts.sum(axis), exact.sum(axis), atol=1e-5)

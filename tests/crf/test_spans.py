import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from spacy_crfae.crf.spans import likely_spans, span_probabilities
from spacy_crfae.tags import Spans

pytestmark = pytest.mark.usefixtures("implementation")


@pytest.fixture(
    params=[{}, {"forbidden": 0.3}, {"forbidden": 0.7}, {"scale": 500.0}, {"n_labels": 1}], ids=str
)
def cases(request, random_chain, enumerate_paths):
    chains = [random_chain(seed, lengths=(4, 1, 3), **request.param) for seed in range(3)]
    return [(chain, enumerate_paths(chain).spans) for chain in chains]


def test_every_span_has_its_enumerated_probability(cases):
    for chain, truth in cases:
        bounds = itertools.combinations(range(len(chain.scores) + 1), 2)
        triples = [(*pair, label) for pair in bounds for label in range(chain.scores.shape[1] // 4)]
        found = span_probabilities(chain, Spans.from_triples(triples))
        assert_allclose(found, [truth[triple] for triple in triples], atol=1e-9)


@pytest.mark.parametrize("floor", [1e-4, 0.05, 0.6])
def test_likely_spans_are_all_those_above_the_floor_in_order(cases, floor):
    for chain, truth in cases:
        spans, probabilities = likely_spans(chain, floor)
        expected = sorted(triple for triple in truth if truth[triple] >= floor)
        assert list(zip(*spans, strict=True)) == expected
        assert_allclose(probabilities, [truth[triple] for triple in expected], atol=1e-9)


def test_no_spans_have_no_probabilities(random_chain):
    assert span_probabilities(random_chain(0), Spans.from_triples([])).shape == (0,)
    assert likely_spans(random_chain(0, n_labels=0), 0.1)[1].shape == (0,)


@pytest.mark.parametrize("floor", [0.0, np.nan])
def test_a_floor_that_excludes_nothing_is_refused(random_chain, floor):
    with pytest.raises(ValueError, match="above 0"):
        likely_spans(random_chain(0), floor)

"""The loss terms against sums over every path of two short segments."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from spacy_crfae import tags
from spacy_crfae.nn.chain import TagScorer
from spacy_crfae.nn.network import NetworkOutput
from spacy_crfae.tags import Spans
from spacy_crfae.training.loss import Targets, loss_terms, stream_of

NAMES = "OBILU"
SEGMENTS = [range(2), range(2, 5)]
FULL = ["U", "O", "B", "I", "L"]
PARTIAL = ["U", NAMES, NAMES, NAMES, "O"]


@pytest.fixture
def scores():
    return torch.randn(5, 5, generator=torch.Generator().manual_seed(0), requires_grad=True)


def terms_for(scores, annotation, incorrect=(), entity_logits=None, soft=None):
    """`annotation` gives each token's possible tags. The transitions all score 0."""
    network = SimpleNamespace(
        transitions=lambda: [TagScorer(width=1, n_labels=1, edge_transitions=True).transitions()],
        settings=SimpleNamespace(
            similarity=None if entity_logits is None else SimpleNamespace(weight=0.25)
        ),
    )
    targets = Targets(
        allowed=np.array([[name in possible for name in NAMES] for possible in annotation]),
        lengths=np.array([2, 3]),
        incorrect=Spans.from_triples([(start, end, 0) for start, end in incorrect]),
        soft=soft,
    )
    output = NetworkOutput([scores], entity_logits, torch.tensor(7.0))
    return loss_terms(network, output, [targets], stream_of([targets]))


def log_weight(scores, annotation):
    legal, total = tags.legal_transitions(1), 0.0
    for tokens in SEGMENTS:
        paths = itertools.product(*(map(NAMES.index, annotation[token]) for token in tokens))
        paths = [path for path in paths if legal[[-1, *path], [*path, -1]].all()]
        total += torch.stack([scores[tokens, path].sum() for path in paths]).logsumexp(dim=0)
    return total


def assert_same_value_and_gradient(found, expected, scores):
    assert_close(found.float(), expected)
    assert_close(torch.autograd.grad(found, scores), torch.autograd.grad(expected, scores))


@pytest.mark.parametrize(
    "annotation", [FULL, PARTIAL, [NAMES] * 5], ids=["full", "partial", "none"]
)
def test_the_crf_loss_sums_over_what_is_unknown(scores, annotation):
    expected = log_weight(scores, [NAMES] * 5) - log_weight(scores, annotation)
    assert_same_value_and_gradient(terms_for(scores, annotation)["CRF"], expected, scores)


def test_incorrect_spans_cost_their_probability_given_the_annotation(scores):
    expected = 0.0
    for forced in (["U", NAMES, "B", "L", "O"], ["U", NAMES, NAMES, "U", "O"]):
        expected -= (1 - (log_weight(scores, forced) - log_weight(scores, PARTIAL)).exp()).log()
    found = terms_for(scores, PARTIAL, [(2, 4), (3, 4)])["incorrect span"]
    assert_same_value_and_gradient(found, expected, scores)


def test_an_incorrect_span_that_the_annotation_rules_out_costs_nothing(scores):
    found = terms_for(scores, PARTIAL, [(3, 5)])["incorrect span"]
    assert_same_value_and_gradient(found, 0 * scores.sum(), scores)


def test_a_model_certain_of_an_incorrect_span_can_still_unlearn_it(scores):
    certain = scores + 20 * (torch.arange(5) == NAMES.index("U"))
    loss = terms_for(certain, PARTIAL, [(1, 2)])["incorrect span"]
    assert loss.isfinite()
    assert torch.autograd.grad(loss, scores)[0][1, NAMES.index("O")] < 0


@pytest.mark.parametrize(
    ("annotation", "known"), [(FULL, {0: 1, 1: 0, 2: 1, 3: 1, 4: 1}), (PARTIAL, {0: 1, 4: 0})]
)
def test_sac_loss_is_a_mean_over_the_known_tokens_for_each_segment(scores, annotation, known):
    logits = scores[:, :2]
    mean = -logits.log_softmax(dim=1)[list(known), list(known.values())].mean()
    found = terms_for(scores, annotation, entity_logits=logits)["SAC"]
    assert_close(found, 0.25 * len(SEGMENTS) * mean)


def test_sac_loss_is_zero_where_no_token_is_known(scores):
    assert terms_for(scores, [NAMES] * 5, [(0, 1)], entity_logits=scores[:, :2])["SAC"] == 0


def test_an_unlabelled_batch_trains_only_the_reconstruction(scores):
    terms = terms_for(scores, [NAMES] * 5, entity_logits=scores[:, :2])
    assert terms == {"CRF": 0, "reconstruction": 7}


def test_soft_targets_of_one_path_give_the_loss_of_that_annotation(scores):
    soft = np.array([[name == tag for name in NAMES] for tag in FULL], dtype=float)
    found = terms_for(scores, [NAMES] * 5, soft=soft)["CRF"]
    assert_same_value_and_gradient(found, terms_for(scores, FULL)["CRF"].float(), scores)


def test_a_segment_with_no_soft_targets_keeps_its_annotation(scores):
    soft = np.zeros((5, 5))
    soft[:2] = [[0.7, 0, 0, 0, 0.3], [1, 0, 0, 0, 0]]
    expected = sum(
        share * terms_for(scores, [tag, *FULL[1:]])["CRF"]
        for tag, share in [("O", 0.7), ("U", 0.3)]
    )
    found = terms_for(scores, FULL, soft=soft)["CRF"]
    assert_same_value_and_gradient(found, expected.float(), scores)

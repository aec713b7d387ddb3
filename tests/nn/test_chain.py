import numpy as np
import torch

from spacy_crfae import tags
from spacy_crfae.nn.chain import TagScorer


def random_scorer(n_labels, *, edge_transitions=True):
    scorer = TagScorer(width=5, n_labels=n_labels, edge_transitions=edge_transitions)
    for parameter in scorer.parameters():
        torch.nn.init.normal_(parameter)
    return scorer.requires_grad_(False)


def test_exactly_the_illegal_transitions_are_impossible():
    assert np.array_equal(random_scorer(2).transitions().isfinite(), tags.legal_transitions(2))


def test_without_edge_transitions_the_edges_score_nothing_but_still_forbid():
    transitions = random_scorer(1, edge_transitions=False).transitions()
    assert transitions[-1, :-1].tolist() == [0, 0, -np.inf, -np.inf, 0]  # O, B, I, L, U
    assert transitions[:-1, -1].tolist() == [0, -np.inf, -np.inf, 0, 0]


def test_scaling_changes_reaches_only_what_involves_that_label():
    scorer = TagScorer(width=3, n_labels=2, edge_transitions=True)
    before = scorer.weight.detach().clone()
    with torch.no_grad(), scorer.scaling_changes(1.0, {1: 10.0}):
        for parameter in scorer.parameters():
            parameter += 1
    expected = torch.tensor([1.0] * 5 + [10.0] * 4)
    torch.testing.assert_close(scorer.bias.data, expected)
    torch.testing.assert_close(scorer.weight.data - before, expected[:, None].expand(-1, 3))
    assert scorer.moves[[0, 0, 5, 9, 9], [1, 5, 0, 8, 4]].tolist() == [1, 10, 10, 10, 1]

import pytest
import torch

from spacy_crfae.nn.dropout import Dropout, drop_elements

from .support import make_sequences

SEQUENCES = make_sequences([3, 2])


@pytest.mark.parametrize(("locked", "n_masks"), [(True, 2), (False, 5)])
def test_a_locked_mask_is_shared_within_a_sequence_only(locked, n_masks):
    dropped = Dropout(rate=0.75, locked=locked, sequences=SEQUENCES)(torch.ones(5, 2000))
    assert len(dropped.unique(dim=0)) == n_masks
    assert torch.equal(dropped[0], dropped[2]) == locked
    assert dropped.unique().tolist() == [0.0, 4.0]
    assert dropped.mean() == pytest.approx(1.0, abs=0.1)


@pytest.mark.parametrize("locked", [True, False])
def test_a_rate_of_zero_changes_nothing(locked):
    values = torch.randn(5, 8)
    assert torch.equal(Dropout(rate=0.0, locked=locked, sequences=SEQUENCES)(values), values)


@pytest.mark.parametrize("rate", [1e-9, 0.1, 0.5, 0.9, 1.0])
def test_elements_are_dropped_as_often_and_scaled_as_by_torch(rate):
    torch.manual_seed(0)
    values = torch.ones(333, 301, requires_grad=True)
    found, expected = drop_elements(values, rate), torch.dropout(values, rate, train=True)
    assert found.max().item() == pytest.approx(expected.max().item(), rel=1e-3)
    for offset in range(4):  # four elements share one draw
        share = (found.flatten()[offset::4] == 0).float().mean()
        assert share == pytest.approx(rate, abs=0.01)
    found.sum().backward()
    assert torch.equal(values.grad, found)

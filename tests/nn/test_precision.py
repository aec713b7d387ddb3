"""The switches are set without a GPU. That they take effect on one is for the tests marked gpu."""

import pytest
import torch

from spacy_crfae.nn import precision


def test_cudnn_is_kept_from_tf32_only_within_the_block():
    def is_tf32():
        return torch.backends.cudnn.rnn.fp32_precision == "tf32"

    before = is_tf32()
    with precision.lstm_precision("cuda:0", mixed=False):
        assert not is_tf32()
    assert is_tf32() == before


@pytest.mark.filterwarnings("ignore:.*CUDA is not available")
def test_bfloat16_on_an_older_card_gets_a_warning(monkeypatch):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (7, 5))
    with (
        pytest.warns(UserWarning, match="older than Ampere"),
        precision.gpu_precision("cuda:0", mixed=True),
    ):
        pass

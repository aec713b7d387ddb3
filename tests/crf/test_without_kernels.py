import sys

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from spacy_crfae import compiled
from spacy_crfae.nn.bilstm import BiLSTM


def forget_kernels():
    compiled.load_kernels.cache_clear()
    compiled._warn_once.cache_clear()


def test_an_install_without_kernels_warns_once_and_gives_the_same_answers(
    random_chain, monkeypatch, request
):
    bilstm = BiLSTM(input_width=3, width=4, forget_bias=1.0)
    inputs = torch.linspace(-1, 1, 15).reshape(5, 3)

    def answers():
        chain = random_chain(0)
        return chain.best_path(), chain.marginals, bilstm(inputs, np.array([2, 3])).detach()

    expected = answers()
    for package in ("crf", "nn"):
        monkeypatch.setitem(sys.modules, f"spacy_crfae.{package}._kernels", None)  # import fails
    forget_kernels()
    request.addfinalizer(forget_kernels)
    with pytest.warns(UserWarning, match="without its compiled kernels") as warned:
        found = answers()
    assert len(warned) == 1
    for slow, fast in zip(found, expected, strict=True):
        assert_allclose(slow, fast, atol=1e-6)

import platform

import pytest

from spacy_crfae import libraries
from spacy_crfae.errors import InputError


@pytest.mark.parametrize(("machine", "remedy"), [("x86_64", "Intel Macs"), ("arm64", "slim")])
def test_a_mac_without_torch_is_told_what_it_can_do(monkeypatch, machine, remedy):
    monkeypatch.setattr(libraries, "is_installed", lambda _: False)
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(platform, "machine", lambda: machine)
    with pytest.raises(InputError, match=remedy):
        libraries.require("torch", to="train")

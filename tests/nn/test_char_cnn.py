import pytest
import torch
from torch.nn.functional import conv1d, pad
from torch.testing import assert_close

from spacy_crfae.nn.char_cnn import CharCNN

WORDS = [[3], [1, 2], [4, 4, 9, 1, 7]]


def padded(width):
    return torch.stack([pad(torch.tensor(word), (0, width - len(word))) for word in WORDS])


@pytest.mark.parametrize("relu", [False, True])
@pytest.mark.parametrize("width", [5, 12])
def test_each_word_is_convolved_alone_whatever_the_padding(relu, width):
    cnn = CharCNN(n_characters=10, width=4, filters=16, relu=relu)
    kernel = cnn.convolve.weight.reshape(16, 3, 4).mT  # [filters, character width, window]
    for word, found in zip(WORDS, cnn(padded(width), dropout=0.0), strict=True):
        embedded = cnn.embed.weight[word].T
        expected = conv1d(embedded, kernel, cnn.convolve.bias, padding=1).amax(dim=1)
        assert_close(found, expected.relu() if relu else expected)


def test_the_padding_character_is_never_trained():
    cnn = CharCNN(n_characters=10, width=4, filters=16, relu=False)
    cnn(padded(8), dropout=0.0).sum().backward()
    assert cnn.embed.weight.grad.any(dim=1).nonzero().flatten().tolist() == [1, 2, 3, 4, 7, 9]

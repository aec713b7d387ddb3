import string

import pytest
import torch
from thinc.compat import has_cupy_gpu

# Test networks are tiny, so more threads only add overhead.
torch.set_num_threads(1)


def pytest_addoption(parser):
    parser.addoption("--require-gpu", action="store_true", help="GPU tests fail and never skip.")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not (torch.cuda.is_available() and has_cupy_gpu):
        stop = pytest.fail if item.config.getoption("--require-gpu") else pytest.skip
        stop("needs a CUDA device that both torch and CuPy can use")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """An encoder with one piece for each letter, and room for 32 of them."""
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_lowercase]
    pieces += [f"##{letter}" for letter in string.ascii_lowercase]
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 32}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=6, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained(folder)
    return str(folder)

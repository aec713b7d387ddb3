from importlib.util import find_spec

import pytest
import torch

# Test networks are tiny, so more threads only add overhead.
torch.set_num_threads(1)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not (torch.cuda.is_available() and find_spec("cupy")):
        pytest.skip("needs a CUDA device and CuPy")

"""The network trains on one of torch's threads, unless the user asks for more.

Its step is hundreds of small operations, and after each the threads spin until all have finished.
When other work holds one of them off its core, the step takes ten times as long. OpenMP reads the
setting that stops the spinning only as torch is imported, which Thinc does before we are.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def one_thread() -> Iterator[None]:
    """An encoder's large products gain from threads, so it runs outside this block."""
    if (earlier := torch.get_num_threads()) == 1 or os.environ.get("OMP_NUM_THREADS"):
        yield
        return
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(earlier)

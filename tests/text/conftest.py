import pytest

from .support import blank


@pytest.fixture(scope="session")
def english():
    """Shared: a test that changes the tokenizer makes its own."""
    return blank()

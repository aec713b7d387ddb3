"""Access to the compiled kernels, which an install without a C compiler lacks."""

import functools
import importlib
import warnings
from types import ModuleType


@functools.cache
def load_kernels(package: str) -> ModuleType | None:
    try:
        return importlib.import_module(f"{package}._kernels")
    except ImportError:
        _warn_once()
        return None


@functools.cache
def _warn_once() -> None:
    warnings.warn(
        "spacy-crfae was installed without its compiled kernels, so it runs more slowly. "
        "Install a C compiler (GCC or Clang) and reinstall it to get them.",
        stacklevel=1,
    )

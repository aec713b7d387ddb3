"""The libraries that an install may lack, and the one line that says how to get each."""

import importlib.util
import platform

from spacy_crfae.errors import InputError

_FULL = "Install spacy-crfae in place of spacy-crfae-slim."
_NO_TORCH = "It has no build for Intel Macs, which can only predict. Use another machine."
_REMEDIES = {
    **dict.fromkeys(["torch", "scipy", "seqeval", "matplotlib"], _FULL),
    **dict.fromkeys(
        ["linkify_it", "phonenumbers", "stdnum"],
        "Run `pip install linkify-it-py phonenumbers python-stdnum`.",
    ),
    "fsspec": "Install spacy-crfae with its `stores` extra.",
    "pyarrow": "Install spacy-crfae with its `parquet` extra.",
    "ray": "Install spacy-crfae with its `ray` extra (Python 3.11+).",
    "spacy_curated_transformers": "Install spacy-crfae with its `pretrained` extra.",
    "spacy_transformers": "Install spacy-crfae with its `transformers` extra (Python 3.11+).",
}


def is_installed(library: str) -> bool:
    return importlib.util.find_spec(library) is not None


def require(library: str, *, to: str) -> None:
    """For example, `require("torch", to="train")`."""
    if not is_installed(library):
        name = library.replace("_", "-")
        is_intel_mac = (platform.system(), platform.machine()) == ("Darwin", "x86_64")
        remedy = _NO_TORCH if library == "torch" and is_intel_mac else _REMEDIES[library]
        raise InputError(f"{name} is needed to {to}, and is not installed. {remedy}")

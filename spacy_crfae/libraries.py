"""The libraries that an install may lack, and the one line that says how to get each."""

import importlib.util

from spacy_crfae.errors import InputError

_FULL = "Install spacy-crfae in place of spacy-crfae-slim."
_REMEDIES = {
    **dict.fromkeys(["torch", "scipy", "seqeval", "matplotlib"], _FULL),
    "fsspec": "Install spacy-crfae with its `stores` extra.",
    "pyarrow": "Install spacy-crfae with its `parquet` extra.",
    "ray": "Install spacy-crfae with its `ray` extra.",
    "spacy_curated_transformers": "Install spacy-crfae with its `pretrained` extra.",
    "spacy_transformers": "Install spacy-crfae with its `transformers` extra.",
}


def is_installed(library: str) -> bool:
    return importlib.util.find_spec(library) is not None


def require(library: str, *, to: str) -> None:
    """For example, `require("torch", to="train")`."""
    if not is_installed(library):
        name = library.replace("_", "-")
        raise InputError(f"{name} is needed to {to}, and is not installed. {_REMEDIES[library]}")

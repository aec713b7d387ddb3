import importlib.util
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import get_model_meta, load_model_from_init_py

__version__ = get_model_meta(Path(__file__).parent)["version"]


def load(**overrides: Any) -> Language:
    if importlib.util.find_spec("spacy_crfae") is None:
        raise ImportError(
            "de_crfae_core needs the crfae_ner component. Install spacy-crfae or, to do without "
            "torch, spacy-crfae-slim."
        )
    return load_model_from_init_py(__file__, **overrides)

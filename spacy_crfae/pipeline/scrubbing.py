"""A pipeline as it may be handed on: with no word of the text that it has read, and no path."""

import copy
import os
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.strings import get_string_id
from spacy.vocab import Vocab

from spacy_crfae.model.layer import encoders


def scrubbed(nlp: Language) -> Language:
    """Return a stand-in for `nlp` that is only for saving. `nlp` loses its config's paths too."""
    _forget_paths(nlp)
    saved, vectors = copy.copy(nlp), nlp.vocab.vectors
    # Components look up their labels' names, and a table of vectors is copied by its words.
    labels = (getattr(pipe, "labels", None) or () for _, pipe in nlp.components)
    kept = [label for some in labels for label in some if isinstance(label, str)]
    if vectors.mode == "default" and vectors.n_keys:
        kept += [word for word in nlp.vocab.strings if get_string_id(word) in vectors.key2row]
    saved.vocab = Vocab(strings=kept, lookups=nlp.vocab.lookups)
    vectors.strings = saved.vocab.strings  # or the next line would copy them all over
    saved.vocab.vectors = vectors
    vectors.strings = nlp.vocab.strings
    return saved


def _forget_paths(nlp: Language) -> None:
    """Another maker's component may read its path when it is loaded, so that one stays."""
    config, needed = nlp.config, repr(nlp.config["nlp"])
    for name in nlp.component_names:
        if nlp.get_pipe_meta(name).factory == "crfae_ner":
            _keep_only_names(nlp.get_pipe_config(name))
            _retire_encoders(nlp.get_pipe_config(name))
            for encoder in encoders(nlp.get_pipe(name).model):  # type: ignore[attr-defined]
                encoder.attrs["name"] = _name_only(encoder.attrs["name"])
                encoder.shims[0].rename(encoder.attrs["name"])  # type: ignore[attr-defined]
        else:
            needed += repr(nlp.get_pipe_config(name))
    for name in config.get("paths", {}):
        if f"paths.{name}}}" not in needed:
            config["paths"][name] = None
    for section in config.keys() - {"nlp", "components", "paths"}:
        _keep_only_names(config[section])


def _retire_encoders(block: dict[str, Any]) -> None:
    """Then further training, as by `teach`, needs no encoder that was only a target."""
    if block.get("@misc") == "spacy-crfae.StatesFeature.v1":
        block["precomputed"] = True
    for inner in block.values():
        if isinstance(inner, dict):
            _retire_encoders(inner)


def _keep_only_names(block: Any) -> None:
    for key, value in block.items() if isinstance(block, dict) else enumerate(block):
        if isinstance(value, dict | list):
            _keep_only_names(value)
        elif isinstance(value, str):
            block[key] = _name_only(value)


def _name_only(value: str) -> str:
    is_local = Path(value).is_absolute() or os.path.exists(value)  # noqa: PTH110 (which never raises)
    return Path(value).name if is_local else value

"""The parts of a saved component, as bytes. None of them is a pickle.

cfg      JSON: the format number, the labels in tag order, and the temperature
tables   MessagePack: feature values, gazetteers, and the host vectors' fingerprint
model    Thinc's MessagePack: sizes and named tensors
vectors  NumPy .npz: the component's own table, or empty
"""

from collections.abc import Callable
from typing import Any

import srsly
from thinc.api import Model

from spacy_crfae.errors import InputError
from spacy_crfae.features.vectors import VectorTable
from spacy_crfae.model.layer import get_extractor

FORMAT = 1


def writers(cfg: dict[str, Any], model: Model) -> dict[str, Callable[[], bytes]]:
    extractor = get_extractor(model)
    table = extractor.vectors
    return {
        "cfg": lambda: srsly.json_dumps({"format": FORMAT, **cfg}, indent=2).encode(),
        "tables": lambda: srsly.msgpack_dumps(extractor.to_dict()),
        "model": model.to_bytes,
        "vectors": table.to_bytes if isinstance(table, VectorTable) else bytes,
    }


def readers(cfg: dict[str, Any], model: Model) -> dict[str, Callable[[bytes], Any]]:
    """To be called in this order."""
    extractor = get_extractor(model)

    def read_cfg(data: bytes) -> None:
        saved = srsly.json_loads(data)
        if (version := saved.pop("format", None)) != FORMAT:
            raise InputError(
                f"This crfae_ner was saved in format {version}, and this version of spacy-crfae "
                f"reads format {FORMAT}. Upgrade spacy-crfae."
            )
        cfg.update(saved)

    def read_vectors(data: bytes) -> None:
        if data:
            extractor.vectors = VectorTable.read(data)

    return {
        "cfg": read_cfg,
        "tables": lambda data: extractor.from_dict(srsly.msgpack_loads(data)),
        "model": model.from_bytes,
        "vectors": read_vectors,
    }

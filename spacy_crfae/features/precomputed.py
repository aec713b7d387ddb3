"""Targets that a training Doc brings with it, so that they are worked out once and not each pass.

They stay with a copy in another case, which then has to recover those of the original.
"""

import numpy as np
from spacy.tokens import Doc

from spacy_crfae.features.tokens import Tokens

_KEY = "crfae_targets"


def attach_targets(doc: Doc, targets: dict[str, np.ndarray]) -> None:
    """Each feature's array has a row for every token of the Doc, with zeros where it is unknown."""
    doc.user_data[_KEY] = targets


def targets_of(doc: Doc) -> dict[str, np.ndarray]:
    """Those that no longer fit the Doc's tokens are left out."""
    return {
        name: rows for name, rows in doc.user_data.get(_KEY, {}).items() if len(rows) == len(doc)
    }


def visible_targets(tokens: Tokens, name: str) -> np.ndarray | None:
    """[visible tokens, ...], or None if no Doc has brought this feature."""
    found = [targets_of(doc).get(name) for doc in tokens.docs]
    if (like := next((rows for rows in found if rows is not None), None)) is None:
        return None
    parts = (
        np.zeros((len(doc), *like.shape[1:]), like.dtype) if rows is None else rows
        for doc, rows in zip(tokens.docs, found, strict=True)
    )
    return np.concatenate(list(parts))[tokens.visible]

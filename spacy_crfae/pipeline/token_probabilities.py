"""`Doc._.crfae_probabilities`: each token's probability of lying in an entity, by label."""

from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import IDX
from spacy.tokens import Doc

_KEY = "crfae_token_probabilities"


class TokenProbabilities(NamedTuple):
    """It has a row for each token that the network read, with asides such as a title last."""

    starts: np.ndarray  # [tokens], in characters
    ends: np.ndarray  # [tokens]
    values: np.ndarray  # float32 [tokens, labels]

    @classmethod
    def of_nothing(cls, n_labels: int) -> "TokenProbabilities":
        return cls(np.zeros(0, int), np.zeros(0, int), np.zeros((0, n_labels), np.float32))


def store_probabilities(doc: Doc, found: TokenProbabilities, labels: tuple[str, ...]) -> None:
    """They are kept by character, and so outlast any merging of tokens."""
    doc.user_data[_KEY] = {"labels": list(labels), **found._asdict()}


def stored_probabilities(doc: Doc) -> tuple[list[str], TokenProbabilities] | None:
    if (stored := doc.user_data.get(_KEY)) is None:
        return None
    return list(stored["labels"]), TokenProbabilities(*map(stored.get, TokenProbabilities._fields))


def get_probabilities(doc: Doc) -> dict[str, np.ndarray] | None:
    """A token that the network read as several has the highest of their probabilities."""
    if (stored := stored_probabilities(doc)) is None:
        return None
    labels, (starts, ends, values) = stored
    offsets: Any = doc.to_array(IDX).astype(np.int64)
    firsts, lasts = (offsets.searchsorted(one, side="right") - 1 for one in (starts, ends - 1))
    by_token = np.zeros((len(doc), len(labels)), np.float32)
    for step in range(1 + (lasts - firsts).max(initial=0)):  # more than one if it was split since
        np.maximum.at(by_token, np.minimum(firsts + step, lasts), values)
    return dict(zip(labels, by_token.T, strict=True))


Doc.set_extension("crfae_probabilities", getter=get_probabilities, force=True)

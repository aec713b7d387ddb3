"""The dense target of training Docs, from an encoder that is loaded only when it is needed."""

import hashlib
import random
from collections.abc import Callable
from typing import Any

import numpy as np
from spacy.tokens import Doc

from spacy_crfae.features.kinds import StatesFeature
from spacy_crfae.features.reduction import Reduction
from spacy_crfae.features.tokens import Tokens
from spacy_crfae.libraries import require
from spacy_crfae.messages import say

Texts = list[list[str]]  # the visible words of each Doc

_SAMPLE_WORDS, _WORDS_OF_A_SAMPLED_TEXT = 30_000, 300
_MAX_REMEMBERED_BYTES = 2_000_000_000


class StateReader:
    """Nothing that it holds is saved or copied with the component."""

    def __init__(self) -> None:
        self._encoders: dict[str, Callable[[Texts], np.ndarray]] = {}
        self._memory: dict[bytes, np.ndarray] = {}
        self._remembered_bytes = 0

    def __reduce__(self) -> tuple[type, tuple]:
        return StateReader, ()

    def fit(self, feature: StatesFeature, docs: list[Doc], inherited: object) -> Reduction:
        """A base's reduction is kept where it fits, since the base has learnt to recover it."""
        if isinstance(inherited, Reduction) and inherited.source == feature.source:
            return inherited
        sample, count = [], 0
        for doc in random.Random(0).sample(docs, len(docs)):
            if count < _SAMPLE_WORDS:
                sample.append(Tokens([doc]).visible_words()[0][:_WORDS_OF_A_SAMPLED_TEXT])
                count += len(sample[-1])
        states = self._encoder(feature)([*sample, ["1", "2", "."]])
        return Reduction.fit(states, source=feature.source, dimensions=feature.dimensions)

    def read(self, feature: StatesFeature, reduction: Reduction, texts: Texts) -> list[np.ndarray]:
        """For each text, what `Reduction.rows` gives."""
        is_capitalised = [word[:1].isupper() for words in texts for word in words]
        weights = np.where(is_capitalised, feature.capital_weight, 1.0)
        if not len(weights):
            return [np.zeros((0, len(reduction) + 1), np.float16) for _ in texts]
        rows = reduction.rows(self._encoder(feature)(texts), weights)
        return np.split(rows, np.cumsum(list(map(len, texts)))[:-1])

    def recall(self, feature: StatesFeature, reduction: Reduction, texts: Texts) -> np.ndarray:
        """The same in one array. Training meets each text many times, and encodes it once."""
        keys = [hashlib.blake2b(repr((feature, words)).encode()).digest() for words in texts]
        new = {key: one for key, one in zip(keys, texts, strict=True) if key not in self._memory}
        fresh: dict[bytes, Any] = {}
        if new:
            fresh = dict(zip(new, self.read(feature, reduction, list(new.values())), strict=True))
        if self._remembered_bytes < _MAX_REMEMBERED_BYTES:
            self._memory |= fresh
            self._remembered_bytes += sum(rows.nbytes for rows in fresh.values())
        return np.concatenate([fresh[key] if key in fresh else self._memory[key] for key in keys])

    def _encoder(self, feature: StatesFeature) -> Callable[[Texts], np.ndarray]:
        if feature.source not in self._encoders:
            require("spacy_transformers", to="reconstruct an encoder's states")
            from spacy_crfae.transformer.states import StateEncoder

            say(f"Loading the encoder {feature.encoder}.")
            self._encoders[feature.source] = StateEncoder(feature.encoder, feature.layers)
        return self._encoders[feature.source]

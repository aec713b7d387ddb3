"""The weights inside a Thinc model, with what prediction and training derive from them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import srsly
from thinc.api import Optimizer, Shim, get_current_ops, get_torch_default_device

from spacy_crfae.libraries import require
from spacy_crfae.model.weights import Weights
from spacy_crfae.settings import NetworkSettings


class NetworkShim(Shim):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__(None)
        self.settings = settings
        self.device = "cpu"  # as torch names it
        self.rate_scale = 1.0
        self.head_rate_scale = 1.0
        self.label_rate_scales: dict[int, float] = {}  # for those labels' own parameters
        self._weights: Weights | None = None
        # `training/trainer.py` and `pipeline/score.py` fill these in when they are first needed.
        self.trainer: Any = None
        self.scorer: Any = None
        self._is_behind_trainer = False

    @property
    def has_weights(self) -> bool:
        return self._weights is not None

    @property
    def weights(self) -> Weights:
        if self._weights is None:
            raise ValueError(
                "crfae_ner has no weights yet. Load a trained pipeline, or call the component's "
                "`initialize(get_examples, nlp=nlp)`."
            )
        if self._is_behind_trainer:
            self._weights = replace(self._weights, arrays=self.trainer.network.to_arrays())
            self._is_behind_trainer = False
        return self._weights

    def set_weights(self, weights: Weights) -> None:
        """Start from these weights, on the device that spaCy is set to use."""
        if get_current_ops().name in ("cupy", "mps"):
            require("torch", to="run crfae_ner on a GPU")
            self.device = str(get_torch_default_device())
        else:
            self.device = "cpu"
        self._replace(weights)

    def drop_caches(self) -> None:
        """Call this when the trainer changes the weights, or when the word vectors change."""
        self.scorer, self._is_behind_trainer = None, self.trainer is not None

    def add_label(self) -> None:
        for chain in range(len(self.weights.sizes.chain_labels) if self.has_weights else 0):
            self._replace(self.weights.with_new_label(chain))

    def finish_update(self, optimizer: Optimizer) -> None:
        optimizer.nr_update[self.id, "steps"] += 1  # Thinc's schedules keep no count
        if self.trainer is not None:
            self.drop_caches()
            self.trainer.step(
                optimizer, self.rate_scale, self.head_rate_scale, self.label_rate_scales
            )

    @contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        own = self.weights.arrays if self.has_weights else {}
        averages = {name: params.get((self.id, name)) for name in own}
        if not own or any(getattr(averages[n], "shape", None) != a.shape for n, a in own.items()):
            yield
            return
        weights, trainer = self.weights, self.trainer
        arrays = {name: params[self.id, name].cpu().numpy() for name in own}
        self._replace(replace(weights, arrays=arrays))
        try:
            yield
        finally:
            self._replace(weights)
            self.trainer = trainer

    def to_device(self, device_type: str, device_id: int) -> None:
        if device_type != "cpu":
            require("torch", to="run crfae_ner on a GPU")
        self.device = "cpu" if device_type == "cpu" else f"cuda:{device_id}"
        if self.has_weights:
            self._replace(self.weights)

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps(self.weights.to_dict() if self.has_weights else None)

    def from_bytes(self, data: bytes) -> "NetworkShim":
        if (saved := srsly.msgpack_loads(data)) is not None:
            self.set_weights(Weights.from_dict(saved, self.settings))
        return self

    def _replace(self, weights: Weights) -> None:
        self._weights, self.trainer = weights, None
        self.drop_caches()

    def __getstate__(self) -> dict[str, Any]:
        weights = self.weights if self.has_weights else None
        return {**vars(self), "_weights": weights, "trainer": None, "scorer": None}

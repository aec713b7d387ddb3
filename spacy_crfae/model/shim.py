"""The torch network inside a Thinc model: late building, steps, averages and saving."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import srsly
import torch
from thinc.api import Optimizer, Shim, get_torch_default_device
from torch import Tensor

from spacy_crfae.inference.frozen import FrozenNetwork
from spacy_crfae.inference.packed import kernels
from spacy_crfae.model.step import Stepper
from spacy_crfae.nn.network import Network
from spacy_crfae.nn.settings import FeatureShape, NetworkSettings, Sizes

_MAX_AVERAGE_DECAY = 0.9999


class NetworkShim(Shim):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__(None)
        self.settings = settings
        self.sizes: Sizes | None = None
        self.rate_scale = 1.0
        self.label_rate_scales: dict[int, float] = {}  # for those labels' own parameters
        self._forget_training()

    def _forget_training(self) -> None:
        self.pending_segments = 0  # how many the accumulated gradient is summed over
        self._stepper: Stepper | None = None
        self._before_last_step: list[Tensor] = []
        self.thaw()

    def thaw(self) -> None:
        """Drop what was derived for prediction. Call it when weights or word vectors change."""
        self._frozen: FrozenNetwork | None = None

    def frozen(self) -> FrozenNetwork | None:
        """None on a GPU, and in an install without the kernels."""
        if self._frozen is None and self.network.device.type == "cpu" and kernels():
            self._frozen = FrozenNetwork(self.network)
        return self._frozen

    def transitions(self) -> np.ndarray:
        if frozen := self.frozen():
            return frozen.transitions
        return self.network.scorer.transitions().detach().cpu().numpy()

    @property
    def network(self) -> Network:
        if self._model is None:
            raise ValueError(
                "crfae_ner has no weights yet. Load a trained pipeline, or call the component's "
                "`initialize(get_examples, nlp=nlp)`."
            )
        return self._model

    def build(self, sizes: Sizes) -> None:
        self.sizes = sizes
        self._model = Network(settings=self.settings, sizes=sizes).to(get_torch_default_device())
        self._forget_training()

    def add_label(self) -> None:
        if self.sizes is not None:
            self.sizes = replace(self.sizes, n_labels=self.sizes.n_labels + 1)
            self.network.scorer = self.network.scorer.with_new_label()
            self.network.zero_grad()
            self._forget_training()

    def finish_update(self, optimizer: Optimizer) -> None:
        if not self.pending_segments:
            return
        self.thaw()
        parameters: list[Tensor] = list(self.network.parameters())
        if self._stepper is None or self._stepper.settings is not optimizer:
            self._stepper = Stepper(parameters, optimizer)
        self._before_last_step = [parameter.detach().clone() for parameter in parameters]
        try:
            with self.network.scorer.scaling_changes(self.label_rate_scales):
                self._stepper.step(
                    gradient_scale=1 / self.pending_segments, rate_scale=self.rate_scale
                )
        except FloatingPointError as error:
            raise self.abandon_step(str(error)) from None
        self.pending_segments = 0
        if optimizer.averages is not None:
            self._update_averages(optimizer)

    def abandon_step(self, cause: str) -> FloatingPointError:
        """Go back to the last weights that gave a finite loss, and return the error to raise."""
        if self._before_last_step:
            self._assign(self._before_last_step)
        if self._stepper is not None:
            self._forget_averages(self._stepper.settings)
        self.network.zero_grad()
        self._forget_training()
        return FloatingPointError(
            f"crfae_ner stopped training because {cause}. It keeps the last weights that gave a "
            "finite loss. A lower learning rate, or gradient clipping, usually helps."
        )

    def _update_averages(self, optimizer: Any) -> None:
        # Thinc's own rule, so that `use_averages` means the same for every component.
        for name, parameter in self.network.named_parameters():
            key = (self.id, name)
            optimizer.nr_update[key] += 1
            if key not in optimizer.averages or optimizer.averages[key].shape != parameter.shape:
                optimizer.averages[key] = parameter.detach().clone()
            decay = (1 + optimizer.nr_update[key]) / (10 + optimizer.nr_update[key])
            optimizer.averages[key].lerp_(parameter.detach(), 1 - min(decay, _MAX_AVERAGE_DECAY))

    def _forget_averages(self, optimizer: Optimizer) -> None:
        # They include the bad step, and spaCy saves its last checkpoint from them.
        for name, _ in self.network.named_parameters():
            optimizer.nr_update.pop((self.id, name), None)
            (optimizer.averages or {}).pop((self.id, name), None)

    @contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        named = dict(self._model.named_parameters()) if self._model is not None else {}
        averages = [params.get((self.id, name)) for name in named]
        pairs = zip(averages, named.values(), strict=True)
        if not named or any(new is None or new.shape != old.shape for new, old in pairs):
            yield
            return
        backup = [parameter.detach().clone() for parameter in named.values()]
        self._assign(averages)
        try:
            yield
        finally:
            self._assign(backup)

    @torch.no_grad()
    def _assign(self, values: list[Any]) -> None:
        self.thaw()
        for parameter, value in zip(self.network.parameters(), values, strict=True):
            parameter.copy_(value)

    def to_device(self, device_type: str, device_id: int) -> None:
        if self._model is not None:
            self._model.to("cpu" if device_type == "cpu" else f"cuda:{device_id}")
            self._forget_training()

    def to_bytes(self) -> bytes:
        if self.sizes is None:
            return srsly.msgpack_dumps(None)
        tensors = {name: value.cpu().numpy() for name, value in self.network.state_dict().items()}
        return srsly.msgpack_dumps({"sizes": asdict(self.sizes), "tensors": tensors})

    def from_bytes(self, data: bytes) -> "NetworkShim":
        if (saved := srsly.msgpack_loads(data)) is not None:
            features = tuple(FeatureShape(**shape) for shape in saved["sizes"]["features"])
            self.build(Sizes(**{**saved["sizes"], "features": features}))
            tensors = {name: torch.tensor(value) for name, value in saved["tensors"].items()}
            self.network.load_state_dict(tensors)
        return self

    def __getstate__(self) -> dict[str, Any]:
        # Bytes, because torch would send its tensors to other processes as shared memory.
        state = {"id": self.id, "settings": self.settings, "rate_scale": self.rate_scale}
        return {**state, "weights": self.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        NetworkShim.__init__(self, state["settings"])
        self.id, self.rate_scale = state["id"], state["rate_scale"]
        self.from_bytes(state["weights"])

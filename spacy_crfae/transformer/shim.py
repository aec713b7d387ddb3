"""The encoder inside a Thinc model. spacy-transformers loads and saves it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers.hf_shim import HFShim
from spacy_transformers.layers.transformer_model import huggingface_from_pretrained
from thinc.api import Optimizer
from tokenizers.pre_tokenizers import ByteLevel
from torch import nn
from transformers import AutoConfig, logging

from spacy_crfae.errors import InputError
from spacy_crfae.nn.linear import Linear
from spacy_crfae.nn.precision import cpu_bfloat16
from spacy_crfae.training.step import Stepper

# Words are given one by one, and text that looks like a special token is only text.
_TOKENIZER_CONFIG = {"add_prefix_space": True, "split_special_tokens": True}


class EncoderShim(HFShim):
    cpu_bfloat16 = staticmethod(cpu_bfloat16)

    def __init__(self, learn_rate_scale: float) -> None:
        super().__init__(HFObjects(None, None, None), grad_scaler_config={})
        self.learn_rate_scale = learn_rate_scale
        self._stepper: Stepper | None = None
        self._process_id = os.getpid()

    @property
    def parts(self) -> HFObjects:
        if self._process_id != os.getpid():
            # We are one of several workers, and a forked copy of torch's thread pool would hang.
            torch.set_num_threads(1)
            self._process_id = os.getpid()
        return self._hfmodel

    def load(self, name: str, layers: list[int] | None, *, shares: Sequence[float]) -> list[int]:
        """Load the encoder up to the last of `layers`, and return those.

        By default they are the ones at these `shares` of its depth.
        """
        try:
            config = AutoConfig.from_pretrained(name)
            depth = config.num_hidden_layers
            layers = layers or sorted({max(round(share * depth), 1) for share in shares})
            if max(layers) > depth:
                raise ValueError(f"it has {depth} layers, and `layers` asks for {max(layers)}")
            # Longformer's `attention_window` and ModernBERT's `layer_types` have an entry a layer.
            cut: dict[str, object] = {
                key: values[: max(layers)]
                for key, values in config.to_dict().items()
                if isinstance(values, list) and len(values) == depth
            }
            cut["num_hidden_layers"] = max(layers)
            with _without_load_report():
                self._hfmodel = huggingface_from_pretrained(name, dict(_TOKENIZER_CONFIG), cut)
            # ModernBERT's tokenizer ignores the setting, and would run all words together.
            splitter = self.parts.tokenizer.backend_tokenizer.pre_tokenizer
            if isinstance(splitter, ByteLevel):
                splitter.add_prefix_space = True
            # What could not be loaded again must fail now, and not after training.
            type(config).from_dict(self.parts.transformer.config.to_dict())
        except Exception as error:  # each kind of encoder raises its own
            raise InputError(f"The encoder '{name}' cannot be used: {error}") from None
        self._adopt()
        return layers

    def rename(self, name: str) -> None:
        """The library saves where the encoder was loaded from."""
        if self.parts.transformer is not None:
            self.parts.transformer.config.name_or_path = self.parts.tokenizer.name_or_path = name

    def from_bytes(self, bytes_data: bytes) -> "EncoderShim":
        super().from_bytes(bytes_data)
        if self.parts.transformer is not None:
            self._adopt()
        return self

    def _adopt(self) -> None:
        self._model, self._stepper = self.parts.transformer.float().eval(), None
        for module in self._model.modules():
            if type(module) is nn.Linear:
                module.__class__ = Linear

    def stepper(self, optimizer: Optimizer) -> Stepper:
        if self._stepper is None or self._stepper.settings is not optimizer:
            self._stepper = Stepper(list(self._model.parameters()), optimizer)
        return self._stepper

    def finish_update(self, optimizer: Optimizer) -> None:
        if any(weight.grad is not None for weight in self._model.parameters()):
            self.stepper(optimizer).step(gradient_scale=1.0, rate_scale=self.learn_rate_scale)


@contextmanager
def _without_load_report() -> Iterator[None]:
    """It would list each weight of the layers that we cut off as unexpected."""
    earlier = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(earlier)

"""The Thinc layer: Docs in, one standardised vector for each token out."""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from torch import Tensor

from spacy_crfae.features.tokens import Tokens
from spacy_crfae.transformer.encode import encode_words
from spacy_crfae.transformer.shim import EncoderShim

MAX_CACHED_BYTES = 2_000_000_000
_DEVIATION = 0.5  # as for word vectors


class Memory:
    """A frozen encoder's results, kept only from the first training step on, and never saved."""

    def __init__(self) -> None:
        self.is_training = False
        self.vectors: dict[bytes, Tensor] = {}
        self.size = 0

    def __reduce__(self) -> tuple[type, tuple]:
        return Memory, ()

    def keep(self, key: bytes, vectors: Tensor) -> None:
        if self.is_training and self.size + vectors.nbytes <= MAX_CACHED_BYTES:
            self.vectors[key] = vectors.to("cpu", copy=True)
            self.size += vectors.nbytes


def create_layer(*, learn_rate_scale: float, **settings: Any) -> Model:
    return Model(
        "crfae_transformer",
        forward,
        init=init,
        dims={"nO": None},
        attrs={**settings, "memory": Memory(), "mean": None, "scale": None},
        shims=[EncoderShim(learn_rate_scale)],
    )


def init(model: Model, X: list[Doc] | None = None, Y: None = None) -> None:
    attrs, shim = model.attrs, _get_shim(model)
    if shim.parts.transformer is None:  # and not saved with the pipeline, or lent by a base
        # Unless it is trained, the middle of an encoder knows most about entities.
        shares = [1] if attrs["fine_tune"] else [1 / 3, 1 / 2, 2 / 3]
        attrs["layers"] = shim.load(attrs["name"], attrs["layers"], shares=shares)
    attrs["memory"] = Memory()
    model.set_dim("nO", shim.parts.transformer.config.hidden_size, force=True)
    texts = [words[:1000] for words in _visible_words(Tokens(X or []))]
    with torch.no_grad():
        sample = _encode(model, [*texts, ["A", "short", "text", "."]]).cpu().numpy()
    # A few dimensions of an encoder dwarf the rest. The floor steadies a small sample.
    variances = np.nanvar(sample, axis=0)
    attrs["mean"] = np.nanmean(sample, axis=0)
    attrs["scale"] = _DEVIATION / np.sqrt(variances.clip(min=0.5 * np.median(variances)))


def forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    """Whitespace tokens are hidden from the encoder, and get zeros like words with no piece."""
    attrs, encoder = model.attrs, _get_shim(model).parts.transformer
    tokens = Tokens(docs)
    texts = _visible_words(tokens)
    learns = is_train and attrs["fine_tune"]
    encoder.train(learns)
    with torch.set_grad_enabled(learns):
        rows = torch.zeros(int(tokens.bounds[-1]), model.get_dim("nO"), device=encoder.device)
        if texts:
            attrs["memory"].is_training |= is_train
            vectors = (_encode if attrs["fine_tune"] else _recall_or_encode)(model, texts)
            mean, scale = (rows.new_tensor(attrs[key]) for key in ("mean", "scale"))
            standardised = (vectors.to(rows) - mean) * scale
            rows[tokens.visible] = standardised.nan_to_num(posinf=torch.inf, neginf=-torch.inf)

    def backprop(gradients: list[Any]) -> list[Doc]:
        if learns and texts:
            rows.backward(xp2torch(model.ops.xp.concatenate(gradients)).to(rows.device))
        return docs

    flat = model.ops.asarray(torch2xp(rows.detach()))
    return model.ops.xp.split(flat, tokens.bounds[1:-1].tolist()), backprop


def _visible_words(tokens: Tokens) -> list[list[str]]:
    """The words of each Doc that has any."""
    return list(filter(None, tokens.visible_words()))


def _recall_or_encode(model: Model, texts: list[list[str]]) -> Tensor:
    memory = model.attrs["memory"]
    keys = [hashlib.blake2b(repr(words).encode()).digest() for words in texts]
    new = {key: words for key, words in zip(keys, texts, strict=True) if key not in memory.vectors}
    fresh = {}
    if new:
        # Rounded whether kept or not, so that the memory never changes a result.
        vectors = _encode(model, list(new.values())).half()
        fresh = dict(zip(new, vectors.split([len(words) for words in new.values()]), strict=True))
        for key, rows in fresh.items():
            memory.keep(key, rows)
    device = _get_shim(model).parts.transformer.device
    halves = (fresh[key] if key in fresh else memory.vectors[key].to(device) for key in keys)
    # Under bfloat16's autocast, `cat` refuses float16.
    return torch.cat([rows.float() for rows in halves])


def _encode(model: Model, texts: list[list[str]]) -> Tensor:
    parts, attrs = _get_shim(model).parts, model.attrs
    return encode_words(
        parts.tokenizer, parts.transformer, texts, layers=attrs["layers"], window=attrs["window"]
    )


def _get_shim(model: Model) -> EncoderShim:
    shim = model.shims[0]
    assert isinstance(shim, EncoderShim)
    return shim

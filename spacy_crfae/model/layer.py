"""The Thinc layer: Docs and their features in, tag scores or a loss out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from torch import Tensor

from spacy_crfae.batch import first_indices
from spacy_crfae.features.extract import Encoded, Extractor
from spacy_crfae.features.kinds import GazetteerFeature
from spacy_crfae.features.text import N_CHARACTERS
from spacy_crfae.model.loss import Targets, loss_terms
from spacy_crfae.model.shim import NetworkShim
from spacy_crfae.nn.settings import FeatureShape, NetworkSettings, Sizes


@dataclass(frozen=True, kw_only=True)
class Inputs:
    docs: list[Doc]  # for the tok2vec layer, whitespace and all
    visible: list[np.ndarray]  # each Doc's tokens that `encoded` covers
    encoded: Encoded
    targets: Targets | None = None  # in training


def create_layer(settings: NetworkSettings, extractor: Extractor, tok2vec: Model | None) -> Model:
    """Predicts float32 scores [tokens, tags]. In training it returns the loss, and its callback
    takes no gradient: the CRF and the auxiliary heads are differentiated together in torch.
    """
    return Model(
        "crfae",
        forward,
        init=init,
        attrs={"dropout_rate": 0.0, "extractor": extractor},
        layers=[tok2vec] if tok2vec else [],
        refs={"tok2vec": tok2vec},
        shims=[NetworkShim(settings)],
    )


def forward(model: Model, inputs: Inputs, is_train: bool) -> tuple[Any, Callable]:
    if not is_train:
        return _predict(model, inputs), lambda _: None
    shim, targets = get_shim(model), inputs.targets
    if targets is None:
        raise ValueError("Training needs targets.")
    context, backprop_context = _context(model, inputs, is_train=True)
    windows = inputs.encoded.text.windows
    batch = get_extractor(model).batch(inputs.encoded, windows, inputs.docs[0].vocab)
    output = shim.network(
        batch,
        None if context is None else context[batch.sources],
        dropout=model.attrs["dropout_rate"],
        reconstruct=True,
    )
    terms = loss_terms(shim.network, output, targets)
    loss = torch.stack([term.float() for term in terms.values()]).sum()
    if not np.isfinite(value := loss.item()):
        raise shim.abandon_step(_explain(terms, batch.vectors, context))

    def backprop(_: None = None) -> None:
        loss.backward()
        shim.pending_segments += len(targets.lengths)
        backprop_context()

    return value, backprop


def init(model: Model, X: list[Doc] | None = None, Y: list[str] | None = None) -> None:
    """`Y` is the labels. The extractor must have been fitted."""
    extractor = get_extractor(model)
    context_width = 0
    for tok2vec in model.layers:
        tok2vec.initialize(X=X)
        context_width = tok2vec.get_dim("nO")
    shapes = tuple(
        FeatureShape(
            n_values=len(extractor.tables[name]),
            role=feature.role,
            weight=feature.weight,
            width=feature.width,
            match_weight=feature.match_weight if isinstance(feature, GazetteerFeature) else 1.0,
        )
        for name, feature in extractor.features(training=True).items()
    )
    sizes = Sizes(
        n_labels=len(Y or []),
        n_characters=N_CHARACTERS,
        n_words=len(extractor.words) if extractor.words else 0,
        vector_width=extractor.vectors.width if extractor.vectors else 0,
        context_width=context_width,
        features=shapes,
    )
    get_shim(model).build(sizes)


def get_shim(model: Model) -> NetworkShim:
    if not (model.shims and isinstance(shim := model.shims[0], NetworkShim)):
        raise ValueError(f"Expected one of the spacy-crfae architectures; got '{model.name}'.")
    return shim


def get_extractor(model: Model) -> Extractor:
    return model.attrs["extractor"]


@torch.inference_mode()
def _predict(model: Model, inputs: Inputs) -> np.ndarray:
    network, extractor = get_shim(model).network, get_extractor(model)
    context, _ = _context(model, inputs, is_train=False)
    # One array from the start: small results kept between large temporaries fragment the heap.
    scores = np.empty((len(inputs.encoded.features), len(network.scorer.bias)), dtype=np.float32)
    for windows in inputs.encoded.text.windows.chunks():
        batch = extractor.batch(inputs.encoded, windows, inputs.docs[0].vocab)
        output = network(batch, None if context is None else context[batch.sources])
        scores[batch.sources[batch.kept]] = output.scores.cpu().numpy()
    if not np.isfinite(scores).all():
        raise FloatingPointError(
            "crfae_ner's scores are not finite: its weights have diverged, or its input vectors "
            "hold NaN or infinity."
        )
    return scores


def _context(model: Model, inputs: Inputs, *, is_train: bool) -> tuple[Tensor | None, Callable]:
    """The tok2vec layer's rows for the visible tokens, and a callback to pass their gradient on."""
    if not model.layers:
        return None, lambda: None
    rows_by_doc, backprop_tok2vec = model.layers[0](inputs.docs, is_train)
    lengths = np.array([len(doc) for doc in inputs.docs])
    rows = xp2torch(model.ops.xp.concatenate([rows for rows in rows_by_doc if len(rows)]))
    rows = rows.to(get_shim(model).network.device).requires_grad_(is_train)
    places = zip(first_indices(lengths), inputs.visible, strict=True)

    def backprop() -> None:
        gradient = model.ops.asarray(torch2xp(cast(Tensor, rows.grad)))
        backprop_tok2vec(model.ops.xp.split(gradient, np.cumsum(lengths)[:-1].tolist()))

    return rows[np.concatenate([first + visible for first, visible in places])], backprop


def _explain(terms: dict[str, Tensor], vectors: np.ndarray, context: Tensor | None) -> str:
    if not np.isfinite(vectors).all():
        return "the word vectors hold NaN or infinity, so the loss is not finite"
    if context is not None and not context.isfinite().all():
        return "its tok2vec layer gave NaN or infinity, so the loss is not finite"
    names = [name for name, term in terms.items() if not term.float().isfinite()] or ["total"]
    return f"the weights diverged, so the {' and '.join(names)} loss is not finite"

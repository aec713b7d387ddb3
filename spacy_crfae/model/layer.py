"""The Thinc layer: Docs and their features in, tag scores or a loss out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from torch import Tensor

from spacy_crfae.features.extract import Encoded, Extractor
from spacy_crfae.features.kinds import GazetteerFeature
from spacy_crfae.features.text import N_CHARACTERS
from spacy_crfae.features.tokens import Tokens
from spacy_crfae.model.loss import Targets, loss_terms
from spacy_crfae.model.predict import predict_scores, predict_similarities
from spacy_crfae.model.shim import NetworkShim
from spacy_crfae.nn.settings import FeatureShape, NetworkSettings, Sizes


@dataclass(frozen=True, kw_only=True)
class Inputs:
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
    shim, extractor, targets = get_shim(model), get_extractor(model), inputs.targets
    context, backprop_context = _context(model, inputs.encoded.text.tokens, is_train=is_train)
    if not is_train:
        return predict_scores(shim, extractor, inputs.encoded, context), lambda _: None
    if targets is None:
        raise ValueError("Training needs targets.")
    batch = extractor.batch(inputs.encoded, inputs.encoded.text.windows)
    output = shim.network(batch, context, dropout=model.attrs["dropout_rate"], reconstruct=True)
    terms = loss_terms(shim.network, output, targets)
    loss = torch.stack([term.float() for term in terms.values()]).sum()
    if not np.isfinite(value := loss.item()):
        raise shim.abandon_step(_explain(terms, batch.distinct.vectors, context))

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


def similarities(model: Model, inputs: Inputs) -> np.ndarray:
    context, _ = _context(model, inputs.encoded.text.tokens, is_train=False)
    network = get_shim(model).network
    return predict_similarities(network, get_extractor(model), inputs.encoded, context)


def get_shim(model: Model) -> NetworkShim:
    if not (model.shims and isinstance(shim := model.shims[0], NetworkShim)):
        raise ValueError(f"Expected one of the spacy-crfae architectures; got '{model.name}'.")
    return shim


def get_extractor(model: Model) -> Extractor:
    return model.attrs["extractor"]


def _context(model: Model, tokens: Tokens, *, is_train: bool) -> tuple[Tensor | None, Callable]:
    """The tok2vec layer's rows for the visible tokens, and a callback to pass their gradient on."""
    if not model.layers:
        return None, lambda: None
    rows_by_doc, backprop_tok2vec = model.layers[0](tokens.docs, is_train)
    rows = xp2torch(model.ops.xp.concatenate([rows for rows in rows_by_doc if len(rows)]))
    rows = rows.to(get_shim(model).network.device).requires_grad_(is_train)

    def backprop() -> None:
        gradient = model.ops.asarray(torch2xp(cast(Tensor, rows.grad)))
        backprop_tok2vec(model.ops.xp.split(gradient, tokens.bounds[1:-1].tolist()))

    return rows[tokens.visible], backprop


def _explain(terms: dict[str, Tensor], vectors: np.ndarray, context: Tensor | None) -> str:
    if not np.isfinite(vectors).all():
        return "the word vectors hold NaN or infinity, so the loss is not finite"
    if context is not None and not context.isfinite().all():
        return "its tok2vec layer gave NaN or infinity, so the loss is not finite"
    names = [name for name, term in terms.items() if not term.float().isfinite()] or ["total"]
    return f"the weights diverged, so the {' and '.join(names)} loss is not finite"

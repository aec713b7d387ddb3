"""The Thinc layer, which holds the weights, the fitted tables and any tok2vec layer."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import numpy as np
from spacy.attrs import SENT_START
from spacy.tokens import Doc
from thinc.api import Model, to_numpy

from spacy_crfae.features.extract import Extractor
from spacy_crfae.features.lexicon import Lexicon
from spacy_crfae.features.passage import Passage, without_whitespace
from spacy_crfae.features.segments import segment_starts
from spacy_crfae.features.tokens import Tokens
from spacy_crfae.inference.network import CpuScorer
from spacy_crfae.model.shim import NetworkShim
from spacy_crfae.settings import NetworkSettings


def create_layer(
    settings: NetworkSettings, extractor: Extractor, lexicon: Lexicon, tok2vec: Model | None
) -> Model:
    return Model(
        "crfae",
        forward,
        attrs={"dropout_rate": 0.0, "extractor": extractor, "lexicon": lexicon},
        layers=[tok2vec] if tok2vec else [],
        refs={"tok2vec": tok2vec},
        shims=[NetworkShim(settings)],
    )


def forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[np.ndarray], Callable]:
    """Each Doc's tag scores, for `spacy debug model`. The component runs its stages instead."""
    if is_train:
        raise ValueError("crfae_ner's layer is trained by the component's `update`.")
    tokens, weights = Tokens(docs), get_shim(model).weights
    passages = [
        Passage(doc, visible, without_whitespace(doc, visible, doc.vocab))
        for doc, visible in zip(docs, tokens.visible_by_doc(), strict=True)
    ]
    starts = segment_starts(tokens, tokens[SENT_START] == 1)
    batch = get_extractor(model).batch(tokens, passages, starts, training=False)
    context, _ = contextual_vectors(model, tokens, is_train=False)
    scores = CpuScorer(weights.arrays, settings=weights.settings, sizes=weights.sizes)(
        batch,
        partial(get_lexicon(model).look_up, vocab=docs[0].vocab),
        None if context is None else to_numpy(context),
    )
    return np.split(scores.chains[0], tokens.visible_bounds[1:-1]), lambda _: None


def contextual_vectors(
    model: Model, tokens: Tokens, *, is_train: bool, mixed: bool = False
) -> tuple[Any, Callable]:
    """Any tok2vec layer's rows for the visible tokens, and a callback for their gradient."""
    if not model.layers:
        return None, lambda _: None
    docs, places = tokens.docs, tokens.visible
    if has_listener(model):
        docs, places = [source.given for source in tokens.sources], tokens.origins()[places]
    with _encoder_precision(model.layers[0], mixed=mixed):
        rows_by_doc, backprop_tok2vec = model.layers[0](docs, is_train)
    xp = model.ops.xp
    rows = xp.concatenate([rows for rows in rows_by_doc if len(rows)])

    def backprop(d_visible: Any) -> None:
        gradient = xp.zeros_like(rows)
        xp.add.at(gradient, xp.asarray(places), model.ops.asarray(d_visible))
        backprop_tok2vec(xp.split(gradient, np.cumsum(list(map(len, docs)))[:-1].tolist()))

    return rows[places], backprop


def encoders(model: Model) -> list[Model]:
    """The layers that hold a Hugging Face encoder."""
    return [layer for layer in model.walk() if layer.name == "crfae_transformer"]


def has_frozen_encoder(model: Model) -> bool:
    return any(layer.attrs.get("fine_tune") is False for layer in model.layers)


def has_listener(model: Model) -> bool:
    """A listener must be given the very Docs that the component before it has just encoded."""
    return any(hasattr(layer, "upstream_name") for layer in model.walk())


def get_shim(model: Model) -> NetworkShim:
    if not (model.shims and isinstance(shim := model.shims[0], NetworkShim)):
        raise ValueError(f"Expected one of the spacy-crfae architectures; got '{model.name}'.")
    return shim


def _encoder_precision(tok2vec: Model, *, mixed: bool) -> AbstractContextManager:
    # Only our transformer's shim offers it. Any other tok2vec layer must work without torch.
    if mixed and tok2vec.shims and hasattr(shim := tok2vec.shims[0], "cpu_bfloat16"):
        return shim.cpu_bfloat16()
    return nullcontext()


def get_extractor(model: Model) -> Extractor:
    return model.attrs["extractor"]


def get_lexicon(model: Model) -> Lexicon:
    return model.attrs["lexicon"]

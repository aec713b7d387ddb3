"""The second stage: a batch and the weights in, tag scores out, on a CPU or through torch."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from thinc.api import Model

from spacy_crfae.inference.network import CpuScorer
from spacy_crfae.inference.similarity import inside_weights
from spacy_crfae.model.layer import contextual_vectors, get_lexicon, get_shim
from spacy_crfae.model.shim import NetworkShim
from spacy_crfae.pipeline.prepare import Prepared


@dataclass(frozen=True, kw_only=True)
class Scores:
    prepared: Prepared
    chains: list[np.ndarray]  # float32 [visible tokens, tags] for each chain
    transitions: list[np.ndarray]  # [tags + 1, tags + 1] for each chain
    similarities: np.ndarray | None  # [visible tokens], SAC's weight on "inside an entity"


def score(prepared: Prepared, model: Model, *, mixed: bool = False) -> Scores:
    """`mixed` lets a GPU use bfloat16."""
    shim, lexicon, tokens = get_shim(model), get_lexicon(model), prepared.tokens
    transitions, vocab = shim.weights.transitions[: len(prepared.masks)], tokens.docs[0].vocab
    lexicon.check_vectors(vocab)  # even if every word is cached
    scorer = shim.scorer = shim.scorer or _create_scorer(shim)
    # Whole arrays from the start: small results kept between large temporaries fragment the heap.
    chains = [np.empty((len(tokens.visible), len(moves) - 1), np.float32) for moves in transitions]
    similarities = np.empty(len(tokens.visible), np.float32) if shim.settings.similarity else None
    with _precision(shim.device, mixed=mixed):
        context, _ = contextual_vectors(model, tokens, is_train=False)
        for chunk in prepared.batch.chunks():
            found = scorer(chunk, partial(lexicon.look_up, vocab=vocab), context)
            places = chunk.sources[chunk.is_scored]
            for whole, part in zip(chains, found.chains, strict=False):
                whole[places] = part
            if similarities is not None:
                similarities[places] = inside_weights(found.entity_logits)
    if not all(np.isfinite(scores).all() for scores in chains):
        raise FloatingPointError(
            "crfae_ner's scores are not finite: its weights have diverged, or its input vectors "
            "hold NaN or infinity."
        )
    return Scores(
        prepared=prepared, chains=chains, transitions=transitions, similarities=similarities
    )


def _create_scorer(shim: NetworkShim) -> Any:
    arrays, sizes = shim.weights.arrays, shim.weights.sizes
    if shim.device == "cpu":
        return CpuScorer(arrays, settings=shim.settings, sizes=sizes)
    from spacy_crfae.nn.network import Network

    return Network.from_arrays(arrays, settings=shim.settings, sizes=sizes).to(shim.device).predict


def _precision(device: str, *, mixed: bool) -> AbstractContextManager:
    if device == "cpu":
        return nullcontext()
    from spacy_crfae.nn.precision import gpu_precision

    return gpu_precision(device, mixed=mixed)

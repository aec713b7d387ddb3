"""The second stage: a batch and the weights in, tag scores out, on a CPU or through torch."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from thinc.api import Model

from spacy_crfae.crf.transitions import Transitions
from spacy_crfae.inference.network import CpuScorer
from spacy_crfae.inference.similarity import inside_weights
from spacy_crfae.model.layer import contextual_vectors, get_lexicon, get_shim
from spacy_crfae.model.shim import NetworkShim
from spacy_crfae.pipeline.prepare import Prepared

# A GPU takes a whole batch in one call, unless it has more chunks than this, of 2,048 tokens each.
_CHUNKS_FOR_A_GPU = 64


@dataclass(frozen=True, kw_only=True)
class Scores:
    prepared: Prepared
    chains: list[np.ndarray]  # float32 [visible tokens, tags] for each chain
    transitions: list[Transitions]
    repeats_innermost: bool
    similarities: np.ndarray | None  # [visible tokens], SAC's weight on "inside an entity"


def score(prepared: Prepared, model: Model, *, mixed: bool = False, int8: bool = False) -> Scores:
    """`mixed` lets a GPU or an encoder use bfloat16, and `int8` lets a CPU use 8-bit integers."""
    shim, lexicon, tokens = get_shim(model), get_lexicon(model), prepared.tokens
    transitions, vocab = shim.weights.transitions[: len(prepared.masks)], tokens.docs[0].vocab
    lexicon.check_vectors(vocab)  # even if every word is cached
    if (scorer := shim.scorer) is None or getattr(scorer, "int8", int8) != int8:
        scorer = shim.scorer = _create_scorer(shim, int8=int8)
    # Whole arrays from the start: small results kept between large temporaries fragment the heap.
    chains = [
        np.empty((len(tokens.visible), len(moves.matrix) - 1), np.float32) for moves in transitions
    ]
    similarities = np.empty(len(tokens.visible), np.float32) if shim.settings.similarity else None
    with _precision(shim.device, mixed=mixed):
        context, _ = contextual_vectors(model, tokens, is_train=False, mixed=mixed)
        for chunk in prepared.batch.chunks(1 if shim.device == "cpu" else _CHUNKS_FOR_A_GPU):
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
        prepared=prepared,
        chains=chains,
        transitions=transitions,
        repeats_innermost=shim.weights.sizes.repeats_innermost,
        similarities=similarities,
    )


def _create_scorer(shim: NetworkShim, *, int8: bool) -> Any:
    arrays, sizes = shim.weights.arrays, shim.weights.sizes
    if shim.device == "cpu":
        return CpuScorer(arrays, settings=shim.settings, sizes=sizes, int8=int8)
    from spacy_crfae.nn.network import Network

    return Network.from_arrays(arrays, settings=shim.settings, sizes=sizes).to(shim.device).predict


def _precision(device: str, *, mixed: bool) -> AbstractContextManager:
    if device == "cpu":
        return nullcontext()
    from spacy_crfae.nn.precision import gpu_precision

    return gpu_precision(device, mixed=mixed)

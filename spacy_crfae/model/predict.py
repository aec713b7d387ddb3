"""Tag scores for a text of any length, a bounded chunk at a time."""

from typing import cast

import numpy as np
import torch
from torch import Tensor

from spacy_crfae.features.extract import Encoded, Extractor
from spacy_crfae.features.segments import Windows
from spacy_crfae.inference.frozen import FrozenNetwork
from spacy_crfae.model.shim import NetworkShim
from spacy_crfae.nn.network import Network, NetworkOutput


def predict_scores(
    shim: NetworkShim, extractor: Extractor, encoded: Encoded, context: Tensor | None
) -> np.ndarray:
    """float32 [tokens, tags]. `context` is [tokens, context width]."""
    # One array from the start: small results kept between large temporaries fragment the heap.
    scores = np.empty((len(encoded.features), len(shim.network.scorer.bias)), dtype=np.float32)
    frozen = shim.frozen()
    for windows in encoded.text.windows.chunks():
        if frozen:
            tokens, values = _frozen_scores(frozen, extractor, encoded, windows, context)
        else:
            tokens, output = _run(shim.network, extractor, encoded, windows, context)
            values = output.scores.cpu().numpy()
        scores[tokens] = values
    if not np.isfinite(scores).all():
        raise FloatingPointError(
            "crfae_ner's scores are not finite: its weights have diverged, or its input vectors "
            "hold NaN or infinity."
        )
    return scores


def predict_similarities(
    network: Network, extractor: Extractor, encoded: Encoded, context: Tensor | None
) -> np.ndarray:
    """float32 [tokens], SAC's weight on "inside an entity"."""
    weights = np.empty(len(encoded.features), dtype=np.float32)
    for windows in encoded.text.windows.chunks():
        tokens, output = _run(network, extractor, encoded, windows, context)
        weights[tokens] = cast(Tensor, output.entity_logits).softmax(dim=1)[:, 1].cpu().numpy()
    return weights


def _frozen_scores(
    frozen: FrozenNetwork,
    extractor: Extractor,
    encoded: Encoded,
    windows: Windows,
    context: Tensor | None,
) -> tuple[np.ndarray, np.ndarray]:
    text = encoded.text
    extractor.check_vectors(text)  # even if every word is cached
    sources, kept, echoes = text.lay_out(windows)
    examples, words = text.distinct_words(sources)
    scores = frozen(
        lengths=windows.ends - windows.starts,
        keys=text.spellings[examples],
        describe=lambda new: extractor.describe_words(text, examples[new]),
        words=words,
        features=encoded.features[sources],
        echoes=echoes,
        context=None if context is None else context[sources],
    )
    return sources[kept], scores[kept]


@torch.inference_mode()
def _run(
    network: Network,
    extractor: Extractor,
    encoded: Encoded,
    windows: Windows,
    context: Tensor | None,
) -> tuple[np.ndarray, NetworkOutput]:
    batch = extractor.batch(encoded, windows)
    output = network(batch, context)
    return batch.sources[batch.kept], output

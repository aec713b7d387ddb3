"""Targets for unlabelled text, from the model's own averaged weights (Tarvainen and Valpola 2017).

The averaged network reads the text without dropout, and the trained one must agree with it under
dropout. Sharpening the targets makes it match the paths of which it is confident. That did better
on dev than keeping only the confident tags.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from spacy_crfae.batch import Batch, WordInputs, Words, first_indices
from spacy_crfae.crf.scaled import ScaledChain
from spacy_crfae.crf.transitions import Transitions
from spacy_crfae.nn.network import Network
from spacy_crfae.training.loss import Targets

_TEMPERATURE = 0.5


@torch.no_grad()
def with_own_targets(
    targets: list[Targets],
    doc_bounds: np.ndarray,
    network: Network,
    averages: dict[str, Tensor],
    batch: Batch,
    look_up: Callable[[Words], WordInputs],
    context: Tensor | None,
) -> list[Targets]:
    """Give soft targets to the Docs of which nothing is known. `averages` may be empty."""
    is_known = np.logical_or.reduce([one.is_known for one in targets])  # [tokens]
    known_by_doc = np.diff(np.append(0, is_known.cumsum())[doc_bounds])
    tokens = (known_by_doc == 0).repeat(np.diff(doc_bounds))
    if not tokens.any():
        return targets
    lengths = targets[0].lengths[tokens[first_indices(targets[0].lengths)]]
    part = batch.covering(tokens)
    output = torch.func.functional_call(network, averages, (part, look_up(part.words), context))
    filled = []
    for one, scores, transitions in zip(
        targets, output.chains, network.transitions(), strict=False
    ):
        chain = ScaledChain(
            scores=scores.cpu().numpy(),
            transitions=Transitions(transitions.cpu().numpy()),
            allowed=one.allowed[tokens],
            lengths=lengths,
            temperature=_TEMPERATURE,
        )
        soft = np.zeros(one.allowed.shape) if one.soft is None else one.soft.copy()
        soft[tokens] = chain.marginals
        filled.append(replace(one, soft=soft))
    return filled

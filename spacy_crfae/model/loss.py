"""The training loss, summed over segments."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from spacy_crfae import tags
from spacy_crfae.batch import first_indices, offsets_within
from spacy_crfae.crf.chain import log_partition
from spacy_crfae.nn.network import Network, NetworkOutput
from spacy_crfae.nn.transfer import to_host
from spacy_crfae.tags import Spans


@dataclass(frozen=True, kw_only=True)
class Targets:
    allowed: np.ndarray  # Boolean [tokens, tags]: the tags that agree with the annotation
    lengths: np.ndarray  # [segments]
    incorrect: Spans  # known not to be entities, each within one segment


def loss_terms(network: Network, output: NetworkOutput, targets: Targets) -> dict[str, Tensor]:
    """The CRF term is -log P(the tags agree with the annotation), whatever part of it is known."""
    # On a GPU the CRF would launch kernels for every token of the longest segment. The scores
    # are small, so they come to the host instead, where it is one call.
    tensors = {name: value for name, value in vars(output).items() if value is not None}
    tensors = to_host({**tensors, "transitions": network.scorer.transitions()})
    scores, transitions = tensors["scores"], tensors["transitions"]
    total = log_partition(scores, transitions, np.ones_like(targets.allowed), targets.lengths)
    agreeing = log_partition(scores, transitions, targets.allowed, targets.lengths)
    terms = {"CRF": (total - agreeing).sum()}
    if len(targets.incorrect.starts):
        terms["incorrect span"] = _incorrect_span_loss(scores, transitions, targets, agreeing)
    if output.reconstruction_loss is not None:
        terms["reconstruction"] = tensors["reconstruction_loss"]
    if output.entity_logits is not None and network.settings.similarity:
        by_segment = _mean_entity_loss(tensors["entity_logits"], targets.allowed)
        terms["SAC"] = network.settings.similarity.weight * len(targets.lengths) * by_segment
    return terms


def _incorrect_span_loss(
    scores: Tensor, transitions: Tensor, targets: Targets, agreeing: Tensor
) -> Tensor:
    """Sum of -log(1 - P(span | annotation)), from a copy of its segment with the span forced."""
    spans, firsts = targets.incorrect, first_indices(targets.lengths)
    segments = np.searchsorted(firsts, spans.starts, side="right") - 1
    lengths = targets.lengths[segments]
    tokens = np.repeat(firsts[segments], lengths) + offsets_within(lengths)
    allowed = targets.allowed[tokens]
    owner, inside, positions = tags.spans_to_tokens(spans)
    rows = inside + (first_indices(lengths) - firsts[segments])[owner]
    forced = tags.tag_id(spans.labels[owner], positions)
    allowed[rows] &= np.arange(allowed.shape[1]) == forced[:, None]
    # Plain indexing would add up a repeated row's gradients in whatever order the threads ran.
    copies = scores.index_select(0, torch.as_tensor(tokens))
    log_probability = log_partition(copies, transitions, allowed, lengths) - agreeing[segments]
    # The bound keeps the loss finite, and its gradient alive, when the model is certain.
    bounded = (
        log_probability + (log_probability.clamp(max=-1e-6) - log_probability).detach().nan_to_num()
    )
    return -torch.log(-torch.expm1(bounded)).sum()


def _mean_entity_loss(logits: Tensor, allowed: np.ndarray) -> Tensor:
    """Over the tokens known to be inside, or known to be outside, an entity."""
    may_be_outside, may_be_inside = allowed[:, tags.OUTSIDE], allowed[:, 1:].sum(axis=1) > 0
    known = np.flatnonzero(may_be_outside != may_be_inside)
    truth = torch.as_tensor(may_be_inside[known].astype(np.int64))
    loss = torch.nn.functional.cross_entropy(logits[known], truth, reduction="sum")
    return loss / max(len(known), 1)

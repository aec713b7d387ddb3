"""The training loss, summed over segments. Each stream of batches has its own terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from spacy_crfae import tags
from spacy_crfae.batch import first_indices, offsets_within
from spacy_crfae.crf.chain import Chain
from spacy_crfae.crf.scaled import ScaledChain
from spacy_crfae.crf.soft import transition_counts
from spacy_crfae.crf.transitions import Transitions
from spacy_crfae.nn.device_batch import to_host
from spacy_crfae.nn.network import Network, NetworkOutput
from spacy_crfae.tags import Spans

# A stream is named by the terms that its batches train with. Model-labelled text is annotated.
Stream = frozenset[str]
ANNOTATED: Stream = frozenset({"CRF", "reconstruction", "SAC"})
UNLABELLED: Stream = frozenset({"reconstruction"})

# Gradients below this would become subnormal floats, which slow every later product.
_NEGLIGIBLE = 1e-20
# Up to here the CRF is a small part of a step, and keeps double precision.
_MOST_TAGS_IN_DOUBLE = 100


@dataclass(frozen=True, kw_only=True)
class Targets:
    """What the annotation says about one chain's tags."""

    allowed: np.ndarray  # Boolean [tokens, tags]: the tags that agree with the annotation
    lengths: np.ndarray  # [segments]
    incorrect: Spans  # known not to be entities, each within one segment
    # [tokens, tags]: a teacher's marginals, which stand in for `allowed`, or a segment of zeros
    soft: np.ndarray | None = None

    @property
    def is_known(self) -> np.ndarray:
        """Boolean [tokens]: whether anything is said of each."""
        is_known: Any = ~self.allowed.all(axis=1)
        is_known[self.incorrect.starts] = True
        return is_known if self.soft is None else is_known | self.soft.any(axis=1)


def stream_of(targets: list[Targets]) -> Stream:
    return ANNOTATED if any(one.is_known.any() for one in targets) else UNLABELLED


def loss_terms(
    network: Network, output: NetworkOutput, targets: list[Targets], stream: Stream = ANNOTATED
) -> dict[str, Tensor]:
    """The CRF term is -log P(the tags agree with the annotation), whatever part of it is known."""
    # On a GPU the CRF would launch kernels for every token of the longest segment. The scores
    # are small, so they come to the host instead, where it is one call.
    tensors: dict[Any, Tensor | None] = {
        "reconstruction": output.reconstruction_loss,
        "SAC": output.entity_logits,
        **{("scores", i): scores for i, scores in enumerate(output.chains)},
        **{("transitions", i): moves for i, moves in enumerate(network.transitions())},
    }
    host = to_host({key: value for key, value in tensors.items() if value is not None})
    # With no other term the gradient is zero, which a listener must still be given.
    terms = {"CRF": 0 * host["scores", 0][0, 0]}
    for i, chain_targets in enumerate(targets if "CRF" in stream else []):
        found = _crf_terms(host["scores", i], host["transitions", i], chain_targets)
        terms |= {name: terms.get(name, 0) + term for name, term in found.items()}
    if "reconstruction" in stream and "reconstruction" in host:
        terms["reconstruction"] = host["reconstruction"]
    if "SAC" in stream and (similarity := network.settings.similarity):
        by_segment = _mean_entity_loss(host["SAC"], targets[0].allowed)
        terms["SAC"] = similarity.weight * len(targets[0].lengths) * by_segment
    return terms


def log_partition(
    scores: Tensor, transitions: Tensor, allowed: np.ndarray, lengths: np.ndarray
) -> Tensor:
    """[segments], differentiable, on the CPU; -inf where no path is allowed."""
    return _LogPartition.apply(scores, transitions, allowed, lengths)


class _LogPartition(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, scores: Tensor, transitions: Tensor, allowed: np.ndarray, lengths: np.ndarray
    ) -> Tensor:
        given: Any = {"scores": scores.detach().numpy(), "allowed": allowed, "lengths": lengths}
        moves = transitions.detach().numpy()
        if len(moves) <= _MOST_TAGS_IN_DOUBLE:
            ctx.chain = Chain(**given, transitions=moves)
        else:
            ctx.chain = ScaledChain(**given, transitions=Transitions(moves), needs_counts=True)
        return torch.tensor(ctx.chain.log_partition)

    @staticmethod
    def backward(ctx: Any, weights: Tensor) -> tuple[Tensor, Tensor, None, None]:
        by_score, by_transition = ctx.chain.expected_counts(weights.contiguous().numpy())
        by_score[np.abs(by_score) < _NEGLIGIBLE] = 0.0
        return torch.tensor(by_score).float(), torch.tensor(by_transition).float(), None, None


def _crf_terms(scores: Tensor, transitions: Tensor, targets: Targets) -> dict[str, Tensor]:
    total = log_partition(scores, transitions, np.ones_like(targets.allowed), targets.lengths)
    agreeing = log_partition(scores, transitions, targets.allowed, targets.lengths)
    terms = {"CRF": (total - agreeing).sum()}
    if targets.soft is not None:
        # The cross-entropy with a teacher's paths is the log-partition less their expected score.
        is_soft = torch.as_tensor(targets.soft[first_indices(targets.lengths)].any(axis=1))
        expected = _expected_score(scores, transitions, targets.soft, targets.lengths)
        terms["CRF"] = (total - agreeing.masked_fill(is_soft, 0.0)).sum() - expected
    if len(targets.incorrect.starts):
        terms["incorrect span"] = _incorrect_span_loss(scores, transitions, targets, agreeing)
    return terms


def _expected_score(
    scores: Tensor, transitions: Tensor, marginals: np.ndarray, lengths: np.ndarray
) -> Tensor:
    marginals = np.where(marginals < _NEGLIGIBLE, 0.0, marginals)
    counts = torch.as_tensor(transition_counts(marginals, lengths))
    legal = transitions.isfinite()
    return (scores * torch.as_tensor(marginals)).sum() + (transitions[legal] * counts[legal]).sum()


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

"""One chain of the head: a CRF's tag scores and transitions."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from spacy_crfae import tags
from spacy_crfae.nn.precision import single_precision


class TagScorer(nn.Module):
    """z_t = W h_t + b, and one transition matrix for all tokens."""

    legal: Tensor

    def __init__(self, *, width: int, n_labels: int, edge_transitions: bool) -> None:
        super().__init__()
        n_tags = tags.count_tags(n_labels)
        self.edge_transitions = edge_transitions
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(n_tags, width)))
        self.bias = nn.Parameter(torch.zeros(n_tags))
        self.moves = nn.Parameter(torch.zeros(n_tags + 1, n_tags + 1))
        legal = torch.as_tensor(tags.legal_transitions(n_labels))
        self.register_buffer("legal", legal, persistent=False)

    def forward(self, states: Tensor) -> Tensor:
        """[tokens, width] -> [tokens, tags]"""
        with single_precision(states):
            return nn.functional.linear(states.float(), self.weight, self.bias)

    def transitions(self) -> Tensor:
        """[tags + 1, tags + 1], -inf where illegal"""
        moves: Tensor = self.moves
        if not self.edge_transitions:
            moves = nn.functional.pad(moves[:-1, :-1], (0, 1, 0, 1))
        return moves.masked_fill(~self.legal, -torch.inf)

    @contextmanager
    def scaling_changes(self, scale: float, label_scales: dict[int, float]) -> Iterator[None]:
        """Multiply what the block changes in the scores and transitions: all, and some labels'."""
        if scale == 1 and not label_scales:
            yield
            return
        scales = self.bias.new_full([len(self.moves)], scale)  # [tags + 1]
        for label, own in label_scales.items():
            first = int(tags.tag_id(label, 0))
            scales[first : first + tags.TAGS_PER_LABEL] = own
        parameters = self.weight, self.bias, self.moves
        before = [parameter.detach().clone() for parameter in parameters]
        yield
        factors = scales[:-1, None], scales[:-1], torch.maximum(scales[:, None], scales)
        with torch.no_grad():
            for parameter, old, factor in zip(parameters, before, factors, strict=True):
                parameter.copy_(old.lerp(parameter, factor))

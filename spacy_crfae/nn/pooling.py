"""Evidence from a word's other occurrences in its document."""

import torch
from torch import Tensor, nn

from spacy_crfae.matmul.linear import Linear

DOUBT = 0.1  # c


class DocumentPooling(nn.Module):
    """p_t = ReLU(W [h_t; sum_s a_s h_s / (sum_s a_s + c)]), over the other occurrences s of t.

    The weights a_s are learned, and c lets weak evidence count for little.
    """

    def __init__(self, *, state_width: int, width: int) -> None:
        super().__init__()
        self.weigh = nn.Linear(state_width, 1)
        self.hidden = Linear(2 * state_width, width)

    def forward(self, states: Tensor, echoes: Tensor) -> Tensor:
        """[tokens, state width] and group numbers [tokens], below `tokens` -> [tokens, width]"""
        weights = self.weigh(states).float().sigmoid()
        own = torch.cat([weights * states, weights], dim=1)
        others = torch.zeros_like(own).index_add(0, echoes, own).index_select(0, echoes) - own
        total, total_weight = others.split([states.shape[1], 1], dim=1)
        return self.hidden(torch.cat([states, total / (total_weight + DOUBT)], dim=1)).relu()

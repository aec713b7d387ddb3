"""The auto-encoder's heads, used only in training."""

import torch
from torch import Tensor, nn

from spacy_crfae.nn.device_batch import Sequences
from spacy_crfae.nn.linear import Linear
from spacy_crfae.settings import FeatureShape, ReconstructionLoss, feature_key


class Reconstruction(nn.Module):
    """L = sum_k lambda_k L_k, recovering each feature from the BiLSTM (Wu et al. 2018).

    "softmax" is the authors' code: L_k is a sequence's mean of -log softmax(W_k h_t)[f_t].
    "sigmoid" is their paper: L_k = sum_t XEnt(one_hot(f_t), sigmoid(W_k h_t)).

    For a target in `from_context`, h_t is the forward state before the token and the backward
    state after it. Neither has read the token, so its feature cannot be copied.
    """

    def __init__(
        self,
        *,
        width: int,
        targets: dict[str, FeatureShape],
        loss: ReconstructionLoss,
        from_context: frozenset[str] = frozenset(),
    ) -> None:
        super().__init__()
        self.loss = loss
        self.targets = targets
        self.from_context = from_context
        self.heads = nn.ModuleDict(
            {feature_key(name): Linear(width, shape.n_values) for name, shape in targets.items()}
        )

    def forward(self, states: Tensor, features: dict[str, Tensor], sequences: Sequences) -> Tensor:
        """[tokens, width], and [tokens] for each feature -> the loss, summed over sequences"""
        total = states.new_zeros((), dtype=torch.float32)
        around = _states_around(states, sequences) if self.from_context else states
        for name, shape in self.targets.items():
            read = around if name in self.from_context else states
            logits = self.heads[feature_key(name)](read).float()  # [tokens, values]
            values = features[name]
            if self.loss == "sigmoid":
                true_logits = logits.gather(1, values[:, None])
                loss = nn.functional.softplus(logits).sum() - true_logits.sum()
            else:
                by_token = nn.functional.cross_entropy(logits, values, reduction="none")
                weights = torch.where(values > 0, shape.match_weight, 1.0)
                loss = (sequences.sum(by_token * weights) / sequences.sum(weights)).sum()
            total = total + shape.weight * loss
        return total


def _states_around(states: Tensor, sequences: Sequences) -> Tensor:
    forward, backward = states.chunk(2, dim=1)
    return torch.cat([sequences.neighbours(forward, -1), sequences.neighbours(backward, 1)], dim=1)

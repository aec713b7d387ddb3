"""The auto-encoder's heads, used only in training."""

import torch
from torch import Tensor, nn

from spacy_crfae.batch import UNKNOWN
from spacy_crfae.nn.device_batch import Sequences
from spacy_crfae.nn.linear import Linear
from spacy_crfae.settings import FeatureShape, NetworkSettings, feature_key, target_input_width


class Reconstruction(nn.Module):
    """L = sum_k lambda_k L_k, recovering each feature from the BiLSTM (Wu et al. 2018).

    "softmax" is the authors' code: L_k is a sequence's mean of -log softmax(W_k h_t)[f_t].
    "sigmoid" is their paper: L_k = sum_t XEnt(one_hot(f_t), sigmoid(W_k h_t)).
    A dense target has L_k = sum_t w_t mean((W_k h_t - f_t)^2), with w_t in its last column.

    For a target in `from_context`, h_t is the forward state before the token and the backward
    state after it. Neither has read the token, so its feature cannot be copied.
    """

    def __init__(self, *, settings: NetworkSettings, targets: dict[str, FeatureShape]) -> None:
        super().__init__()
        self.settings, self.targets = settings, targets
        self.heads = nn.ModuleDict(
            {
                feature_key(name): Linear(target_input_width(settings, shape), shape.n_values)
                for name, shape in targets.items()
            }
        )

    def forward(
        self,
        encoded: Tensor,  # [tokens, encoder width]
        first_states: Tensor,  # [tokens, 2 * width]
        features: dict[str, Tensor],  # [tokens], or [tokens, values + 1] for a dense one
        sequences: Sequences,
    ) -> Tensor:
        """-> the loss, summed over sequences. A target that `features` lacks is passed over."""
        total, from_context = encoded.new_zeros((), dtype=torch.float32), self.settings.from_context
        around = _states_around(first_states, sequences) if from_context else first_states
        for name, shape in self.targets.items():
            if (values := features.get(name)) is None:
                continue
            read = encoded[:, : target_input_width(self.settings, shape)]
            found = self.heads[feature_key(name)](around if name in from_context else read).float()
            if shape.is_dense:
                loss = _squared_error(found, values.float())
            elif self.settings.reconstruction_loss == "sigmoid":
                loss = _sigmoid_loss(found, values)
            else:
                loss = _softmax_loss(found, values, sequences, shape.match_weight)
            total = total + shape.weight * loss
        return total


def _squared_error(found: Tensor, rows: Tensor) -> Tensor:
    by_token = nn.functional.mse_loss(found, rows[:, :-1], reduction="none").mean(dim=1)
    return (by_token * rows[:, -1]).sum()


def _sigmoid_loss(logits: Tensor, values: Tensor) -> Tensor:
    true_logits = logits.gather(1, values.clamp(min=0)[:, None])[:, 0]
    by_token = nn.functional.softplus(logits).sum(dim=1) - true_logits
    return (by_token * (values != UNKNOWN)).sum()


def _softmax_loss(logits: Tensor, values: Tensor, sequences: Sequences, match: float) -> Tensor:
    by_token = nn.functional.cross_entropy(logits, values, reduction="none", ignore_index=UNKNOWN)
    weights = torch.where(values > 0, match, 1.0)
    return (sequences.sum(by_token * weights) / sequences.sum(weights)).sum()


def _states_around(states: Tensor, sequences: Sequences) -> Tensor:
    forward, backward = states.chunk(2, dim=1)
    return torch.cat([sequences.neighbours(forward, -1), sequences.neighbours(backward, 1)], dim=1)

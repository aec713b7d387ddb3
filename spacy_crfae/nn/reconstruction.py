"""The auto-encoder's heads, used only in training."""

import torch
from torch import Tensor, nn

from spacy_crfae.matmul.linear import Linear
from spacy_crfae.nn.runs import Runs
from spacy_crfae.nn.settings import FeatureShape, ReconstructionLoss


class Reconstruction(nn.Module):
    """L = sum_k lambda_k L_k, recovering each feature from the BiLSTM (Wu et al. 2018).

    "softmax" is the authors' code: L_k is a run's weighted mean of -log softmax(W_k h_t)[f_t].
    "sigmoid" is their paper: L_k = sum_t XEnt(one_hot(f_t), sigmoid(W_k h_t)).
    """

    def __init__(
        self, *, width: int, features: tuple[FeatureShape, ...], loss: ReconstructionLoss
    ) -> None:
        super().__init__()
        self.loss = loss
        self.targets = {i: shape for i, shape in enumerate(features) if shape.role != "input"}
        self.heads = nn.ModuleDict(
            {str(i): Linear(width, shape.n_values) for i, shape in self.targets.items()}
        )

    def forward(self, states: Tensor, features: Tensor, runs: Runs) -> Tensor:
        """[tokens, width] and [tokens, features] -> the loss, summed over runs"""
        total = states.new_zeros((), dtype=torch.float32)
        for column, shape in self.targets.items():
            logits = self.heads[str(column)](states).float()  # [tokens, values]
            values = features[:, column]
            if self.loss == "sigmoid":
                true_logits = logits.gather(1, values[:, None])
                loss = nn.functional.softplus(logits).sum() - true_logits.sum()
            else:
                by_token = nn.functional.cross_entropy(logits, values, reduction="none")
                weights = torch.where(values > 0, shape.match_weight, 1.0)
                loss = (runs.sum(by_token * weights) / runs.sum(weights)).sum()
            total = total + shape.weight * loss
        return total

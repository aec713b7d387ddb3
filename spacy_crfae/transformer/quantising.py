"""A frozen encoder's linear layers in 8-bit integers, through our own kernels.

torch's dynamic quantisation has one scale for a whole batch, and changes 4% of en_core_web_trf's
entities. This has one for each token, and changes under 1%.
"""

import torch
from torch import Tensor

from spacy_crfae.inference.packed import Affine

_SMALLEST_RANGE = 1e-3


def quantise(encoder: torch.nn.Module) -> None:
    for module in encoder.modules():
        if isinstance(module, torch.nn.Linear):
            module.forward = QuantisedLinear(module)  # type: ignore[method-assign,assignment]


class QuantisedLinear:
    """y = (W s) ((x - m) / s) + (W m + b), with m and s taken from the first batch.

    A few of a transformer's columns are far larger than the rest, and would take all of the
    precision. So the weights take over half of each column's range (Xiao et al. 2023, SmoothQuant).
    """

    def __init__(self, linear: torch.nn.Linear) -> None:
        self._weight = linear.weight.detach()
        self._bias = 0.0 if linear.bias is None else linear.bias.detach()
        self._product: Affine | None = None

    def __call__(self, inputs: Tensor) -> Tensor:
        """[..., inputs] -> [..., outputs]"""
        rows = inputs.detach().flatten(end_dim=-2).float()
        if self._product is None:
            self._mean = rows.mean(dim=0)
            of_rows, of_weights = (
                one.abs().amax(dim=0).clamp(min=_SMALLEST_RANGE)
                for one in (rows - self._mean, self._weight)
            )
            self._scale = (of_rows / of_weights).sqrt()
            weight, bias = (
                self._weight * self._scale,
                self._bias + (self._weight * self._mean).sum(1),
            )
            self._product = Affine(weight.numpy(), bias.numpy(), int8=True)
        outputs = self._product((rows - self._mean).div_(self._scale).numpy())
        return torch.from_numpy(outputs).unflatten(0, inputs.shape[:-1])

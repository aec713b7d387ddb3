"""Matrix products that keep their speed on AMD processors.

torch's BLAS leaves AVX-512 unused there, and its oneDNN back end compiles code for every batch
length. Everywhere else, these are torch's own products.
"""

from typing import Any

import torch
from torch import Tensor, nn

from spacy_crfae import kernels

# The kernel runs on one thread, and torch overtakes it with more than this.
_MAX_THREADS = 2
# With fewer rows, packing the other matrix costs more than the product.
_MIN_ROWS = 32


def product(left: Tensor, right: Tensor, bias: Tensor | None = None) -> Tensor:
    """[rows, depth] @ [depth, columns] + [columns], for use where no gradient is recorded."""
    if not _is_kernel_faster(left):
        return left @ right if bias is None else torch.addmm(bias, left, right)
    shape = len(left), right.shape[1]
    out = left.new_zeros(shape) if bias is None else left.new_empty(shape).copy_(bias.detach())
    kernels.compiled().accumulate(left.detach().numpy(), right.detach().numpy(), out.numpy())
    return out


class Linear(nn.Linear):
    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, self.in_features)
        if not _is_kernel_faster(rows):
            return super().forward(inputs)
        return _Affine.apply(rows, self.weight, self.bias).view(*inputs.shape[:-1], -1)


class _Affine(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(inputs, weight)
        return product(inputs, weight.T, bias)

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        inputs, weight = ctx.saved_tensors
        d_bias = d_out.sum(0) if ctx.needs_input_grad[2] else None
        return product(d_out, weight), product(d_out.T, inputs), d_bias


def _is_kernel_faster(left: Tensor) -> bool:
    compiled = kernels.compiled()
    return (
        compiled is not None
        and compiled.HAS_AVX512
        and compiled.IS_AMD
        and left.is_cpu
        and left.dtype == torch.float32
        and not torch.is_autocast_enabled("cpu")
        and len(left) >= _MIN_ROWS
        and torch.get_num_threads() <= _MAX_THREADS
    )

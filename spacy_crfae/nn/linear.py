"""Matrix products that keep their speed on AMD processors.

torch's BLAS leaves AVX-512 unused there, and its oneDNN back end compiles code for every batch
length. Everywhere else, these are torch's own products.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, nn

from spacy_crfae import kernels

# The kernel runs on one thread, and torch overtakes it with more than this.
_MAX_THREADS = 2
# With fewer rows, packing the other matrix costs more than the product.
_MIN_ROWS = 32
_IS_ROUNDED = ContextVar("is_rounded", default=False)


@contextmanager
def bfloat16_products(*, enabled: bool) -> Iterator[None]:
    """Round the kernel's factors, which doubles its speed on any CPU that has the type."""
    compiled = kernels.compiled()
    earlier = _IS_ROUNDED.set(enabled and compiled is not None and compiled.HAS_BFLOAT16)
    try:
        yield
    finally:
        _IS_ROUNDED.reset(earlier)


def is_rounded() -> bool:
    return _IS_ROUNDED.get()


def product(left: Tensor, right: Tensor, bias: Tensor | None = None) -> Tensor:
    """[rows, depth] @ [depth, columns] + [columns], for use where no gradient is recorded."""
    if not _is_kernel_faster(left):
        return left @ right if bias is None else torch.addmm(bias, left, right)
    shape = len(left), right.shape[1]
    out = left.new_zeros(shape) if bias is None else left.new_empty(shape).copy_(bias.detach())
    arrays = left.detach().numpy(), right.detach().numpy(), out.numpy()
    kernels.compiled().accumulate(*arrays, is_rounded())
    return out


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """[..., depth] @ [columns, depth].T + [columns]"""
    rows = inputs.reshape(-1, weight.shape[1])
    if not _is_kernel_faster(rows):
        return nn.functional.linear(inputs, weight, bias)
    return _Affine.apply(rows, weight, bias).view(*inputs.shape[:-1], -1)


class Linear(nn.Linear):
    def forward(self, inputs: Tensor) -> Tensor:
        return linear(inputs, self.weight, self.bias)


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
        and (compiled.IS_AMD or is_rounded())
        and left.is_cpu
        and left.dtype == torch.float32
        and not torch.is_autocast_enabled("cpu")
        and len(left) >= _MIN_ROWS
        and torch.get_num_threads() <= _MAX_THREADS
    )

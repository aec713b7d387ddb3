"""Mixed precision, and the parts that are kept out of it."""

import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor

_AMPERE = 8


@contextmanager
def gpu_precision(device: torch.device | str, *, mixed: bool) -> Iterator[None]:
    """bfloat16 has the range of float32, so the loss needs no scaling."""
    if torch.device(device).type != "cuda":
        yield
        return
    if mixed and torch.cuda.get_device_capability(device)[0] < _AMPERE:
        warnings.warn(
            "This GPU is older than Ampere, so it only emulates bfloat16, and `mixed_precision` "
            "makes it slower. Switch that setting off.",
            stacklevel=1,
        )
    products = torch.autocast("cuda", torch.bfloat16) if mixed else nullcontext()
    with lstm_precision(device, mixed=mixed), products:
        yield


def cpu_bfloat16() -> AbstractContextManager:
    """For an encoder's large products. A CPU that would only emulate them stays in float32."""
    return torch.autocast("cpu", torch.bfloat16) if _has_bfloat16() else nullcontext()


@contextmanager
def lstm_precision(device: torch.device | str, *, mixed: bool) -> Iterator[None]:
    """Unless told not to, cuDNN's LSTM rounds its factors to TF32, in the backward pass too."""
    if mixed or torch.device(device).type != "cuda":
        yield
        return
    cudnn: Any = torch.backends.cudnn
    # torch 2.9 brought a new switch, and refuses a mix of the two.
    is_new = hasattr(getattr(cudnn, "rnn", None), "fp32_precision")
    owner, name, value = (
        (cudnn.rnn, "fp32_precision", "ieee") if is_new else (cudnn, "allow_tf32", False)
    )
    earlier = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, earlier)


def single_precision(like: Tensor) -> AbstractContextManager:
    kind = like.device.type
    is_possible = torch.amp.is_autocast_available(kind)
    return torch.autocast(kind, enabled=False) if is_possible else nullcontext()


def _has_bfloat16() -> bool:
    # Older versions of torch have no public way to ask.
    can_ask = hasattr(torch.cpu, "get_capabilities")
    return can_ask and bool(torch.cpu.get_capabilities().get("avx512_bf16"))

"""Several arrays moved between the host and a device in one copy."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

_ALIGNMENT = 8  # the widest type


def to_device(arrays: Sequence[np.ndarray], device: torch.device) -> list[Tensor]:
    """The host does not wait for the copy. On the CPU there is none."""
    tensors = [torch.as_tensor(array) for array in arrays]
    return tensors if device.type == "cpu" else copy_together(tensors, device)


def copy_together(tensors: list[Tensor], device: torch.device) -> list[Tensor]:
    sizes = [tensor.nbytes + -tensor.nbytes % _ALIGNMENT for tensor in tensors]

    def views(buffer: Tensor) -> list[Tensor]:
        pairs = zip(buffer.split(sizes), tensors, strict=True)
        return [room[: like.nbytes].view(like.dtype).view(like.shape) for room, like in pairs]

    staged = torch.empty(sum(sizes), dtype=torch.uint8, pin_memory=device.type == "cuda")
    for view, tensor in zip(views(staged), tensors, strict=True):
        view.copy_(tensor)
    return views(staged.to(device, non_blocking=True))


def to_host(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """In float32. Their gradients go back in one copy too."""
    if all(tensor.is_cpu for tensor in tensors.values()):
        return {name: tensor.float() for name, tensor in tensors.items()}
    return fetch_together(tensors)


def fetch_together(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    joined = torch.cat([tensor.float().flatten() for tensor in tensors.values()]).cpu()
    parts = joined.split([tensor.numel() for tensor in tensors.values()])
    pairs = zip(tensors.items(), parts, strict=True)
    return {name: part.view(like.shape) for (name, like), part in pairs}

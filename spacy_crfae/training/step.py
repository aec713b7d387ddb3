"""Thinc's optimiser settings, applied by torch.

Thinc's own step would clip each tensor alone and has no momentum. This one reads the settings
afresh at each step, so schedules apply to all of them.
"""

import torch
from thinc.api import Optimizer
from torch import Tensor

# The momentum of a rare word's vector decays into subnormal floats, and rounding keeps it there.
# Intel processors take eight times as long over those, so it is dropped well before.
_NEGLIGIBLE_MOMENTUM = 1e-25
_STEPS_BETWEEN_DROPS = 100


class Stepper:
    """A torch optimiser for some parameters, which follows one Thinc optimiser's settings."""

    def __init__(self, parameters: list[Tensor], settings: Optimizer) -> None:
        self.parameters, self.settings = parameters, settings
        self._steps = 0
        self.optimizer: torch.optim.Optimizer
        if settings.use_radam:
            self.optimizer = torch.optim.RAdam(parameters)
        elif settings.b2 > 0:
            self.optimizer = torch.optim.Adam(parameters, fused=True)
        else:
            self.optimizer = torch.optim.SGD(parameters, foreach=True)

    @torch.no_grad()
    def step(self, *, gradient_scale: float, rate_scale: float) -> None:
        """Raises FloatingPointError if a gradient is not finite, or the weights overflow."""
        settings = self.settings
        gradients = [parameter.grad for parameter in self.parameters if parameter.grad is not None]
        norm = gradient_scale * _norm(gradients)
        if not norm < torch.inf:
            raise FloatingPointError("a gradient is not finite")
        if settings.grad_clip and norm > settings.grad_clip:
            gradient_scale *= settings.grad_clip / norm
        if gradient_scale != 1:
            torch._foreach_mul_(gradients, gradient_scale)

        rate = settings.learn_rate * rate_scale
        if settings.L2 and settings.L2_is_weight_decay:
            torch._foreach_mul_(self.parameters, 1 - rate * settings.L2)
        self.optimizer.param_groups[0].update(
            lr=rate,
            betas=(settings.b1, settings.b2),
            eps=settings.eps,
            momentum=settings.b1,
            weight_decay=0.0 if settings.L2_is_weight_decay else settings.L2,
        )
        self.optimizer.step()
        self.optimizer.zero_grad()
        if self._steps % _STEPS_BETWEEN_DROPS == 0:
            self._drop_negligible_momentum()
        self._steps += 1
        # An evaluation may come before the next loss, and would find nothing good to save.
        if not _norm(self.parameters) < torch.inf:
            raise FloatingPointError("a step made the weights overflow")

    def _drop_negligible_momentum(self) -> None:
        for state in self.optimizer.state.values():
            if (momentum := state.get("exp_avg", state.get("momentum_buffer"))) is not None:
                momentum.masked_fill_(momentum.abs() < _NEGLIGIBLE_MOMENTUM, 0.0)


def _norm(tensors: list[Tensor]) -> float:
    return float(torch.stack(torch._foreach_norm(tensors)).norm())

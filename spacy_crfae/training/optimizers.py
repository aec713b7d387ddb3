"""Optimisers that Thinc lacks."""

from thinc.api import Optimizer
from thinc.backends import get_array_ops
from thinc.optimizers import FloatOrSeq
from thinc.types import FloatsXd


class MomentumSGD(Optimizer):
    """v = momentum * v + gradient, as in torch. Thinc's SGD ignores `beta1`."""

    def __call__(
        self, key: tuple[int, str], weights: FloatsXd, gradient: FloatsXd, *, lr_scale: float = 1.0
    ) -> tuple[FloatsXd, FloatsXd]:
        # This serves Thinc's own layers, such as a tok2vec. Our network reads `b1` itself.
        ops = get_array_ops(weights)
        if self.grad_clip:
            gradient = ops.clip_gradient(gradient, self.grad_clip)
        velocity = self.mom1.setdefault(key, ops.alloc(weights.shape))
        velocity *= self.b1
        velocity += gradient + self.L2 * weights
        weights -= lr_scale * self.learn_rate * velocity
        gradient *= 0
        self.nr_update[key] += 1
        if self.averages is not None:
            average = self.averages.setdefault(key, ops.alloc(weights.shape))
            ops.update_averages(average, weights, self.nr_update[key])
        return weights, gradient


def create_sgd(
    *,
    learn_rate: FloatOrSeq,
    momentum: float = 0.9,
    grad_clip: float = 5.0,
    L2: float = 0.0,
    use_averages: bool = False,
) -> Optimizer:
    return MomentumSGD(
        learn_rate,
        beta1=momentum,
        beta2=0.0,
        grad_clip=grad_clip,
        L2=L2,
        L2_is_weight_decay=False,
        use_averages=use_averages,
    )

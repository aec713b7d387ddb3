"""A bidirectional LSTM over flat, unpadded sequences."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from spacy_crfae import kernels
from spacy_crfae.batch import time_major
from spacy_crfae.nn.linear import product
from spacy_crfae.nn.precision import single_precision


class BiLSTM(nn.Module):
    """One layer. On the CPU a compiled kernel does the recurrence; elsewhere torch (cuDNN) does."""

    def __init__(self, *, input_width: int, width: int, forget_bias: float) -> None:
        super().__init__()
        self.lstm = nn.LSTM(input_width, width, bidirectional=True)
        with torch.no_grad():
            for name, parameter in self.lstm.named_parameters():
                if name.startswith("weight"):
                    for gate in parameter.chunk(4):
                        nn.init.xavier_uniform_(gate)
                else:
                    parameter.zero_()
                    if name.startswith("bias_ih"):
                        parameter[width : 2 * width] = forget_bias

    def forward(
        self,
        inputs: Tensor,
        lengths: np.ndarray,
        by_step: Tensor | None = None,
        *,
        trained: range | None = None,
    ) -> Tensor:
        """[tokens, input width] -> [tokens, 2 * width]. Passing `by_step` saves a transfer.

        On the CPU only the `trained` columns get a gradient, which spares a quarter of the work.
        """
        # Autocast would give cuDNN float16, whose gradients underflow unless the loss is scaled.
        with single_precision(inputs):
            if not (inputs.is_cpu and kernels.compiled()):
                return self.reference(inputs.float(), lengths, by_step)
            parameters, trained = self.joined_parameters(), trained or range(inputs.shape[1])
            return _CompiledBiLSTM.apply(inputs.float(), *parameters, lengths, trained)

    def joined_parameters(self) -> tuple[Tensor, Tensor, Tensor]:
        """Input weights [2 * 4 * width, input width], state weights [2, 4 * width, width], bias"""
        weights_ih, weights_hh, biases_ih, biases_hh = (
            [getattr(self.lstm, f"{name}_l0{end}") for end in ("", "_reverse")]
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        # Add before joining: the other way round, both biases get one and the same `grad` buffer,
        # which a step would then scale twice.
        bias = torch.cat([ih + hh for ih, hh in zip(biases_ih, biases_hh, strict=True)])
        return torch.cat(weights_ih), torch.stack(weights_hh), bias

    def reference(
        self, inputs: Tensor, lengths: np.ndarray, by_step: Tensor | None = None
    ) -> Tensor:
        order, step_sizes = time_major(lengths)
        index = torch.as_tensor(order, device=inputs.device) if by_step is None else by_step
        packed = PackedSequence(inputs.index_select(0, index), torch.as_tensor(step_sizes))
        states = self.lstm(packed)[0].data
        return torch.empty_like(states).index_copy(0, index, states)


class _CompiledBiLSTM(torch.autograd.Function):
    """Everything but the recurrence is one matrix product over all tokens."""

    @staticmethod
    def forward(
        ctx: Any,
        inputs: Tensor,  # [tokens, input width]
        input_weights: Tensor,  # [2 * 4 * width, input width]
        state_weights: Tensor,  # [2, 4 * width, width]
        bias: Tensor,  # [2 * 4 * width]
        lengths: np.ndarray,
        trained: range,
    ) -> Tensor:
        gates = product(inputs, input_weights.T, bias).view(len(inputs), 2, -1)
        cells, states = (inputs.new_empty(len(inputs), 2, state_weights.shape[2]) for _ in "cs")
        _recur(gates, cells, states, state_weights.mT, lengths, backward=False)
        ctx.save_for_backward(inputs, input_weights, state_weights, gates, cells, states)
        ctx.lengths, ctx.trained = lengths, trained
        return states.flatten(1)

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor | None, ...]:
        inputs, input_weights, state_weights, d_gates, cells, states = ctx.saved_tensors
        d_states = d_states.contiguous().view_as(states)
        _recur(d_gates, cells, d_states, state_weights, ctx.lengths, backward=True)
        # The kernel overwrote the saved gates, so torch must refuse a second backward pass.
        torch.autograd.graph.increment_version(d_gates)

        # A gate reads the state of its neighbour, unless that is in another sequence.
        linked = torch.ones(len(inputs) - 1, 1)
        linked[np.cumsum(ctx.lengths)[:-1] - 1] = 0.0
        d_state_weights = torch.stack(
            [
                product(d_gates[1:, 0].T, states[:-1, 0] * linked),
                product(d_gates[:-1, 1].T, states[1:, 1] * linked),
            ]
        )
        d_gates = d_gates.flatten(1)
        first, end = ctx.trained.start, ctx.trained.stop
        d_trained = product(d_gates, input_weights[:, first:end])
        d_inputs = nn.functional.pad(d_trained, (first, inputs.shape[1] - end))
        return d_inputs, product(d_gates.T, inputs), d_state_weights, d_gates.sum(0), None, None


def _recur(
    gates: Tensor,
    cells: Tensor,
    states: Tensor,
    weights: Tensor,  # [2, depth, columns]
    lengths: np.ndarray,
    *,
    backward: bool,
) -> None:
    compiled = kernels.compiled()
    panels = _in_panels(weights, compiled.PANEL_WIDTH)
    arrays = (tensor.detach().numpy() for tensor in (gates, cells, states, panels))
    compiled.recur(*arrays, lengths, backward=backward)


def _in_panels(weights: Tensor, width: int) -> Tensor:
    """[2, depth, columns] -> [2, strips, depth, width] in one copy, with zeros to fill the last"""
    _, depth, columns = weights.shape
    n_full, left_over = divmod(columns, width)
    panels = weights.new_empty(2, n_full + bool(left_over), depth, width)
    full, rest = weights.split([n_full * width, left_over], dim=2)
    panels[:, :n_full] = full.unflatten(2, (n_full, width)).transpose(1, 2)
    panels[:, n_full:] = nn.functional.pad(rest, (0, width - left_over))[:, None]
    return panels

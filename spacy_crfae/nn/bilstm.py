"""A bidirectional LSTM over flat, unpadded sequences."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from spacy_crfae import kernels
from spacy_crfae.batch import time_major
from spacy_crfae.nn.linear import is_rounded, linear, product
from spacy_crfae.nn.precision import single_precision


class ByWord(NamedTuple):
    """An input whose first columns depend on the word alone, and are multiplied once for each."""

    words: Tensor  # [words, their width]
    numbers: Tensor  # [tokens], places in `words`
    rest: Tensor  # [tokens, the remaining width]


def by_token(inputs: Tensor | ByWord) -> Tensor:
    if not isinstance(inputs, ByWord):
        return inputs
    return torch.cat([inputs.words.index_select(0, inputs.numbers), inputs.rest], dim=1)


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
        inputs: Tensor | ByWord,
        lengths: np.ndarray,
        by_step: Tensor | None = None,
        *,
        trained: range | None = None,
    ) -> Tensor:
        """[tokens, input width] -> [tokens, 2 * width]. Passing `by_step` saves a transfer.

        On the CPU only the `trained` columns get a gradient, which spares a quarter of the work.
        """
        like = inputs.words if isinstance(inputs, ByWord) else inputs
        # Autocast would give cuDNN float16, whose gradients underflow unless the loss is scaled.
        with single_precision(like):
            if not (like.is_cpu and kernels.compiled()):
                return self.reference(by_token(inputs).float(), lengths, by_step)
            input_weights, state_weights, bias = self.joined_parameters()
            if isinstance(inputs, ByWord):
                of_words, of_rest = input_weights.tensor_split([like.shape[1]], dim=1)
                gates = linear(like.float(), of_words, bias).index_select(0, inputs.numbers)
                if of_rest.shape[1]:
                    gates = gates.add_(linear(inputs.rest.float(), of_rest))
            else:
                trained = trained or range(like.shape[1])
                gates = _InputShare.apply(like.float(), input_weights, bias, trained)
            return _Recurrence.apply(gates, state_weights, lengths)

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


class _InputShare(torch.autograd.Function):
    """[tokens, input width] -> the input's share of the gates, [tokens, 2 * 4 * width]"""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weights: Tensor, bias: Tensor, trained: range) -> Tensor:
        ctx.save_for_backward(inputs, weights)
        ctx.trained = trained
        return product(inputs, weights.T, bias)

    @staticmethod
    def backward(ctx: Any, d_gates: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, weights), first, end = ctx.saved_tensors, ctx.trained.start, ctx.trained.stop
        d_trained = product(d_gates, weights[:, first:end])
        d_inputs = nn.functional.pad(d_trained, (first, inputs.shape[1] - end))
        return d_inputs, product(d_gates.T, inputs), d_gates.sum(0), None


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        shares: Tensor,  # [tokens, 2 * 4 * width], which is overwritten
        state_weights: Tensor,  # [2, 4 * width, width]
        lengths: np.ndarray,
    ) -> Tensor:
        gates = shares.detach().view(len(shares), 2, -1)
        cells, states = (gates.new_empty(len(gates), 2, state_weights.shape[2]) for _ in "cs")
        _recur(gates, cells, states, state_weights.mT, lengths, backward=False)
        ctx.save_for_backward(state_weights, gates, cells, states)
        ctx.lengths = lengths
        return states.flatten(1)

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor | None, ...]:
        state_weights, d_gates, cells, states = ctx.saved_tensors
        d_states = d_states.contiguous().view_as(states)
        _recur(d_gates, cells, d_states, state_weights, ctx.lengths, backward=True)
        # The kernel overwrote the saved gates, so torch must refuse a second backward pass.
        torch.autograd.graph.increment_version(d_gates)

        # A gate reads the state of its neighbour, unless that is in another sequence.
        linked = torch.ones(len(states) - 1, 1)
        linked[np.cumsum(ctx.lengths)[:-1] - 1] = 0.0
        d_state_weights = torch.stack(
            [
                product(d_gates[1:, 0].T, states[:-1, 0] * linked),
                product(d_gates[:-1, 1].T, states[1:, 1] * linked),
            ]
        )
        return d_gates.flatten(1), d_state_weights, None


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
    if rounded := is_rounded() and states.shape[2] % 2 == 0:
        weights = weights.mT.to(torch.bfloat16).contiguous().view(torch.float32).mT  # in pairs
    panels = _in_panels(weights, compiled.PANEL_WIDTH)
    arrays = (tensor.detach().numpy() for tensor in (gates, cells, states, panels))
    compiled.recur(*arrays, lengths, backward=backward, rounded=rounded)


def _in_panels(weights: Tensor, width: int) -> Tensor:
    """[2, depth, columns] -> [2, strips, depth, width] in one copy, with zeros to fill the last"""
    _, depth, columns = weights.shape
    n_full, left_over = divmod(columns, width)
    panels = weights.new_empty(2, n_full + bool(left_over), depth, width)
    full, rest = weights.split([n_full * width, left_over], dim=2)
    panels[:, :n_full] = full.unflatten(2, (n_full, width)).transpose(1, 2)
    panels[:, n_full:] = nn.functional.pad(rest, (0, width - left_over))[:, None]
    return panels

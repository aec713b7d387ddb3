"""The layers that are made of packed weights alone."""

from typing import Any

import numpy as np

from spacy_crfae import kernels
from spacy_crfae.kernels.packing import aligned_copy, pack, pack_quantised

Arrays = dict[str, np.ndarray]


def within(arrays: Arrays, prefix: str) -> Arrays:
    """The arrays of one part of the network, by the rest of their names."""
    return {
        name[len(prefix) + 1 :]: a for name, a in arrays.items() if name.startswith(f"{prefix}.")
    }


class Affine:
    """y = W x + b. With `int8`, the product is in 8-bit integers if the processor has them."""

    def __init__(
        self, weight: np.ndarray, bias: np.ndarray | None = None, *, int8: bool = False
    ) -> None:
        self._is_quantised = int8 and kernels.fastest().can_quantise()
        self._panels = (pack_quantised if self._is_quantised else pack)(weight)
        self._width = len(weight)
        self.padded_width = self._panels.shape[0] * self._panels.shape[2]
        bias = np.zeros(len(weight)) if bias is None else bias
        self._bias = aligned_copy(np.pad(bias, (0, self.padded_width - len(bias))))

    @classmethod
    def of(cls, linear: Arrays, *, int8: bool = False) -> "Affine":
        return cls(linear["weight"], linear.get("bias"), int8=int8)

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """[rows, inputs] -> [rows, outputs]"""
        return self.padded(inputs)[:, : self._width]

    def padded(
        self, inputs: np.ndarray, out: np.ndarray | None = None, *, plan: Any = None
    ) -> np.ndarray:
        """The same with zeros up to `padded_width`, and so contiguous, as other kernels need."""
        fastest = kernels.fastest()
        if out is None:
            out = fastest.empty(len(inputs), self.padded_width)
        if plan is None:  # or else they may not be there yet, and a copy would be too early
            inputs = np.ascontiguousarray(inputs, np.float32)
        fastest.affine(inputs, self._panels, self._bias, out, self._is_quantised, plan)
        return out


class Recurrence:
    """A BiLSTM, but for the product with its input, which the caller may have cached."""

    def __init__(self, lstm: Arrays, *, int8: bool = False) -> None:
        def both(name: str) -> list[np.ndarray]:
            return [lstm[f"{name}_l0"], lstm[f"{name}_l0_reverse"]]

        self.input_weights = np.concatenate(both("weight_ih"))  # [2 * 4 * width, input width]
        self.bias = np.concatenate(both("bias_ih")) + np.concatenate(both("bias_hh"))
        is_quantised = int8 and kernels.fastest().can_quantise()
        self._quantised_width = len(self.bias) // 8 if is_quantised else 0
        packed = map(pack_quantised if is_quantised else pack, both("weight_hh"))
        self._panels = aligned_copy(np.stack(list(packed)))

    def __call__(
        self, lookups: list[tuple[np.ndarray, np.ndarray]], lengths: np.ndarray, plan: Any = None
    ) -> np.ndarray:
        """-> [tokens, 2 * width]. A token's product is the sum of its row of each table."""
        return kernels.fastest().bilstm(lookups, self._panels, lengths, self._quantised_width, plan)


class ResidualLayer:
    """A BiLSTM above the first. Its input depends on the context, so nothing can be cached."""

    def __init__(self, lstm: Arrays, *, int8: bool) -> None:
        self._recurrence = Recurrence(lstm, int8=int8)
        self._input_share = Affine(self._recurrence.input_weights, self._recurrence.bias, int8=int8)

    def add_to(self, states: np.ndarray, lengths: np.ndarray, plan: Any) -> None:
        """[tokens, 2 * width], in place"""
        tokens = np.arange(len(states))
        lookups = [(self._input_share.padded(states, plan=plan), tokens)]
        kernels.fastest().add_rows(states, self._recurrence(lookups, lengths, plan), tokens, plan)


class WordEncoder:
    def __init__(self, arrays: Arrays, *, int8: bool) -> None:
        self._hidden, self._to_input, self.to_states = (
            Affine.of(within(arrays, name), int8=int8)
            for name in ("hidden", "to_input", "to_states")
        )

    def __call__(self, embedded: np.ndarray, of_states: np.ndarray) -> np.ndarray:
        """Fill in the words' share of the states, and return what joins their input."""
        hidden = self._hidden(embedded).clip(min=0)
        self.to_states.padded(hidden, of_states)
        return self._to_input(hidden)

"""SAC for prediction on a CPU. `nn/similarity.py` gives the equations."""

import math

import numpy as np

from spacy_crfae.batch import offsets_within
from spacy_crfae.inference.packed import Affine, Arrays, Recurrence, within
from spacy_crfae.settings import SAC_WINDOWS, SimilaritySettings

_SELU_SCALE, _SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


class SimilarityClassifier:
    def __init__(self, arrays: Arrays, settings: SimilaritySettings) -> None:
        self._position_width = settings.position_width
        encoder = _Recurrent if settings.variant == "bilstm" else _Convolutions
        self._encode = encoder(within(arrays, "encode"))
        self._merge, self._project, self._output = (
            Affine.of(within(arrays, name)) for name in ("encode.merge", "project", "output")
        )
        self._tag_vectors = arrays.get("tag_vectors")

    def __call__(self, inputs: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[tokens, input width] -> q [tokens, filters], and e [tokens, 2] for outside, inside"""
        if width := self._position_width:
            angles = offsets_within(lengths)[:, None] * 10000.0 ** (-np.arange(0, width, 2) / width)
            code = np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(len(inputs), -1)
            inputs = np.hstack([math.sqrt(width) * inputs, code[:, :width]], dtype=np.float32)
        encoded = _selu(self._merge(self._encode(inputs, lengths)))
        logits = summary = self._project(encoded)
        if (vectors := self._tag_vectors) is not None:
            logits = np.einsum("tw,cw->tc", logits, vectors)
            summary = vectors[0] + inside_weights(logits)[:, None] * (vectors[1] - vectors[0])
        return np.tanh(self._output(np.hstack([encoded, summary]))), logits


def inside_weights(logits: np.ndarray) -> np.ndarray:
    """[tokens, 2] -> [tokens], the softmax's weight on "inside an entity" """
    return 0.5 + 0.5 * np.tanh(0.5 * (logits[:, 1] - logits[:, 0]))


class _Convolutions:
    def __init__(self, arrays: Arrays) -> None:
        self._stem = _Convolution(within(arrays, "stem"), (0,))
        self._paths = [
            [_Convolution(within(arrays, f"paths.{i}.{j}"), window) for j in range(len(window))]
            for i, window in enumerate(SAC_WINDOWS)
        ]

    def __call__(self, inputs: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        stem, results = self._stem(inputs, lengths), []
        for path in self._paths:
            results.append(stem)
            for convolution in path:
                results[-1] = convolution(results[-1], lengths)
        return np.hstack(results)


class _Convolution:
    def __init__(self, arrays: Arrays, window: tuple[int, ...]) -> None:
        self._linear, self._window = Affine.of(within(arrays, "linear")), window
        self._scale, self._shift = arrays["scale"], arrays["shift"]

    def __call__(self, inputs: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        if len(self._window) > 1:
            windows = np.empty((len(inputs), len(self._window), inputs.shape[1]), np.float32)
            lasts = lengths.cumsum() - 1
            for place, offset in enumerate(self._window):
                windows[:, place] = np.roll(inputs, -offset, axis=0) if offset else inputs
                if offset:  # a sequence's edge token has no neighbour on that side
                    windows[lasts if offset > 0 else lasts - lengths + 1, place] = 0
            inputs = windows.reshape(len(inputs), -1)
        outputs = _selu(self._linear(inputs))
        outputs *= self._scale
        outputs += self._shift
        return outputs


class _Recurrent:
    def __init__(self, arrays: Arrays) -> None:
        self._bilstm = Recurrence(within(arrays, "bilstm.lstm"))
        self._input_share = Affine(self._bilstm.input_weights, self._bilstm.bias)

    def __call__(self, inputs: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return self._bilstm([(self._input_share.padded(inputs), np.arange(len(inputs)))], lengths)


def _selu(values: np.ndarray) -> np.ndarray:
    """Overwrites `values`. New arrays for each step would take longer than the arithmetic."""
    result = np.minimum(values, 0)
    values -= result
    np.exp(result, out=result)
    result -= 1
    result *= _SELU_ALPHA
    result += values
    result *= _SELU_SCALE
    return result

"""A frozen encoder's states, as the auto-encoder's dense target. Prediction never reads them."""

from contextlib import nullcontext
from itertools import chain

import numpy as np
import torch
from spacy.pipeline import Sentencizer

from spacy_crfae import kernels
from spacy_crfae.nn.precision import cpu_bfloat16
from spacy_crfae.transformer.encode import encode_words
from spacy_crfae.transformer.quantising import quantise
from spacy_crfae.transformer.shim import EncoderShim

# The middle layer knows nearly as much about entities as deeper ones, and costs less to reach.
_DEPTH_SHARES = [1 / 2]
# A stretch ends with the first sentence to reach this many words. The BiLSTM sees no further.
_STRETCH_WORDS = 40
_WINDOW = 160
_SENTENCE_ENDS = frozenset(Sentencizer.default_punct_chars)
# Our 8-bit products are four times as fast as floats, but use one thread.
_MOST_THREADS_FOR_INT8 = 4
_PIECES_TO_SET_SCALES = 8, 64


class StateEncoder:
    def __init__(self, name: str, layers: list[int] | None, *, int8: bool = True) -> None:
        self._shim = EncoderShim(learn_rate_scale=0.0)
        self._layers = self._shim.load(name, layers, shares=_DEPTH_SHARES)
        is_faster = torch.get_num_threads() <= _MOST_THREADS_FOR_INT8
        on_cpu = self._shim.parts.transformer.device.type == "cpu"
        self._is_quantised = int8 and on_cpu and is_faster and kernels.fastest().can_quantise()
        if self._is_quantised:
            self._quantise()

    @torch.inference_mode()
    def __call__(self, texts: list[list[str]]) -> np.ndarray:
        """[words of all texts, width]. A word with no piece gets NaN."""
        parts, stretches = self._shim.parts, list(chain.from_iterable(map(_stretches, texts)))
        with cpu_bfloat16() if self._is_quantised else nullcontext():  # for the attention
            states = encode_words(
                parts.tokenizer, parts.transformer, stretches, layers=self._layers, window=_WINDOW
            )
        return states.cpu().numpy()

    def words(self) -> list[str]:
        """Those that it reads as one piece. Most encoders list the frequent ones first."""
        tokenizer = self._shim.parts.tokenizer
        pieces = tokenizer.batch_decode([[number] for number in range(len(tokenizer))])
        words = [word for word in dict.fromkeys(map(str.strip, pieces)) if word.isalpha()]
        encoded = tokenizer(words, add_special_tokens=False)["input_ids"] if words else []
        return [word for word, ids in zip(words, encoded, strict=True) if len(ids) == 1]

    @torch.inference_mode()
    def _quantise(self) -> None:
        """The scales come from fixed pieces, so that no result depends on what was read before."""
        tokenizer, encoder = self._shim.parts.tokenizer, self._shim.parts.transformer
        quantise(encoder)
        common = min(len(tokenizer), 10_000)
        pieces = np.random.default_rng(0).integers(common, size=_PIECES_TO_SET_SCALES)
        texts = [text.split() or ["."] for text in tokenizer.batch_decode(pieces.tolist())]
        self(texts)


def _stretches(words: list[str]) -> list[list[str]]:
    found: list[list[str]] = [[]]
    for word in words:
        if len(found[-1]) >= _STRETCH_WORDS and found[-1][-1] in _SENTENCE_ENDS:
            found.append([])
        found[-1].append(word)
    return found if words else []

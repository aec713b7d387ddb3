"""The network as it predicts on a CPU. `nn/network.py` has the same equations in torch."""

from collections.abc import Callable
from itertools import accumulate, pairwise

import numpy as np

from spacy_crfae import kernels
from spacy_crfae.batch import Batch, TagScores, WordInputs, Words
from spacy_crfae.inference.packed import (
    Affine,
    Arrays,
    Recurrence,
    ResidualLayer,
    WordEncoder,
    within,
)
from spacy_crfae.inference.similarity import SimilarityClassifier
from spacy_crfae.inference.word_cache import WordCache
from spacy_crfae.kernels.packing import aligned_copy
from spacy_crfae.settings import (
    POOLING_SMOOTHING,
    NetworkSettings,
    Sizes,
    feature_key,
    input_widths,
)


class CpuScorer:
    """It is derived from the weights, and of no use once those change.

    The LSTM's input product is linear, so it splits into *shares*: a row for the word, which is
    cached, a row for each feature's value, and a product with any contextual vector.
    """

    def __init__(
        self, arrays: Arrays, *, settings: NetworkSettings, sizes: Sizes, int8: bool = False
    ) -> None:
        self._settings, self.int8 = settings, int8
        embed, widths = within(arrays, "encoder.embed"), input_widths(settings, sizes)
        self._trained_words = embed.get("words.weight")
        self._character_shares = _character_shares(within(embed, "characters"))
        self._embeddings = {
            name: embed[f"features.{feature_key(name)}.weight"]
            if shape.width
            else np.eye(shape.n_values, dtype=np.float32)
            for name, shape in sizes.inputs.items()
        }
        self._bilstm = Recurrence(within(arrays, "encoder.bilstm.lstm"), int8=int8)
        self._upper_layers = [
            ResidualLayer(within(arrays, f"encoder.upper_layers.{i}.lstm"), int8=int8)
            for i in range(settings.depth - 1)
        ]
        bounds = np.cumsum(widths)[:-1]
        of_word, *of_features, of_context = np.split(self._bilstm.input_weights, bounds, axis=1)
        self._word_share = Affine(of_word, self._bilstm.bias, int8=int8)
        self._context_share = Affine(of_context)
        self._feature_shares = {
            name: Affine(weight).padded(embedding)
            for (name, embedding), weight in zip(self._embeddings.items(), of_features, strict=True)
        }

        # All that reads the states is one product, whose last columns are the chains' scores.
        chains = [within(arrays, f"chains.{i}") for i in range(len(sizes.chain_labels))]
        head, bias = (np.concatenate([one[name] for one in chains]) for name in ("weight", "bias"))
        of_states, of_others = np.split(head, [2 * settings.width], axis=1)
        readers = [(of_states, bias)]
        if pooling := within(arrays, "encoder.pooling"):
            own, pooled = np.split(pooling["hidden.weight"], 2, axis=1)
            readers[:0] = [
                (own, pooling["hidden.bias"]),
                (pooled, np.zeros(len(pooled))),
                (pooling["weigh.weight"], pooling["weigh.bias"]),
            ]
        weights, biases = (np.concatenate(parts) for parts in zip(*readers, strict=True))
        self._read_states, self._score_others = (
            Affine(weights, biases, int8=int8),
            Affine(of_others, int8=int8),
        )
        self._score_columns = slice(len(biases) - len(bias), len(biases))
        ends = accumulate(len(chain["bias"]) for chain in chains)
        self._chain_columns = [slice(*pair) for pair in pairwise([0, *ends])]

        cached_widths, self._word_encoder, self._sac = [self._word_share.padded_width], None, None
        if settings.word_encoder_width:
            self._word_encoder = WordEncoder(within(embed, "word_encoder"), int8=int8)
            cached_widths.append(self._word_encoder.to_states.padded_width)
        if settings.similarity:
            sac = within(arrays, "encoder.similarity")
            self._sac = SimilarityClassifier(sac, settings.similarity)
            cached_widths.append(widths[0])  # SAC reads the embedded word itself
        self.cache = WordCache(cached_widths)

    def __call__(
        self, batch: Batch, look_up: Callable[[Words], WordInputs], context: np.ndarray | None
    ) -> TagScores:
        """`look_up` is asked only for new words. `context` is [the text's tokens, its width]."""
        tables, rows = self.cache.lookup(
            batch.words.keys, lambda new, out: self._embed(look_up(batch.words.select(new)), out)
        )
        rows = rows[batch.word_numbers]
        contexts = [] if context is None else [context[batch.sources]]
        lookups = [(tables[0], rows)]
        lookups += [(table, batch.features[name]) for name, table in self._feature_shares.items()]
        lookups += [(self._context_share.padded(one), np.arange(len(rows))) for one in contexts]
        fastest = kernels.fastest()
        plan, others, entity_logits = fastest.Plan(), [], None
        states = self._bilstm(lookups, batch.lengths, plan)
        if self._word_encoder:
            fastest.add_rows(states, tables[1], rows, plan)
        for layer in self._upper_layers:
            layer.add_to(states, batch.lengths, plan)
        read = self._read_states.padded(states, plan=plan)
        if width := self._settings.pooling_width:
            others.append(fastest.pool(read, batch.pool_groups, width, POOLING_SMOOTHING, plan))
        if self._sac:
            features = [table[batch.features[name]] for name, table in self._embeddings.items()]
            inputs = np.hstack([tables[-1][rows], *features, *contexts])
            judged, logits = self._sac(inputs, batch.lengths)
            plan.run()
            others = [np.ascontiguousarray(np.hstack([*others, judged]), np.float32)]
            entity_logits = logits[batch.is_scored]
        of_others = [self._score_others.padded(one, plan=plan) for one in others]
        plan.run()
        scored = slice(None) if batch.is_scored.all() else batch.is_scored.nonzero()[0]
        scores = read[scored, self._score_columns]
        for one in of_others:
            scores = scores + one[scored, : scores.shape[1]]
        return TagScores([scores[:, columns] for columns in self._chain_columns], entity_logits)

    def _embed(self, words: WordInputs, out: list[np.ndarray]) -> None:
        vectors = words.vectors
        if self._trained_words is not None:
            trained = self._trained_words[words.ids]
            vectors = trained + vectors if vectors.shape[1] else trained
        spelling = kernels.fastest().convolve_characters(words.characters, self._character_shares)
        if self._settings.char_relu:
            spelling = spelling.clip(min=0)
        embedded = np.concatenate([vectors, spelling], axis=1)
        if self._word_encoder:
            embedded = np.concatenate([embedded, self._word_encoder(embedded, out[1])], axis=1)
        self._word_share.padded(embedded, out[0])
        if self._sac:
            out[-1][:] = embedded


def _character_shares(cnn: Arrays) -> np.ndarray:
    """[characters, 3, filters]: what each adds to a window as its left, middle and right"""
    thirds = np.split(cnn["convolve.weight"], 3, axis=1)
    shares = [Affine(third, cnn["convolve.bias"] / 3)(cnn["embed.weight"]) for third in thirds]
    return aligned_copy(np.stack(shares, axis=1))

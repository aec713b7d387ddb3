"""The network as it predicts on a CPU. `nn/network.py` is its plain twin."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from spacy_crfae.batch import Words
from spacy_crfae.inference.packed import Affine, aligned_copy, kernels, packed
from spacy_crfae.inference.word_cache import WordCache
from spacy_crfae.nn.dropout import Dropout
from spacy_crfae.nn.network import Network
from spacy_crfae.nn.pooling import DOUBT
from spacy_crfae.nn.runs import Runs


class FrozenNetwork:
    """Derived from a network's weights, and of no use once those change.

    The LSTM's input product is linear, so it splits into a row for the word, which is cached,
    a row for each feature's value, and a product with any contextual vector.
    """

    @torch.no_grad()
    def __init__(self, network: Network) -> None:
        self._network = network
        embed, scorer = network.embed, network.scorer
        input_weights, state_weights, bias = network.bilstm.joined_parameters()
        of_word, *of_features, of_context = input_weights.split(embed.part_widths, dim=1)
        self._word_share = Affine(of_word, bias)
        self._context_share = Affine(of_context) if of_context.numel() else None
        self._feature_shares = {
            column: aligned_copy(
                embed.features[str(column)](torch.arange(shape.n_values)) @ weights.T
                if shape.width
                else weights.T
            )
            for (column, shape), weights in zip(embed.inputs.items(), of_features, strict=True)
        }
        self._character_shares = aligned_copy(embed.characters.shares())
        self._state_weights = packed(state_weights)

        # All that reads the states is one product, whose last columns are the tags' scores.
        state_width = 2 * network.settings.width
        readers = [(scorer.weight[:, :state_width], scorer.bias)]
        if pooling := network.pooling:
            own, echoed = pooling.hidden.weight.split(state_width, dim=1)
            readers[:0] = [
                (own, pooling.hidden.bias),
                (echoed, echoed.new_zeros(len(echoed))),
                (pooling.weigh.weight, pooling.weigh.bias),
            ]
        weights, biases = (torch.cat(parts) for parts in zip(*readers, strict=True))
        self._read_states = Affine(weights, biases)
        self._score_columns = slice(len(biases) - len(scorer.bias), len(biases))
        self._score_others = Affine(scorer.weight[:, state_width:])
        self.transitions = scorer.transitions().double().numpy()

        # SAC reads the embedded word itself.
        embedded = [embed.part_widths[0]] if network.similarity else []
        self.cache = WordCache([self._word_share.width, *embedded])

    def __call__(
        self,
        *,
        lengths: np.ndarray,  # [runs]
        keys: np.ndarray,  # [words], distinct
        describe: Callable[[np.ndarray], Words],  # for some places in `keys`
        words: np.ndarray,  # [tokens], places in `keys`
        features: np.ndarray,  # [tokens, features]
        echoes: np.ndarray,  # [tokens]
        context: Tensor | None,  # [tokens, context width]
    ) -> np.ndarray:
        """-> scores [tokens, tags]"""
        tables, rows = self.cache.lookup(keys, lambda new, out: self._encode(describe(new), out))
        rows = rows[words]
        lookups = [(tables[0], rows)]
        lookups += [(table, features[:, i].copy()) for i, table in self._feature_shares.items()]
        if self._context_share and context is not None:
            lookups.append((self._context_share(context.numpy()), np.arange(len(rows))))
        read = self._read_states(kernels().bilstm(lookups, self._state_weights, lengths))
        scores, others = read[:, self._score_columns], []
        if width := self._network.settings.pooling_width:
            others.append(kernels().pool(read, echoes, width, DOUBT))
        if len(tables) > 1:
            others.append(self._similarity(tables[1][rows], features, context, lengths))
        if others:
            joined = np.hstack(others) if len(others) > 1 else others[0]
            scores = scores + self._score_others(joined)[:, : scores.shape[1]]
        return scores

    def _encode(self, words: Words, out: list[np.ndarray]) -> None:
        embed, vectors = self._network.embed, words.vectors
        if embed.words is not None:
            trained = embed.words.weight.detach().numpy()[words.ids]
            vectors = trained + vectors if vectors.shape[1] else trained
        spelling = kernels().convolve_characters(words.characters, self._character_shares)
        if embed.characters.relu:
            spelling = spelling.clip(min=0)
        embedded = np.concatenate([vectors, spelling], axis=1)
        self._word_share(embedded, out[0])
        for table in out[1:]:
            table[:] = embedded

    @torch.inference_mode()
    def _similarity(
        self, words: np.ndarray, features: np.ndarray, context: Tensor | None, lengths: np.ndarray
    ) -> np.ndarray:
        network = self._network
        assert network.similarity is not None
        inputs = network.embed.join([torch.from_numpy(words)], torch.from_numpy(features), context)
        runs = Runs.from_lengths(lengths, inputs.device)
        no_dropout = Dropout(rate=0.0, locked=False, runs=runs)
        return network.similarity(inputs, runs, no_dropout)[0].numpy()

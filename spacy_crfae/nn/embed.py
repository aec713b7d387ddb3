"""The BiLSTM's input."""

import torch
from torch import Tensor, nn

from spacy_crfae.nn.bilstm import ByWord
from spacy_crfae.nn.char_cnn import CharCNN
from spacy_crfae.nn.device_batch import DeviceBatch
from spacy_crfae.nn.dropout import Dropout, drop_elements
from spacy_crfae.nn.word_encoder import WordEncoder
from spacy_crfae.settings import (
    NetworkSettings,
    Sizes,
    embedded_width,
    encoded_word_width,
    feature_key,
    input_widths,
)


class Embed(nn.Module):
    """x_t = [word vector; characters; encoded word; input features; contextual vector]

    A trained word embedding is added to the pretrained vector, or stands in for a missing table.
    """

    def __init__(self, *, settings: NetworkSettings, sizes: Sizes) -> None:
        super().__init__()
        self.settings = settings
        self.inputs = sizes.inputs
        word_width = sizes.vector_width or settings.word_width
        self.words = _zero_embedding(sizes.n_words, word_width) if sizes.n_words else None
        self.characters = CharCNN(
            n_characters=sizes.n_characters,
            width=settings.char_width,
            filters=settings.char_filters,
            relu=settings.char_relu,
        )
        self.features = nn.ModuleDict(
            {
                feature_key(name): _zero_embedding(shape.n_values, shape.width)
                for name, shape in self.inputs.items()
                if shape.width
            }
        )
        self.word_encoder = None
        if settings.word_encoder_width:
            self.word_encoder = WordEncoder(
                input_width=embedded_width(settings, sizes),
                width=settings.word_encoder_width,
                output_width=encoded_word_width(settings),
                state_width=2 * settings.width,
            )
        self.width = sum(input_widths(settings, sizes))
        self._frozen_width = 0 if sizes.n_words else sizes.vector_width

    def trained_columns(self, context: Tensor | None) -> range:
        """The others come from a fixed table or a frozen encoder, and need no gradient."""
        frozen_context = 0 if context is None or context.requires_grad else context.shape[1]
        return range(self._frozen_width, self.width - frozen_context)

    def forward(
        self, batch: DeviceBatch, context: Tensor | None, drop: Dropout
    ) -> tuple[Tensor | ByWord, Tensor | None]:
        """-> [tokens, width], and any word encoder's share of the states [tokens, 2 * width]"""
        words, vectors = batch.word_numbers, batch.vectors
        if self.words is not None:
            trained = self.words(batch.ids)
            vectors = trained + vectors if vectors.shape[1] else trained
        # With a word encoder, a word's tokens share their dropout, and so nearly all the work.
        vectors = vectors.index_select(0, words) if self.word_encoder is None else vectors
        if drop.rate and self.settings.word_dropout:
            vectors = vectors * (torch.rand_like(vectors[:, :1]) >= self.settings.word_dropout)
        spelling = self.characters(batch.characters, dropout=drop.rate * self.settings.char_dropout)
        rest = [vectors.new_zeros(len(words), 0)]
        for name, shape in self.inputs.items():
            values = batch.features[name]
            if shape.width:
                rest.append(self.features[feature_key(name)](values))
            else:
                one_hot = vectors.new_zeros(len(values), shape.n_values)
                rest.append(one_hot.scatter_(1, values[:, None], 1.0))
        rest += [] if context is None else [context]
        if self.word_encoder is None:
            return drop(torch.cat([vectors, spelling.index_select(0, words), *rest], dim=1)), None
        embedded = torch.cat([vectors, spelling], dim=1)
        encoded, of_states = self.word_encoder(embedded)
        of_words = drop_elements(torch.cat([embedded, encoded], dim=1), drop.rate)
        inputs = ByWord(of_words, words, drop(torch.cat(rest, dim=1)))
        return inputs, drop(of_states.index_select(0, words))


def _zero_embedding(n_rows: int, width: int) -> nn.Embedding:
    # A row that training never reaches then says nothing, instead of adding noise.
    return nn.Embedding.from_pretrained(torch.zeros(n_rows, width), freeze=False)

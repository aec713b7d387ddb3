"""The BiLSTM's input."""

import torch
from torch import Tensor, nn

from spacy_crfae.nn.char_cnn import CharCNN
from spacy_crfae.nn.placed import PlacedBatch
from spacy_crfae.nn.settings import NetworkSettings, Sizes


class Embed(nn.Module):
    """x_t = [word vector; characters; input features; contextual vector]

    A trained word embedding is added to the pretrained vector, or stands in for a missing table.
    """

    def __init__(self, *, settings: NetworkSettings, sizes: Sizes) -> None:
        super().__init__()
        self.settings = settings
        self.inputs = {i: shape for i, shape in enumerate(sizes.features) if shape.role != "target"}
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
                str(column): _zero_embedding(shape.n_values, shape.width)
                for column, shape in self.inputs.items()
                if shape.width
            }
        )
        # Of the word, each input feature, and the context.
        self.part_widths = [
            word_width + settings.char_filters,
            *(shape.width or shape.n_values for shape in self.inputs.values()),
            sizes.context_width,
        ]
        self.width = sum(self.part_widths)
        self.frozen_width = 0 if sizes.n_words else sizes.vector_width

    def forward(self, batch: PlacedBatch, context: Tensor | None, *, dropout: float) -> Tensor:
        """-> [tokens, width]"""
        words, vectors = batch.words, batch.vectors
        if self.words is not None:
            trained = self.words(batch.ids)
            vectors = trained + vectors if vectors.shape[1] else trained
        vectors = vectors.index_select(0, words)
        if dropout and self.settings.word_dropout:
            vectors = vectors * (torch.rand_like(vectors[:, :1]) >= self.settings.word_dropout)
        spelling = self.characters(batch.characters, dropout=dropout * self.settings.char_dropout)
        return self.join([vectors, spelling.index_select(0, words)], batch.features, context)

    def join(self, word_parts: list[Tensor], features: Tensor, context: Tensor | None) -> Tensor:
        parts = list(word_parts)
        for column, shape in self.inputs.items():
            if shape.width:
                parts.append(self.features[str(column)](features[:, column]))
            else:
                one_hot = parts[0].new_zeros(len(features), shape.n_values)
                parts.append(one_hot.scatter_(1, features[:, column, None], 1.0))
        return torch.cat(parts if context is None else [*parts, context], dim=1)


def _zero_embedding(n_rows: int, width: int) -> nn.Embedding:
    # A row that training never reaches then says nothing, instead of adding noise.
    return nn.Embedding.from_pretrained(torch.zeros(n_rows, width), freeze=False)

"""The one network that every architecture configures."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from spacy_crfae.batch import Batch
from spacy_crfae.nn.bilstm import BiLSTM
from spacy_crfae.nn.dropout import Dropout
from spacy_crfae.nn.embed import Embed
from spacy_crfae.nn.output import TagScorer
from spacy_crfae.nn.placed import PlacedBatch
from spacy_crfae.nn.pooling import DocumentPooling
from spacy_crfae.nn.reconstruction import Reconstruction
from spacy_crfae.nn.settings import NetworkSettings, Sizes
from spacy_crfae.nn.similarity import SimilarityClassifier


@dataclass(frozen=True)
class NetworkOutput:
    scores: Tensor  # [kept tokens, tags]
    entity_logits: Tensor | None  # [kept tokens, 2], from SAC
    reconstruction_loss: Tensor | None  # a scalar, in training


class Network(nn.Module):
    """BiLSTM-CNN-CRF (Ma and Hovy 2016), with reconstruction heads and SAC where configured."""

    def __init__(self, *, settings: NetworkSettings, sizes: Sizes) -> None:
        super().__init__()
        self.settings = settings
        self.embed = Embed(settings=settings, sizes=sizes)
        self.bilstm = BiLSTM(
            input_width=self.embed.width,
            width=settings.width,
            forget_bias=settings.forget_bias,
            frozen_width=self.embed.frozen_width,
        )
        state_width = scored_width = 2 * settings.width
        self.reconstruction = Reconstruction(
            width=state_width, features=sizes.features, loss=settings.reconstruction_loss
        )
        self.pooling = self.similarity = None
        if settings.pooling_width:
            self.pooling = DocumentPooling(state_width=state_width, width=settings.pooling_width)
            scored_width += settings.pooling_width
        if settings.similarity:
            self.similarity = SimilarityClassifier(
                input_width=self.embed.width, settings=settings.similarity
            )
            scored_width += settings.similarity.filters
        self.scorer = TagScorer(
            width=scored_width, n_labels=sizes.n_labels, edge_transitions=settings.edge_transitions
        )

    @property
    def device(self) -> torch.device:
        return self.scorer.weight.device

    def forward(
        self,
        batch: Batch,
        context: Tensor | None = None,
        *,
        dropout: float = 0.0,
        reconstruct: bool = False,
    ) -> NetworkOutput:
        """`context` is [the text's tokens, context width], from a tok2vec layer."""
        placed = PlacedBatch.from_batch(batch, self.device)
        runs, kept = placed.runs, placed.kept
        if context is not None:
            context = context.index_select(0, placed.sources)
        drop = Dropout(rate=dropout, locked=self.settings.locked_dropout, runs=runs)
        inputs = drop(self.embed(placed, context, dropout=dropout))
        states = drop(self.bilstm(inputs, runs.lengths, runs.by_step))  # [tokens, 2 * width]
        scored, entity_logits = [states], None
        if self.pooling is not None:
            scored.append(self.pooling(states, placed.echoes))
        if self.similarity is not None:
            verdict, entity_logits = self.similarity(inputs, runs, drop)
            scored.append(drop(verdict))
        return NetworkOutput(
            scores=self.scorer(torch.cat(scored, dim=1))[kept],
            entity_logits=None if entity_logits is None else entity_logits[kept].float(),
            reconstruction_loss=self.reconstruction(states, placed.features, runs)
            if reconstruct
            else None,
        )

"""The one network that every architecture configures: an encoder, and a head of CRF chains."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from spacy_crfae.batch import Batch, TagScores, WordInputs, Words
from spacy_crfae.nn.bilstm import BiLSTM, by_token
from spacy_crfae.nn.chain import TagScorer
from spacy_crfae.nn.device_batch import DeviceBatch
from spacy_crfae.nn.dropout import Dropout
from spacy_crfae.nn.embed import Embed
from spacy_crfae.nn.pooling import DocumentPooling
from spacy_crfae.nn.reconstruction import Reconstruction
from spacy_crfae.nn.similarity import SimilarityClassifier
from spacy_crfae.settings import NetworkSettings, Sizes, encoder_width


@dataclass(frozen=True)
class NetworkOutput:
    chains: list[Tensor]  # [scored tokens, tags] for each chain
    entity_logits: Tensor | None  # [scored tokens, 2], from SAC
    reconstruction_loss: Tensor | None  # a scalar, in training


class Encoding(NamedTuple):
    values: Tensor  # [tokens, encoder width]: the states, then any pooling and SAC's output
    first_states: Tensor  # [tokens, 2 * width], of the only layer whose directions are apart
    entity_logits: Tensor | None  # [tokens, 2], from SAC


class Encoder(nn.Module):
    """The BiLSTM-CNN of Ma and Hovy 2016, with pooling and SAC where they are configured.

    Each further layer adds its states to those that it reads.
    """

    def __init__(self, *, settings: NetworkSettings, sizes: Sizes) -> None:
        super().__init__()
        self.locked_dropout = settings.locked_dropout
        self.embed = Embed(settings=settings, sizes=sizes)
        self.bilstm = BiLSTM(
            input_width=self.embed.width, width=settings.width, forget_bias=settings.forget_bias
        )
        self.upper_layers = nn.ModuleList(
            BiLSTM(
                input_width=2 * settings.width,
                width=settings.width,
                forget_bias=settings.forget_bias,
            )
            for _ in range(settings.depth - 1)
        )
        self.pooling = self.similarity = None
        if width := settings.pooling_width:
            self.pooling = DocumentPooling(state_width=2 * settings.width, width=width)
        if sac := settings.similarity:
            self.similarity = SimilarityClassifier(input_width=self.embed.width, settings=sac)

    def forward(self, batch: DeviceBatch, context: Tensor | None, *, dropout: float) -> Encoding:
        sequences = batch.sequences
        drop = Dropout(rate=dropout, locked=self.locked_dropout, sequences=sequences)
        inputs, of_words = self.embed(batch, context, drop)
        trained = self.embed.trained_columns(context)
        first = drop(self.bilstm(inputs, sequences.lengths, sequences.by_step, trained=trained))
        states = first if of_words is None else first + of_words
        for layer in self.upper_layers:
            states = states + drop(layer(states, sequences.lengths, sequences.by_step))
        parts, entity_logits = [states], None
        if self.pooling is not None:
            parts.append(self.pooling(states, batch.pool_groups))
        if self.similarity is not None:
            judged, entity_logits = self.similarity(by_token(inputs), sequences, drop)
            parts.append(drop(judged))
        return Encoding(torch.cat(parts, dim=1), first, entity_logits)


class Network(nn.Module):
    """Its parameters have the names of the arrays in `model/weights.py`."""

    def __init__(self, *, settings: NetworkSettings, sizes: Sizes) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = Encoder(settings=settings, sizes=sizes)
        self.reconstruction = Reconstruction(settings=settings, targets=sizes.targets)
        width, has_edges = encoder_width(settings), settings.edge_transitions
        self.chains = nn.ModuleList(
            TagScorer(width=width, n_labels=n_labels, edge_transitions=has_edges)
            for n_labels in sizes.chain_labels
        )

    @classmethod
    def from_arrays(
        cls, arrays: dict[str, np.ndarray], *, settings: NetworkSettings, sizes: Sizes
    ) -> "Network":
        with torch.random.fork_rng(devices=[]):  # the random weights are thrown away
            network = cls(settings=settings, sizes=sizes)
        network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return network

    def to_arrays(self) -> dict[str, np.ndarray]:
        """On the CPU, these share the parameters' memory."""
        return {name: value.detach().cpu().numpy() for name, value in self.named_parameters()}

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def scorers(self) -> list[TagScorer]:
        return [chain for chain in self.chains if isinstance(chain, TagScorer)]

    def transitions(self) -> list[Tensor]:
        return [scorer.transitions() for scorer in self.scorers]

    def forward(
        self,
        batch: Batch,
        words: WordInputs,
        context: Tensor | None = None,
        *,
        dropout: float = 0.0,
        reconstruct: bool = False,
    ) -> NetworkOutput:
        """`context` is [the text's tokens, context width], from a tok2vec layer."""
        placed = DeviceBatch.from_batch(batch, words, self.device)
        if context is not None:
            context = context.index_select(0, placed.sources)
        encoded, first_states, entity_logits = self.encoder(placed, context, dropout=dropout)
        loss = None
        if reconstruct:
            loss = self.reconstruction(encoded, first_states, placed.features, placed.sequences)
        return NetworkOutput(
            chains=[chain(encoded)[placed.scored] for chain in self.chains],
            entity_logits=None if entity_logits is None else entity_logits[placed.scored].float(),
            reconstruction_loss=loss,
        )

    @torch.inference_mode()
    def predict(
        self, batch: Batch, look_up: Callable[[Words], WordInputs], context: Any
    ) -> TagScores:
        """A GPU's counterpart of `inference.network.CpuScorer`. `context` may be CuPy's array."""
        if context is not None:
            context = torch.as_tensor(context, device=self.device)
        output = self(batch, look_up(batch.words), context)
        logits = None if output.entity_logits is None else output.entity_logits.cpu().numpy()
        return TagScores([scores.cpu().numpy() for scores in output.chains], logits)

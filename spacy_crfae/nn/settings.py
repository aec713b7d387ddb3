"""What a config chooses, and what the data decides, about the network. See docs/settings.md."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["input", "target", "both"]
ReconstructionLoss = Literal["softmax", "sigmoid"]
SimilarityVariant = Literal["similarity", "bilstm", "scores"]


@dataclass(frozen=True, kw_only=True)
class SimilaritySettings:
    variant: SimilarityVariant
    weight: float
    filters: int
    tag_width: int
    position_width: int


@dataclass(frozen=True, kw_only=True)
class NetworkSettings:
    width: int
    forget_bias: float
    word_width: int
    word_dropout: float
    char_width: int
    char_filters: int
    char_relu: bool
    char_dropout: bool
    locked_dropout: bool
    edge_transitions: bool
    pooling_width: int
    reconstruction_loss: ReconstructionLoss = "softmax"
    similarity: SimilaritySettings | None = None


@dataclass(frozen=True, kw_only=True)
class FeatureShape:
    n_values: int
    role: Role
    weight: float
    width: int  # 0 for one-hot
    match_weight: float = 1.0  # of every value but 0, in the reconstruction loss


@dataclass(frozen=True, kw_only=True)
class Sizes:
    n_labels: int
    n_characters: int
    n_words: int  # 0 if no word embedding is trained
    vector_width: int
    context_width: int
    features: tuple[FeatureShape, ...]

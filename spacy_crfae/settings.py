"""What a config chooses, and what the data decides, about the network. See docs/reference.md."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["input", "target", "both"]
ReconstructionLoss = Literal["softmax", "sigmoid"]
SimilarityVariant = Literal["similarity", "bilstm", "scores"]

# Added to the total weight of a word's other occurrences, so that weak evidence counts for little.
POOLING_SMOOTHING = 0.1
# SAC's three paths, by the neighbours that each convolution reads. Path k has k convolutions.
SAC_WINDOWS = ((0,), (0, 1), (-1, 0, 1))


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
    depth: int = 1
    word_encoder_width: int = 0
    reconstruction_loss: ReconstructionLoss = "softmax"
    from_context: frozenset[str] = frozenset()  # the targets that are recovered without their token
    similarity: SimilaritySettings | None = None


@dataclass(frozen=True, kw_only=True)
class FeatureShape:
    n_values: int
    role: Role
    weight: float
    width: int  # 0 for one-hot
    match_weight: float = 1.0  # of every value but 0, in the reconstruction loss
    is_dense: bool = False  # a target of `n_values` numbers, and not a class


@dataclass(frozen=True, kw_only=True)
class Sizes:
    chain_labels: tuple[int, ...]  # how many labels each chain has; flat NER has one chain
    n_characters: int
    n_words: int  # 0 if no word embedding is trained
    vector_width: int
    context_width: int
    features: dict[str, FeatureShape]
    # Whether a deeper chain also has the entities above it that hold no other. Format 2's have not.
    repeats_innermost: bool = False

    @property
    def inputs(self) -> dict[str, FeatureShape]:
        return {name: shape for name, shape in self.features.items() if shape.role != "target"}

    @property
    def targets(self) -> dict[str, FeatureShape]:
        return {name: shape for name, shape in self.features.items() if shape.role != "input"}


def embedded_width(settings: NetworkSettings, sizes: Sizes) -> int:
    """The width of a word's vector and spelling, which the word encoder reads."""
    return (sizes.vector_width or settings.word_width) + settings.char_filters


def encoded_word_width(settings: NetworkSettings) -> int:
    """The width of what the word encoder adds to the BiLSTM's input."""
    return -(-settings.word_encoder_width // 4)


def input_widths(settings: NetworkSettings, sizes: Sizes) -> list[int]:
    """The parts of a token's input: its word, each input feature, and its contextual vector."""
    word = embedded_width(settings, sizes) + encoded_word_width(settings)
    features = [shape.width or shape.n_values for shape in sizes.inputs.values()]
    return [word, *features, sizes.context_width]


def encoder_width(settings: NetworkSettings) -> int:
    """The width of what the head reads: the BiLSTM's states, the pooling and SAC's output."""
    sac_width = settings.similarity.filters if settings.similarity else 0
    return 2 * settings.width + settings.pooling_width + sac_width


def target_input_width(settings: NetworkSettings, target: FeatureShape) -> int:
    """A dense target is recovered from the pooling too, which pretraining thus reaches."""
    return 2 * settings.width + settings.pooling_width * target.is_dense


def feature_key(name: str) -> str:
    """A feature's name inside an array's name, where a dot would start another level."""
    return "feature_" + name.replace("%", "%25").replace(".", "%2E")

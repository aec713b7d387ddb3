"""The model itself: named arrays, and the sizes that say how they fit together.

encoder.*          the embeddings, the word encoder, the BiLSTM's layers, the pooling and SAC
chains.N.*         the head: each chain's tag scores and transitions
reconstruction.*   the auto-encoder's layers, which only training reads
"""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from spacy_crfae import tags
from spacy_crfae.crf.transitions import Transitions
from spacy_crfae.inference.packed import within
from spacy_crfae.settings import (
    SAC_WINDOWS,
    FeatureShape,
    NetworkSettings,
    SimilaritySettings,
    Sizes,
    embedded_width,
    encoded_word_width,
    encoder_width,
    feature_key,
    input_widths,
    target_input_width,
)

Shapes = dict[str, tuple[int, ...]]
WORD_ENCODER = "encoder.embed.word_encoder"

# A new label's tags start as copies of O that score this much less.
_NEW_TAG_HANDICAP = 8.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Weights:
    settings: NetworkSettings
    sizes: Sizes
    arrays: dict[str, np.ndarray]  # float32

    def to_dict(self) -> dict[str, Any]:
        """The settings are left out, because the pipeline's config holds them."""
        arrays = {name: _smallest(array) for name, array in self.arrays.items()}
        return {"sizes": asdict(self.sizes), "arrays": arrays}

    def in_half_precision(self) -> "Weights":
        """The nearest weights that are saved in half the space."""
        arrays = {name: a.astype(np.float16).astype(np.float32) for name, a in self.arrays.items()}
        return replace(self, arrays=arrays)

    @classmethod
    def from_dict(cls, saved: dict[str, Any], settings: NetworkSettings) -> "Weights":
        features = {name: FeatureShape(**one) for name, one in saved["sizes"]["features"].items()}
        chain_labels = tuple(saved["sizes"]["chain_labels"])
        sizes = Sizes(**{**saved["sizes"], "features": features, "chain_labels": chain_labels})
        expected = array_shapes(settings, sizes)
        found = {name: array.shape for name, array in saved["arrays"].items()}
        for name in sorted(expected.keys() | found.keys()):
            if found.get(name) != expected.get(name):
                raise ValueError(f"{name} should be {expected.get(name)}, not {found.get(name)}")
        arrays = {name: one.astype(np.float32, copy=False) for name, one in saved["arrays"].items()}
        return cls(settings=settings, sizes=sizes, arrays=arrays)

    @cached_property
    def transitions(self) -> list[Transitions]:
        matrices = []
        for i, n_labels in enumerate(self.sizes.chain_labels):
            moves = self.arrays[f"chains.{i}.moves"].astype(np.float64)
            if not self.settings.edge_transitions:
                moves[-1] = moves[:, -1] = 0.0
            matrices.append(np.where(tags.legal_transitions(n_labels), moves, -np.inf))
        return list(map(Transitions, matrices))

    def with_new_label(self, chain: int = 0) -> "Weights":
        """The same model with one more label, which no best path takes until it is trained."""
        names = [f"chains.{chain}.{name}" for name in ("weight", "bias", "moves")]
        weight, bias, moves = (self.arrays[name] for name in names)
        n_tags, counts = len(bias), list(self.sizes.chain_labels)
        rows = [*range(n_tags), *[tags.OUTSIDE] * tags.TAGS_PER_LABEL]
        grown = weight[rows], bias[rows], moves[np.ix_([*rows, n_tags], [*rows, n_tags])]
        grown[1][n_tags:] -= _NEW_TAG_HANDICAP
        counts[chain] += 1
        arrays = self.arrays | dict(zip(names, grown, strict=True))
        return replace(self, sizes=replace(self.sizes, chain_labels=tuple(counts)), arrays=arrays)

    def with_new_chain(self) -> "Weights":
        """The same model with one more depth of entities, as a copy of its deepest."""
        counts = self.sizes.chain_labels
        last = within(self.arrays, f"chains.{len(counts) - 1}")
        added = {f"chains.{len(counts)}.{name}": array.copy() for name, array in last.items()}
        sizes = replace(self.sizes, chain_labels=(*counts, counts[-1]), repeats_innermost=True)
        return replace(self, sizes=sizes, arrays=self.arrays | added)


def array_shapes(settings: NetworkSettings, sizes: Sizes) -> Shapes:
    """Every array that such a network has."""
    input_width, states = sum(input_widths(settings, sizes)), 2 * settings.width
    shapes = _lstm("encoder.bilstm", input_width, settings.width)
    for i in range(settings.depth - 1):
        shapes |= _lstm(f"encoder.upper_layers.{i}", states, settings.width)
    if hidden := settings.word_encoder_width:
        shapes |= _linear(f"{WORD_ENCODER}.hidden", embedded_width(settings, sizes), hidden)
        shapes |= _linear(f"{WORD_ENCODER}.to_input", hidden, encoded_word_width(settings))
        shapes |= _linear(f"{WORD_ENCODER}.to_states", hidden, states)
    shapes["encoder.embed.characters.embed.weight"] = sizes.n_characters, settings.char_width
    window = 3 * settings.char_width
    shapes |= _linear("encoder.embed.characters.convolve", window, settings.char_filters)
    if sizes.n_words:
        word_width = sizes.vector_width or settings.word_width
        shapes["encoder.embed.words.weight"] = sizes.n_words, word_width
    for name, one in sizes.inputs.items():
        if one.width:
            shapes[f"encoder.embed.features.{feature_key(name)}.weight"] = one.n_values, one.width
    if settings.pooling_width:
        shapes |= _linear("encoder.pooling.weigh", states, 1)
        shapes |= _linear("encoder.pooling.hidden", 2 * states, settings.pooling_width)
    if settings.similarity:
        sac = _similarity(input_width, settings.similarity)
        shapes |= {f"encoder.similarity.{name}": shape for name, shape in sac.items()}
    for name, one in sizes.targets.items():
        read = target_input_width(settings, one)
        shapes |= _linear(f"reconstruction.heads.{feature_key(name)}", read, one.n_values)
    for i, n_tags in enumerate(map(tags.count_tags, sizes.chain_labels)):
        shapes |= _linear(f"chains.{i}", encoder_width(settings), n_tags)
        shapes[f"chains.{i}.moves"] = n_tags + 1, n_tags + 1
    return shapes


def _smallest(array: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        halves = array.astype(np.float16)
    return halves if np.array_equal(halves, array) else array


def _similarity(input_width: int, settings: SimilaritySettings) -> Shapes:
    filters, input_width = settings.filters, input_width + settings.position_width
    if settings.variant == "bilstm":
        shapes = _lstm("encode.bilstm", input_width, filters)
        shapes |= _linear("encode.merge", 2 * filters, filters)
    else:
        shapes = _linear("encode.merge", len(SAC_WINDOWS) * filters, filters)
        convolutions = {"encode.stem": input_width}
        for i, window in enumerate(SAC_WINDOWS):
            for j in range(len(window)):
                convolutions[f"encode.paths.{i}.{j}"] = len(window) * filters
        for name, width in convolutions.items():
            shapes |= _linear(f"{name}.linear", width, filters)
            shapes[f"{name}.scale"] = shapes[f"{name}.shift"] = (filters,)
    if settings.variant == "scores":
        return shapes | _linear("project", filters, 2) | _linear("output", filters + 2, filters)
    shapes["project.weight"] = settings.tag_width, filters
    shapes["tag_vectors"] = 2, settings.tag_width
    return shapes | _linear("output", filters + settings.tag_width, filters)


def _linear(name: str, inputs: int, outputs: int) -> Shapes:
    return {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}


def _lstm(name: str, inputs: int, width: int) -> Shapes:
    columns = {"weight_ih": (inputs,), "weight_hh": (width,), "bias_ih": (), "bias_hh": ()}
    return {
        f"{name}.lstm.{kind}_l0{direction}": (4 * width, *rest)
        for kind, rest in columns.items()
        for direction in ("", "_reverse")
    }

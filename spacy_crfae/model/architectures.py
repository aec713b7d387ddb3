"""The registered architectures: a base tagger, and two extensions that wrap it or each other.

docs/reference.md explains the arguments.
"""

import copy
from dataclasses import replace
from typing import Any

from thinc.api import Model

from spacy_crfae.errors import InputError
from spacy_crfae.features.extract import Extractor
from spacy_crfae.features.kinds import DEFAULT_FEATURES, Feature
from spacy_crfae.features.lexicon import Lexicon
from spacy_crfae.model.layer import create_layer, get_extractor, get_lexicon, get_shim
from spacy_crfae.settings import (
    NetworkSettings,
    ReconstructionLoss,
    SimilaritySettings,
    SimilarityVariant,
)


def build_bilstm_crf(
    *,
    width: int = 200,
    depth: int = 1,
    word_encoder_width: int = 0,
    forget_bias: float = 1.0,
    word_width: int = 64,
    word_dropout: float = 0.05,
    fine_tune_vectors: bool = False,
    recase: bool = True,
    char_width: int = 30,
    char_filters: int = 50,
    char_relu: bool = False,
    char_dropout: bool = False,
    max_characters: int = 20,
    locked_dropout: bool = True,
    edge_transitions: bool = True,
    pooling_width: int = 128,
    tok2vec: Model | None = None,
) -> Model:
    """BiLSTM-CNN-CRF (Ma and Hovy 2016)."""
    _require_positive(
        width=width,
        depth=depth,
        word_width=word_width,
        char_width=char_width,
        char_filters=char_filters,
        max_characters=max_characters,
    )
    _require_not_negative(pooling_width=pooling_width, word_encoder_width=word_encoder_width)
    if not 0 <= word_dropout <= 1:
        raise InputError(f"`word_dropout` must be from 0 to 1; got {word_dropout}.")
    settings = NetworkSettings(
        width=width,
        depth=depth,
        word_encoder_width=word_encoder_width,
        forget_bias=forget_bias,
        word_width=word_width,
        word_dropout=word_dropout,
        char_width=char_width,
        char_filters=char_filters,
        char_relu=char_relu,
        char_dropout=char_dropout,
        locked_dropout=locked_dropout,
        edge_transitions=edge_transitions,
        pooling_width=pooling_width,
    )
    lexicon = Lexicon(max_characters=max_characters, fine_tune_vectors=fine_tune_vectors)
    return create_layer(settings, Extractor(configured={}, recase=recase), lexicon, tok2vec)


def build_crfae(
    *, base: Model, features: dict[str, Any] | None = None, loss: ReconstructionLoss = "softmax"
) -> Model:
    """Add hand-crafted features, as inputs and as reconstruction targets (Wu et al. 2018)."""
    if features is not None:
        # A null entry lets a command-line override switch one feature off.
        features = {name: features[name] for name in sorted(features) if features[name] is not None}
        for name, feature in features.items():
            if not isinstance(feature, Feature):
                raise InputError(
                    f"The feature '{name}' needs a line such as "
                    '@misc = "spacy-crfae.AttributeFeature.v1".'
                )
    chosen = DEFAULT_FEATURES if features is None else features
    from_context = frozenset(name for name, feature in chosen.items() if feature.from_context)
    model = _extend(base, reconstruction_loss=loss, from_context=from_context)
    get_extractor(model).configured = features
    return model


def build_sac(
    *,
    base: Model,
    variant: SimilarityVariant = "similarity",
    weight: float = 0.05,
    filters: int = 96,
    tag_width: int = 25,
    position_width: int = 0,
) -> Model:
    """Add the similarity-based auxiliary classifier (Xiao et al. 2019)."""
    _require_positive(filters=filters, tag_width=tag_width)
    _require_not_negative(weight=weight, position_width=position_width)
    similarity = SimilaritySettings(
        variant=variant,
        weight=weight,
        filters=filters,
        tag_width=tag_width,
        position_width=position_width,
    )
    return _extend(base, similarity=similarity)


def _extend(base: Model, **changes: Any) -> Model:
    settings = replace(get_shim(base).settings, **changes)
    extractor, lexicon = copy.copy(get_extractor(base)), copy.copy(get_lexicon(base))
    return create_layer(settings, extractor, lexicon, base.maybe_get_ref("tok2vec"))


def _require_positive(**sizes: int) -> None:
    for name, size in sizes.items():
        if size < 1:
            raise InputError(f"`{name}` must be 1 or more; got {size}.")


def _require_not_negative(**values: float) -> None:
    for name, value in values.items():
        if value < 0:
            raise InputError(f"`{name}` cannot be negative; got {value}.")

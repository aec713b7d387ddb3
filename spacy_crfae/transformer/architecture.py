"""`spacy-crfae.Transformer.v1`: a Hugging Face encoder for a network's `tok2vec` slot."""

from thinc.api import Model

from spacy_crfae.errors import InputError
from spacy_crfae.libraries import require


def build_transformer(
    *,
    name: str = "FacebookAI/roberta-base",
    layers: list[int] | None = None,
    window: int = 400,
    fine_tune: bool = False,
    learn_rate_scale: float = 0.01,
) -> Model:
    """docs/reference.md explains the arguments."""
    require("torch", to="run a transformer")
    require("spacy_transformers", to="run a transformer")
    if window < 16 or (layers is not None and min(layers, default=0) < 1):
        raise InputError("`window` must be 16 or more, and `layers` a list of numbers from 1.")
    from spacy_crfae.transformer.layer import create_layer

    return create_layer(
        name=name,
        layers=layers,
        window=window,
        fine_tune=fine_tune,
        learn_rate_scale=learn_rate_scale,
    )

"""An encoder's states as a target in a training's config."""

from typing import Any

from thinc.api import Config

from spacy_crfae.workflow.presets import NAME, layer_with

STATES, STATES_FEATURE = "states", "spacy-crfae.StatesFeature.v1"
_CRFAE = "spacy-crfae.CRFAE.v1"


def default_encoder(lang: str) -> str:
    return "FacebookAI/roberta-base" if lang == "en" else "FacebookAI/xlm-roberta-base"


def states_of(config: Config, name: str = NAME) -> dict[str, Any] | None:
    """Return the block of the feature that is an encoder's states, if there is one."""
    features = layer_with("features", config, name).get("features") or {}
    blocks = (one for one in features.values() if one and one.get("@misc") == STATES_FEATURE)
    return next(blocks, None)


def has_targets(config: Config) -> bool:
    """Whether the model reconstructs any feature, which is all that it can do with raw text."""
    features = layer_with("features", config).get("features", {})
    return features is None or any(one and one.get("role") != "input" for one in features.values())


def add_feature(config: Config, name: str, block: dict[str, Any]) -> None:
    """A model with no features becomes a CRF-AE."""
    component = config["components"][NAME]
    if "features" not in layer_with("features", config):
        component["model"] = {"@architectures": _CRFAE, "base": component["model"], "features": {}}
    layer_with("features", config)["features"][name] = block

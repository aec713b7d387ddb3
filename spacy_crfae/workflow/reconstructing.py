"""An encoder's states as a target in a training's config."""

from typing import Any

from thinc.api import Config

from spacy_crfae.workflow.presets import NAME, layer_with

STATES, STATES_FEATURE = "states", "spacy-crfae.StatesFeature.v1"


def default_encoder(lang: str) -> str:
    return "FacebookAI/roberta-base" if lang == "en" else "FacebookAI/xlm-roberta-base"

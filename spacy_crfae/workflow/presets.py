"""The training configs that ship with the package: `baseline`, and overlays on it.

An overlay names what it extends, and gives only what differs. A null takes an inherited setting
away. Another architecture wraps the inherited one, and any other function replaces it.
"""

from importlib import resources
from typing import Any

from spacy import util
from thinc.api import Config

from spacy_crfae.errors import InputError
from spacy_crfae.libraries import is_installed

TAGGER_SOURCE = "en_core_web_sm"
NAME = "crfae_ner"  # of the component in every preset

Block = dict[str, Any]


def preset_names() -> list[str]:
    found = resources.files("spacy_crfae.configs").iterdir()
    return sorted(file.name.removesuffix(".cfg") for file in found if file.name.endswith(".cfg"))


def preset_text(name: str) -> str:
    if name not in preset_names():
        raise InputError(f"There is no preset '{name}'. Use one of {', '.join(preset_names())}.")
    return (resources.files("spacy_crfae.configs") / f"{name}.cfg").read_text(encoding="utf-8")


def load_preset(name: str, lang: str = "en") -> tuple[Config, list[str]]:
    """Return the whole config without what the language or the install rules out, and notes."""
    whole: Block = {}
    for overlay in _overlays(name).values():
        whole = _overlaid(whole, overlay)
    config = Config(whole, is_interpolated=False, section_order=util.CONFIG_SECTION_ORDER)
    config["nlp"]["lang"] = lang
    features, notes = layer_with("features", config).get("features", {}), []
    if "tagger" in config["components"] and not (lang == "en" and util.is_package(TAGGER_SOURCE)):
        del config["components"]["tagger"], features["tag"]
        config["nlp"].update(pipeline=[NAME], disabled=[])
        config["training"].update(frozen_components=[], score_weights={})
        cause = f"{TAGGER_SOURCE} is not installed" if lang == "en" else "its tagger is English"
        notes.append(f"Left out the preset's part-of-speech feature: {cause}.")
    if lang != "en" and features.pop("gazetteer", None):
        notes.append("Left out the preset's gazetteer, which is English.")
    if "states" in features and not is_installed("spacy_transformers"):
        del features["states"]
        notes.append("Left out the preset's dense target, which needs the `transformers` extra.")
    return config, notes


def layer_with(key: str, config: Config, name: str = NAME) -> Block:
    """Follow `base` down to the architecture that has this setting, or to the innermost."""
    model = config["components"][name]["model"]
    while key not in model and "base" in model:
        model = model["base"]
    return model


def _overlays(name: str) -> dict[str, Block]:
    """List the preset's files from `baseline` upwards, each of them once."""
    own = util.load_config_from_str(preset_text(name), interpolate=False)
    found: dict[str, Block] = {}
    for parent in own.pop("preset", {}).get("extends", []):
        found |= _overlays(parent)
    return found | {name: own}


def _overlaid(under: Block, over: Block) -> Block:
    if any(key.startswith("@") and under.get(key, kind) != kind for key, kind in over.items()):
        under = {"base": under} if "@architectures" in over else {}
    merged = dict(under)
    for key, value in over.items():
        if value is None and key in under:
            del merged[key]
        elif isinstance(value, dict) and isinstance(under.get(key), dict):
            merged[key] = _overlaid(under[key], value)
        else:
            merged[key] = value
    return merged

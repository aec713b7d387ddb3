"""A config that starts from a trained pipeline."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import srsly
from spacy import util
from thinc.api import Config

from spacy_crfae.errors import InputError
from spacy_crfae.features.kinds import DEFAULT_FEATURES, AttributeFeature
from spacy_crfae.pipeline.base import component_name, not_a_pipeline
from spacy_crfae.pipeline.credits import pipeline_folder
from spacy_crfae.pipeline.trained_on import READY_NAME
from spacy_crfae.workflow.presets import NAME, layer_with

# These set entities, or read them. A new model must not come to rely on them.
_LEFT_BEHIND = ("crfae_ner", "ner", "beam_ner", "entity_ruler", "span_ruler", "entity_linker")
_PREDICTION_SETTINGS = ("precision", "mixed_precision", "threads", "entity_bonus", "overwrite")


def find_base(choice: str | None, lang: str, *, may_default: bool) -> str | None:
    """Return the installed pipeline or the path that a --base option stands for."""
    if choice is None:
        ready = f"{lang}_{READY_NAME}"
        return ready if may_default and util.is_package(ready) else None
    if choice == "none":
        return None
    base = str(Path(choice).resolve()) if choice and Path(choice).exists() else choice
    config = read_config(base)
    if (spoken := config["nlp"]["lang"]) != lang:
        raise InputError(f"The base '{choice}' is for {spoken}, not {lang}. Leave --lang out.")
    component_name(config, choice)
    return base


def is_nested(base: str, component: str | None) -> bool:
    config = read_config(base)
    return bool(config["components"][component_name(config, base, component)].get("nested"))


def is_pretrained(base: str) -> bool:
    """Whether it has the network that `pretrain` builds."""
    config = read_config(base)
    layer = layer_with("word_encoder_width", config, component_name(config, base))
    return bool(layer.get("word_encoder_width"))


def has_labels(base: str) -> bool:
    meta: Any = srsly.read_json(pipeline_folder(base) / "meta.json")
    return bool(meta.get("labels", {}).get(component_name(read_config(base), base)))


def start_from(config: Config, base: str, *, takes_model: bool) -> None:
    """With `takes_model`, `config` gets the base's model, its settings and what comes before it."""
    config["paths"]["base"] = base
    if not takes_model:
        return
    saved = read_config(base)
    name, pipeline = component_name(saved, base), saved["nlp"]["pipeline"]
    theirs = saved["components"][name]
    config["components"][NAME].update(
        {key: theirs[key] for key in _PREDICTION_SETTINGS if key in theirs},
        model=_inherited(theirs["model"], base),
    )
    config["nlp"]["batch_size"] = saved["nlp"]["batch_size"]
    earlier = [
        other
        for other in pipeline[: pipeline.index(name)]
        if other not in saved["nlp"]["disabled"]
        and saved["components"][other].get("factory") not in _LEFT_BEHIND
    ]
    if not earlier:
        return
    config["components"].update({other: {"source": base} for other in earlier})
    config["nlp"]["pipeline"] = [*earlier, NAME]
    weights = [
        key for key in saved["training"]["score_weights"] if not key.startswith(("ents_", "spans_"))
    ]
    factories = {other: saved["components"][other].get("factory") for other in earlier}
    config["training"].update(
        frozen_components=earlier,
        annotating_components=[o for o in earlier if factories[o] in ("tok2vec", "transformer")],
        score_weights=dict.fromkeys(weights),
    )
    meta: Any = srsly.read_json(pipeline_folder(base) / "meta.json")
    if meta.get("vectors", {}).get("vectors"):  # which those components may read
        config["initialize"]["vectors"] = base


def _inherited(model: dict[str, Any], base: str) -> dict[str, Any]:
    """Only input features are kept, and gazetteers keep their saved entries in place of files."""
    model = dict(model)
    if "base" in model:
        model["base"] = _inherited(model["base"], base)
    if model["@architectures"] == "spacy-crfae.CRFAE.v1":
        features = model.get("features")
        model["features"] = {
            name: {k: v for k, v in feature.items() if k not in ("builtin", "lists", "patterns")}
            for name, feature in (_chosen_features(base) if features is None else features).items()
            if feature and feature.get("role") != "target"
        }
    return model


def _chosen_features(base: str) -> dict[str, Any]:
    """Spell out the features that a base chose for itself, which only its tables record."""
    tables = pipeline_folder(base) / component_name(read_config(base), base) / "tables"
    saved: Any = srsly.read_msgpack(tables)
    chosen = {}
    for name, _ in saved["features"]:
        feature = DEFAULT_FEATURES[name]
        kind = "Attribute" if isinstance(feature, AttributeFeature) else "Gazetteer"
        chosen[name] = {"@misc": f"spacy-crfae.{kind}Feature.v1", **asdict(feature)}
    return chosen


def read_config(base: str) -> Config:
    try:
        return util.load_config(pipeline_folder(base) / "config.cfg", interpolate=True)
    except OSError as error:
        raise not_a_pipeline(base, error) from None

"""A variant's training config, put together from the presets' parts."""

import functools
import inspect
import operator
from dataclasses import dataclass, field
from typing import Any

from spacy import registry
from thinc.api import Config

from spacy_crfae.corpus.report import Counts
from spacy_crfae.errors import InputError
from spacy_crfae.experiments.plans import EVERY_FEATURE, WU, XIAO, Variant
from spacy_crfae.workflow.presets import fit_to_corpus, load_preset

_MODEL = "components.crfae_ner.model."
# The presets have these, and neither paper does. Finished runs are known by a hash without them.
_LEFT_OUT = (
    "paths.raw_text",
    "paths.base",
    "corpora.train.raw_text",
    "components.crfae_ner.soft_spans_key",
    "components.crfae_ner.self_training_from",
    "components.crfae_ner.vary_case",
    "initialize.components.crfae_ner.base",
)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A recipe holds the settings that all the variants of one experiment share."""

    lang: str = "en"
    # This names the preset with a paper's own settings, or is None for the fast recipe.
    paper: str | None = None
    steps: int | None = None
    encoder: str | None = None
    # The keys are dotted names, such as training.dropout.
    overrides: dict[str, Any] = field(default_factory=dict)


def missing_feature(variant: Variant, lang: str) -> str | None:
    """Name the feature that this variant is about, if this language or install lacks it."""
    subject = variant.without or (variant.weight and variant.weight[0])
    if subject == EVERY_FEATURE:
        return None
    # The parser comes with the tagger.
    needed = "tag" if variant.with_dependencies else subject
    return needed if needed and needed not in _model(_preset("crfae", lang))["features"] else None


def make_config(variant: Variant, recipe: Recipe, size: Counts) -> Config:
    lang, paper = recipe.lang, recipe.paper
    config = _preset(paper or ("transformer" if variant.is_contextual else "crfae"), lang)
    model = _model(config)
    while "base" in model:
        model = model["base"]
    if variant.is_contextual:
        encoder = _model(_preset("transformer", lang))["base"]["base"]["tok2vec"]
        model["tok2vec"] = {**encoder, "name": recipe.encoder or encoder["name"]}
    features = {}
    if variant.role:
        model = {**_model(_preset(WU if paper else "crfae", lang)), "base": model}
        features = model["features"] = _features(variant, model["features"])
    if variant.sac:
        sac = _model(_preset(XIAO if paper else "sac", lang))
        model = {**sac, "base": model, "variant": variant.sac}
        if variant.is_contextual and paper:
            model["position_width"] = 0  # as Xiao et al. have it with ELMo
    config["components"]["crfae_ner"]["model"] = model
    _source_components(config, features, lang)
    fit_to_corpus(config, size, steps=recipe.steps)
    for name, value in recipe.overrides.items():
        override(config, _in_its_architecture(config, name), value)
    return config


def _in_its_architecture(config: Config, name: str) -> str:
    """Follow `base` down to the architecture that takes a setting, whose depth varies."""
    if not name.startswith(_MODEL):
        return name
    setting, model, prefix = name.removeprefix(_MODEL), _model(config), _MODEL
    while "base" in model:
        build = registry.architectures.get(model["@architectures"])
        if setting.split(".")[0] in (*model, *inspect.signature(build).parameters):
            break
        model, prefix = model["base"], f"{prefix}base."
    return prefix + setting


def _features(variant: Variant, features: dict[str, Any]) -> dict[str, Any]:
    if variant.with_dependencies:
        features["dep"] = {**features["tag"], "attr": "DEP"}
    swept, weight = variant.weight or (EVERY_FEATURE, 1.0)
    return {
        name: {
            **{key: value for key, value in feature.items() if key != "from_context"},
            "role": variant.role,
            "weight": weight if swept in (name, EVERY_FEATURE) else 1.0,
        }
        for name, feature in features.items()
        if name != variant.without
    }


def _source_components(config: Config, features: dict[str, Any], lang: str) -> None:
    """Give the pipeline the tagger and the parser if its features need them, and not otherwise."""
    donor, training = _preset("crfae", lang), config["training"]
    sourced = [name for name, key in (("tagger", "tag"), ("parser", "dep")) if key in features]
    config["components"] = {
        **{name: dict(donor["components"]["tagger"]) for name in sourced},
        "crfae_ner": config["components"]["crfae_ner"],
    }
    config["nlp"]["pipeline"] = [*sourced, "crfae_ner"]
    training.pop("frozen_components", None)
    training.pop("score_weights", None)
    if sourced:
        training["frozen_components"] = sourced
        training["score_weights"] = donor["training"]["score_weights"]
    if "parser" in sourced:
        training["score_weights"].update(dict.fromkeys(["dep_uas", "dep_las", "sents_f"]))


def override(config: Config, name: str, value: Any) -> None:
    *sections, key = name.split(".")
    section: Any = config
    for part in sections:
        section = section.get(part) if isinstance(section, dict) else None
    if not sections or not isinstance(section, dict):
        raise InputError(f"--set {name} names no section that every variant's config has.")
    section[key] = value


def _preset(name: str, lang: str) -> Config:
    config, _ = load_preset(name, lang)
    for dotted in _LEFT_OUT:
        *sections, key = dotted.split(".")
        del functools.reduce(operator.getitem, sections, config)[key]
    return config


def _model(config: Config) -> dict[str, Any]:
    return config["components"]["crfae_ner"]["model"]

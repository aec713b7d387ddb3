"""A variant's training config, put together from the presets' parts."""

import inspect
from dataclasses import dataclass, field
from typing import Any

from spacy import registry
from thinc.api import Config

from spacy_crfae.corpus.report import Counts
from spacy_crfae.errors import InputError
from spacy_crfae.experiments.plans import EVERY_FEATURE, WU, XIAO, Variant
from spacy_crfae.workflow.presets import load_preset
from spacy_crfae.workflow.recipe import fit_to_corpus

_MODEL = "components.crfae_ner.model."
# These settings came with later releases, or only spell out spaCy's defaults. At these values they
# do what the papers did, and are left out of the hash by which a finished run is known.
_UNHASHED = {
    **dict.fromkeys(["raw_text", "base", "soft_spans_key", "before_to_disk", "before_update"]),
    **dict.fromkeys(["before_creation", "after_creation", "after_pipeline_creation"]),
    **dict.fromkeys(["init_tok2vec", "vocab_data", "lookups", "before_init", "after_init"]),
    **{name: [] for name in ("disabled", "frozen_components", "annotating_components")},
    **{"train_corpus": "corpora.train", "dev_corpus": "corpora.dev", "accumulate_gradient": 1},
    **{"vary_case": 0.0, "from_context": False, "@vectors": "spacy.Vectors.v1"},
    "@tokenizers": "spacy.Tokenizer.v1",
}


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
            **feature,
            "from_context": False,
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
    training["frozen_components"] = sourced
    training["score_weights"] = donor["training"]["score_weights"] if sourced else {}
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


def identity(block: dict[str, Any]) -> dict[str, Any]:
    """The part of a variant's config that its hash is taken of."""
    kept = {
        key: identity(value) if isinstance(value, dict) else value
        for key, value in block.items()
        if (key, value) not in _UNHASHED.items()
    }
    if kept.get("max_epochs") == 0 and "batcher" in kept and "tolerance" in kept["batcher"]:
        del kept["max_epochs"]
    return {key: value for key, value in kept.items() if value != {} or key == "features"}


def _preset(name: str, lang: str) -> Config:
    """The preset without what neither paper has."""
    config, _ = load_preset(name, lang)
    config["components"]["crfae_ner"].update(vary_case=0.0, soft_spans_key=None)
    config["corpora"]["train"]["raw_text"] = None
    config["initialize"]["components"]["crfae_ner"]["base"] = None
    config["training"]["before_to_disk"] = None  # the job does its work
    return config


def _model(config: Config) -> dict[str, Any]:
    return config["components"]["crfae_ner"]["model"]

"""The training configs that ship with the package, and their fitting to a corpus."""

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from importlib import resources
from pathlib import Path
from typing import Any

from spacy import util
from spacy.tokens import Doc
from thinc.api import Config
from typing_extensions import Self

from spacy_crfae.corpus.report import Counts
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.nested_scores import NESTED_SCORES
from spacy_crfae.pipeline.base import Base
from spacy_crfae.vectors import files
from spacy_crfae.vectors.sources import load_vectors, own_table
from spacy_crfae.vectors.table import VectorTable
from spacy_crfae.workflow.bases import find_base, start_from

TAGGER_SOURCE = "en_core_web_sm"
# The presets' own numbers of steps suit a corpus of this size.
_PRESET_WORDS = 200_000
_EVALUATIONS = 10
# Training stops after this many evaluations with no gain.
_PATIENCE = 4
_WARM_UP_SHARE = 0.03
# A model that teaches itself gains a little on what it knew at the start, and then stays there.
_SHARE_BEFORE_SELF_TRAINING = 0.65
_SPACY_DEFAULTS: dict[str, dict[str, Any]] = {
    "nlp": {
        "disabled": [],
        "tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"},
        "vectors": {"@vectors": "spacy.Vectors.v1"},
        **dict.fromkeys(["before_creation", "after_creation", "after_pipeline_creation"]),
    },
    "training": {
        "train_corpus": "corpora.train",
        "dev_corpus": "corpora.dev",
        "max_epochs": 0,
        "accumulate_gradient": 1,
        "frozen_components": [],
        "annotating_components": [],
        "score_weights": {},
        **dict.fromkeys(["before_update", "before_to_disk"]),
    },
    "initialize": {
        "tokenizer": {},
        **dict.fromkeys(["init_tok2vec", "vocab_data", "lookups", "before_init", "after_init"]),
    },
}


@dataclass(frozen=True)
class PresetOptions:
    """These are the choices that `train` and `distill` offer. They give a config for any corpus."""

    preset: str
    _: KW_ONLY
    lang: str = "en"
    # This is an installed pipeline or a path. `find_vectors` makes it from the --vectors option.
    vectors: str | None = None
    vectors_mb: float | None = None
    steps: int | None = None
    seed: int = 0
    # This is a pipeline to start from. With `has_base_model`, its model replaces the preset's.
    base: str | None = None
    has_base_model: bool = False
    encoder: str | None = None
    stops_early: bool = False
    nested: bool = False

    def __post_init__(self) -> None:
        preset_text(self.preset)  # refuses a wrong name before any data is read
        if self.vectors_mb is not None and not (self.vectors or self.base):
            raise InputError("--vectors-mb has no word vectors to shrink. Give --vectors too.")
        if self.encoder and not self.preset.startswith("transformer"):
            raise InputError("--encoder needs --distill, or a preset with a transformer.")

    @classmethod
    def chosen(
        cls, preset: str | None, vectors: str | None, base: str | None, *, lang: str, **others: Any
    ) -> Self:
        """Fill in what the options of these names leave out."""
        base = find_base(base, lang, may_default=preset is None and vectors is None)
        vectors = None if base and vectors is None else find_vectors(vectors, lang)
        has_base_model = bool(base) and preset is None
        if preset is None:
            preset = "baseline" if base else "crfae"
        return cls(
            preset, lang=lang, vectors=vectors, base=base, has_base_model=has_base_model, **others
        )

    def config_for(self, train: Iterable[Doc], raw_docs: Iterable[Doc] = ()) -> Config:
        """Fit the preset to these training Docs, and print what was chosen."""
        config, notes = load_preset(self.preset, self.lang)
        if self.base:
            start_from(config, self.base, takes_model=self.has_base_model)
        elif self.vectors is None:
            notes.append("With word vectors (--vectors) the model would be far more accurate.")
        raw_words = sum(map(len, raw_docs))
        notes.append(fit_to_corpus(config, measure(train), steps=self.steps, raw_words=raw_words))
        print(self._summary(), *notes, sep="\n")
        training = config["training"]
        training["logger"]["progress_bar"] = "train"  # which shows the time that is left
        if self.stops_early and not raw_words:  # whose gain comes only late
            training["patience"] = _PATIENCE * training["eval_frequency"]
        if self.nested:
            make_nested(config)
        if self.encoder:
            encoder = _layer_with("tok2vec", config["components"]["crfae_ner"]["model"])["tok2vec"]
            encoder.update(name=self.encoder, layers=None)
        config["system"]["seed"] = self.seed
        config["paths"]["vectors"] = self.vectors
        limit_vectors(config, self.vectors_mb)
        return config

    def table(self) -> VectorTable | None:
        """Read the word vectors that the model will have, before any shrinking."""
        if self.vectors:
            return load_vectors(self.vectors)
        return Base(self.base).vectors if self.base else None

    def _summary(self) -> str:
        preset = "" if self.has_base_model else f"Preset: {self.preset}. "
        base = f"Base: {self.base}. " if self.base else ""
        vectors = self.vectors or ("those of the base" if self.base else "none")
        return f"{preset}{base}Word vectors: {vectors}."


def make_nested(config: Config) -> None:
    """Learn nested entities, and choose the checkpoint by all spans."""
    config["components"]["crfae_ner"]["nested"] = True
    for corpus in config["corpora"].values():
        corpus["nested"] = True
    weights = {"ents_f": 0.0, f"{NESTED_SCORES}_f": 1.0}
    config["training"]["score_weights"] = config["training"].get("score_weights", {}) | weights


def limit_vectors(config: Config, megabytes: float | None) -> None:
    if megabytes is not None:
        config["initialize"]["components"]["crfae_ner"]["vectors_mb"] = megabytes


def preset_names() -> list[str]:
    found = resources.files("spacy_crfae.configs").iterdir()
    return sorted(file.name.removesuffix(".cfg") for file in found if file.name.endswith(".cfg"))


def preset_text(name: str) -> str:
    if name not in preset_names():
        raise InputError(f"There is no preset '{name}'. Use one of {', '.join(preset_names())}.")
    return (resources.files("spacy_crfae.configs") / f"{name}.cfg").read_text(encoding="utf-8")


def load_preset(name: str, lang: str = "en") -> tuple[Config, list[str]]:
    """Return the preset without what the language or the install rules out, and notes on that."""
    config = util.load_config_from_str(preset_text(name), interpolate=False)
    for section, defaults in _SPACY_DEFAULTS.items():  # experiments are hashed without these
        config[section] = {
            key: value
            for key, value in config[section].items()
            if (key, value) not in defaults.items()
        }
    del config["pretraining"]
    config["nlp"]["lang"] = lang
    model = config["components"]["crfae_ner"]["model"]
    features, notes = _layer_with("features", model).get("features", {}), []
    if "tagger" in config["components"] and not (lang == "en" and util.is_package(TAGGER_SOURCE)):
        del config["components"]["tagger"], features["tag"]
        config["nlp"]["pipeline"].remove("tagger")
        config["nlp"].pop("disabled", None)
        del config["training"]["frozen_components"], config["training"]["score_weights"]
        cause = f"{TAGGER_SOURCE} is not installed" if lang == "en" else "its tagger is English"
        notes.append(f"Left out the preset's part-of-speech feature: {cause}.")
    if lang != "en" and features.pop("gazetteer", None):
        notes.append("Left out the preset's gazetteer, which is English.")
    return config, notes


def completed(config: Config) -> Config:
    """Add the settings that `spacy train` fills in by itself, and that `spacy debug` does not."""
    config = config.copy()
    for section, defaults in {**_SPACY_DEFAULTS, "pretraining": {}}.items():
        config[section] = {**defaults, **config.get(section, {})}
    return config


def measure(docs: Iterable[Doc]) -> Counts:
    counts = Counts()
    for doc in docs:
        counts.add(doc)
    return counts


def fit_to_corpus(
    config: Config, size: Counts, *, steps: int | None = None, raw_words: int = 0
) -> str:
    """Set the batch size, the number of steps and how often to evaluate, and describe them."""
    training = config["training"]
    batcher = training["batcher"]
    if batcher["@batchers"] == "spacy.batch_by_words.v1":
        # A small corpus needs many more passes than a large one, and smaller batches.
        # Raw words teach less than annotated ones, so the size is the geometric mean of both views.
        tokens = math.sqrt(size.tokens * (size.tokens + raw_words))
        ratio = tokens / _PRESET_WORDS
        words = training["max_steps"] * batcher["size"] * ratio ** (0.7 if ratio < 1 else 0.5)
        batcher["size"] = min(max(round(tokens / 100), 200), batcher["size"])
        config["corpora"]["train"]["max_length"] = batcher["size"]
        steps = steps or 100 * max(round(words / batcher["size"] / 100), 1)
        training["optimizer"]["learn_rate"]["warmup_steps"] = math.ceil(_WARM_UP_SHARE * steps)
        if "self_training_from" in (component := config["components"]["crfae_ner"]):
            component["self_training_from"] = round(_SHARE_BEFORE_SELF_TRAINING * steps)
        evaluations = _EVALUATIONS
    else:  # the papers count sentences and epochs
        steps_per_epoch = math.ceil(size.sentences / batcher["size"])
        steps = steps or training["max_epochs"] * steps_per_epoch
        evaluations = math.ceil(steps / steps_per_epoch)
        training["max_epochs"] = 0
    # spaCy evaluates only at multiples of the frequency, so the last step must be one.
    training["eval_frequency"] = math.ceil(steps / evaluations)
    training["max_steps"] = training["eval_frequency"] * math.ceil(
        steps / training["eval_frequency"]
    )
    raw = f" and {raw_words:,} of raw text" * bool(raw_words)
    return f"Training takes {training['max_steps']:,} steps for {size.tokens:,} words{raw}."


def find_vectors(choice: str | None, lang: str) -> str | None:
    """Return the installed pipeline or the path that a --vectors option stands for."""
    if choice is None:
        return installed_vectors(lang)
    if not choice:
        raise InputError("--vectors is empty. Name a pipeline or a file, or write `none`.")
    if Path(choice).exists():
        return str(Path(choice).resolve())
    return None if choice == "none" else choice


def installed_vectors(lang: str) -> str | None:
    """Name the installed pipeline of this language with the largest table of word vectors."""
    sizes = {}
    for name in util.get_installed_models():
        meta = util.get_model_meta(util.get_package_path(name))
        vectors = meta.get("vectors", {})
        if meta["lang"] == lang and (table := own_table(util.get_package_path(name))):
            sizes[name] = files.read(table, lazily=True).n_vectors
        # Floret vectors have no word list to copy.
        elif meta["lang"] == lang and vectors.get("vectors") and vectors.get("mode") != "floret":
            sizes[name] = vectors["vectors"]
    return max(sorted(sizes), key=sizes.__getitem__, default=None)


def add_feature(config: Config, name: str, feature: dict[str, Any]) -> None:
    """Give any preset one more feature. A model that has none is wrapped in CRF-AE."""
    component = config["components"]["crfae_ner"]
    if "features" not in (layer := _layer_with("features", component["model"])):
        layer = {"@architectures": "spacy-crfae.CRFAE.v1", "base": component["model"]}
        component["model"] = layer
    layer["features"] = {**layer.get("features", {}), name: feature}


def _layer_with(key: str, model: dict[str, Any]) -> dict[str, Any]:
    while key not in model and "base" in model:
        model = model["base"]
    return model

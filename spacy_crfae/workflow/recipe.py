"""The choices of a training as one value, and the spaCy config that they give for a corpus."""

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from spacy import util
from spacy.tokens import Doc
from thinc.api import Config
from typing_extensions import Self

from spacy_crfae.corpus.report import Counts, measure
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.nested_scores import NESTED_SCORES
from spacy_crfae.libraries import require
from spacy_crfae.messages import say, warn
from spacy_crfae.pipeline.base import Base, component_name
from spacy_crfae.pipeline.trained_on import READY_NAME
from spacy_crfae.text.tokenizer import tokenizer_config
from spacy_crfae.vectors import files
from spacy_crfae.vectors.sources import load_vectors, own_table
from spacy_crfae.vectors.spacy_pipelines import pipeline_with_vectors
from spacy_crfae.vectors.table import VectorTable
from spacy_crfae.workflow.bases import find_base, has_labels, is_pretrained, read_config, start_from
from spacy_crfae.workflow.presets import NAME, layer_with, load_preset, preset_text
from spacy_crfae.workflow.reconstructing import (
    STATES,
    STATES_FEATURE,
    add_feature,
    default_encoder,
    has_targets,
    states_of,
)

# The presets' own numbers of steps suit a corpus of this size.
_PRESET_WORDS = 200_000
_EVALUATIONS = 10
# Training stops after this many evaluations with no gain.
_PATIENCE = 4
_WARM_UP_SHARE = 0.03
_READY_LANGUAGES = "en", "de"  # which this repository has a pipeline for
_SHARE_OF_STEPS_FROM_A_BASE, _SMALLEST_RATIO = 0.4, 0.02


@dataclass(frozen=True)
class Recipe:
    preset: str
    _: KW_ONLY
    lang: str = "en"
    # This is an installed pipeline or a path. `find_vectors` makes it from the option.
    vectors: str | None = None
    vectors_mb: float | None = None
    steps: int | None = None
    seed: int = 0
    # This is a pipeline to start from. With `has_base_model`, its model replaces the preset's.
    base: str | None = None
    has_base_model: bool = False
    component: str | None = None  # of the base, if it has several of ours
    encoder: str | None = None
    nested: bool = False
    has_raw_text: bool = False  # which no teacher labels, so that it can only be reconstructed

    def __post_init__(self) -> None:
        preset_text(self.preset)  # refuses a wrong name before any data is read
        for name, value in {"steps": self.steps, "vectors_mb": self.vectors_mb}.items():
            if value is not None and not value > 0:
                raise InputError(f"`{name}` must be above 0; got {value}.")
        if self.vectors_mb is not None and not (self.vectors or self.base):
            raise InputError("--vectors-mb has no word vectors to shrink. Give --vectors too.")

    @classmethod
    def chosen(
        cls, preset: str | None, vectors: str | None, base: str | None, *, lang: str, **others: Any
    ) -> Self:
        """Fill in what the options of these names leave out."""
        may_default = preset == "accurate" or (preset is None and vectors is None)
        base = find_base(base, lang, may_default=may_default)
        if vectors is not None:
            vectors = find_vectors(vectors, lang)
        elif not base and not (vectors := installed_vectors(lang)):
            warn(_what_to_install(lang))
        has_base_model = bool(base) and preset is None
        if preset is None:
            preset = "baseline" if base else "crfae"
        return cls(
            preset, lang=lang, vectors=vectors, base=base, has_base_model=has_base_model, **others
        )

    @classmethod
    def behind(cls, config: Config) -> Self:
        """What the sources need to know of a config that is used as it is."""
        if not all(f"${{paths.{split}}}" in repr(config["corpora"]) for split in ("train", "dev")):
            raise InputError("The config's corpora must read ${paths.train} and ${paths.dev}.")
        filled = config.interpolate()
        ours = (one for one in filled["components"].values() if one.get("factory") == "crfae_ner")
        nested = any(one.get("nested") for one in ours)
        paths = {name: filled["paths"].get(name) for name in ("base", "vectors")}
        return cls("baseline", lang=filled["nlp"]["lang"], nested=nested, **paths)

    @cached_property
    def start(self) -> Base | None:
        return Base(self.base, self.component) if self.base else None

    @cached_property
    def table(self) -> VectorTable | None:
        """The word vectors that the model will have, before any shrinking."""
        if self.vectors:
            return load_vectors(self.vectors)
        return self.start.vectors if self.start else None

    def unfitted(self) -> tuple[Config, list[str]]:
        """Return the config with the preset's own number of steps, and notes on it."""
        config, notes = load_preset(self.preset, self.lang)
        if self.base:
            start_from(config, self.base, takes_model=self.has_base_model)
        if self.nested:
            make_nested(config)
        self._set_encoder(config)
        if self.vectors_mb is not None:
            config["initialize"]["components"][NAME]["vectors_mb"] = self.vectors_mb
        config["nlp"]["tokenizer"] = tokenizer_config(self.lang) or config["nlp"]["tokenizer"]
        config["system"]["seed"] = self.seed
        config["paths"]["vectors"] = self.vectors
        return config, notes

    def _set_encoder(self, config: Config) -> None:
        """Reconstruct the states that the base has learnt, unless `encoder` names others."""
        if self.has_raw_text and not has_targets(config):
            require("spacy_transformers", to="learn from --raw-text without a teacher")
            add_feature(config, STATES, {"@misc": STATES_FEATURE})
        if (states := states_of(config)) is not None:
            states["encoder"] = default_encoder(self.lang)
            saved = read_config(self.base) if self.base else None
            if saved and (theirs := states_of(saved, component_name(saved, "", self.component))):
                states.update({key: theirs[key] for key in ("encoder", "layers", "dimensions")})
            states["encoder"] = self.encoder or states["encoder"]
        elif self.encoder and self.preset.startswith("transformer"):
            layer_with("tok2vec", config)["tok2vec"].update(name=self.encoder, layers=None)
        elif self.encoder:
            raise InputError("--encoder needs --raw-text, or a preset with a transformer.")

    def announce_encoder(self) -> None:
        """This comes before any data is read, since it may mean a download."""
        if states := states_of(self.unfitted()[0]):
            say(
                f"Training reconstructs the states of {states['encoder']}, which is downloaded if "
                "it is new here. The trained pipeline will not need it."
            )

    def config_for(self, train: Iterable[Doc], raw: Iterable[Doc] = ()) -> Config:
        """Fit the preset to these training Docs, and say what was chosen."""
        config, notes = self.unfitted()
        raw_words = sum(map(len, raw))
        notes.append(fit_to_corpus(config, measure(train), steps=self.steps, raw_words=raw_words))
        preset = "" if self.has_base_model else f"Preset: {self.preset}. "
        base = f"Base: {self.base}. " if self.base else ""
        vectors = self.vectors or ("those of the base" if self.base else "none")
        say(f"{preset}{base}Word vectors: {vectors}.", *notes)
        training = config["training"]
        training["logger"]["progress_bar"] = "train"  # which shows the time that is left
        if not self.steps:
            training["patience"] = _PATIENCE * training["eval_frequency"]
        return config


def make_nested(config: Config, name: str = NAME, key: str = NESTED_SCORES) -> None:
    """Learn nested entities, and choose the checkpoint by all spans."""
    config["components"][name]["nested"] = True
    for corpus in config["corpora"].values():
        corpus["nested"] = True
    config["training"]["score_weights"].update({"ents_f": 0.0, f"{key}_f": 1.0})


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
        if (base := config["paths"].get("base")) and is_pretrained(base):
            words *= _SHARE_OF_STEPS_FROM_A_BASE
            _spare_the_encoder(config, min(ratio, 1.0), has_labels=has_labels(base))
        batcher["size"] = min(max(round(tokens / 100), 200), batcher["size"])
        config["corpora"]["train"]["max_length"] = batcher["size"]
        steps = steps or 100 * max(round(words / batcher["size"] / 100), 1)
        training["optimizer"]["learn_rate"]["warmup_steps"] = math.ceil(_WARM_UP_SHARE * steps)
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


def _spare_the_encoder(config: Config, ratio: float, *, has_labels: bool) -> None:
    """The less data there is, the more a pretrained encoder has to lose, and the slower it moves.

    `ratio` is the corpus's size over the presets' own. A base with no labels has more to learn.
    """
    ratio = max(ratio, _SMALLEST_RATIO)
    of_encoder, of_head = (0.5, 0.4) if has_labels else (0.4, 0.55)
    rate = round(0.0025 * ratio**of_encoder, 5)
    config["training"]["dropout"] = 0.3
    config["training"]["optimizer"]["learn_rate"]["initial_rate"] = rate
    config["components"][NAME]["head_rate_scale"] = round(2 / ratio**of_head, 1)


def _what_to_install(lang: str) -> str:
    ready = f"{lang}_{READY_NAME}"
    if lang in _READY_LANGUAGES:
        remedies = [f"install {ready}: `pip install ./pipelines/{ready}` in a checkout"]
    else:
        build = f"spacy project run pretrained . --vars.lang {lang} --vars.text_dir TEXT"
        remedies = [f"build {ready} from raw text: `{build}` in a checkout"]
    if large := pipeline_with_vectors(lang):
        remedies.append(f"install word vectors: `spacy download {large}`")
    else:
        remedies.append("give a file of word vectors, such as fastText's, to --vectors")
    return (
        f"Neither a base nor word vectors are installed for '{lang}', so a small corpus will give "
        f"a very poor model. Stop now, and {', or '.join(remedies)}."
    )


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
            sizes[name] = files.read(table).n_vectors
        # Floret vectors have no word list to copy.
        elif meta["lang"] == lang and vectors.get("vectors") and vectors.get("mode") != "floret":
            sizes[name] = vectors["vectors"]
    return max(sorted(sizes), key=sizes.__getitem__, default=None)

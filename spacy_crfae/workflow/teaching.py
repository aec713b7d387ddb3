"""Teaching a pipeline some labels, from data that marks only those, while it keeps its others."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from spacy.language import Language
from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc, Span
from thinc.api import Config
from typing_extensions import Self

from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.report import measure
from spacy_crfae.coverage import COVERAGE_KEY, SOFT_SPANS_KEY
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import (
    blank_pipeline,
    find_component,
    load_pipeline,
    pipeline_entities,
)
from spacy_crfae.messages import say
from spacy_crfae.model.layer import get_shim
from spacy_crfae.nesting import all_entities, labels_in
from spacy_crfae.pipeline.base import Base
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer
from spacy_crfae.pipeline.credits import credit_start
from spacy_crfae.workflow.job import TrainingData, TrainingJob
from spacy_crfae.workflow.presets import load_preset
from spacy_crfae.workflow.recipe import Recipe, fit_to_corpus, make_nested
from spacy_crfae.workflow.sources.rehearsal import fill_in, general_texts, with_likely_spans

# The taught labels' own parameters learn fast. Moving the shared ones is what makes a model forget.
_LEARN_RATE, _TAUGHT_RATE_SCALE, _DROPOUT = 0.0005, 12, 0.15
# General text has this many times the user's words, within limits, and examples of the taught
# labels are repeated so that they are not drowned.
_GENERAL_TEXT_RATIO, _FEWEST_GENERAL_WORDS, _MOST_GENERAL_WORDS = 2, 2_000, 50_000
_REPEATS = 4
# The taught labels have more precision than recall, and a doubtful old entity is easily lost.
_ENTITY_BONUS = 0.5
_HELD_OUT_WORDS = 3_000
_SHARE_OF_STEPS, _FEWEST_STEPS = 0.15, 150


@dataclass(frozen=True, kw_only=True)
class Lesson:
    recipe: Recipe  # whose base is taught
    data: TrainingData
    taught: set[str]

    @classmethod
    def of(cls, recipe: Recipe, data: TrainingData) -> Self:
        """The taught labels are those that the data has been said to annotate."""
        covered = (doc.spans[COVERAGE_KEY] for doc in data.train if COVERAGE_KEY in doc.spans)
        taught = {label for group in covered for label in group.attrs["labels"]}
        return cls(recipe=recipe, data=data, taught=taught)

    def job(self, output: Path) -> TrainingJob:
        nlp = load_pipeline(str(self.recipe.base))
        component = find_component(nlp, self.recipe.component)
        found = labels_in(self.data.train + self.data.dev)
        if unnamed := sorted(found - self.taught - set(component.labels)):
            raise InputError(f"The data also has the new labels {unnamed}. Add --annotates.")
        data = self._with_rehearsal(component, nlp)
        self._make_room(component)
        self._rename(nlp)
        return TrainingJob(self._config(nlp, component, data.train), data, output, start=nlp)

    def report_kept(self, taught: Language) -> dict[str, float]:
        """Say, and return, the share of its earlier entities that the pipeline still finds."""
        before, texts = self._base.nlp, {"dev": self.data.dev, "general text": self._held_out}
        kept = {}
        for name, docs in texts.items():
            old, new = (self._other_entities(nlp, docs) for nlp in (before, taught))
            if old:
                kept[name] = len(old & new) / len(old)
                lost = Counter(label for *_, label in old - new).most_common(3)
                most = ", ".join(f"{label} {count}" for label, count in lost) or "none"
                say(
                    f"Of the {len(old):,} entities with other labels that it found in {name}, it "
                    f"still finds {kept[name]:.1%}. Most lost: {most}."
                )
        return kept

    def _with_rehearsal(self, component: CRFAEEntityRecognizer, nlp: Language) -> TrainingData:
        data, nested = self.data, self.recipe.nested
        words = _GENERAL_TEXT_RATIO * sum(map(len, data.train))
        words = min(max(words, _FEWEST_GENERAL_WORDS), _MOST_GENERAL_WORDS)
        read = partial(with_likely_spans, component, nlp, taught=self.taught, nested=nested)
        # The network is to keep its own scores, and the confidences their calibration.
        train = read(data.train + self._general_docs(words, is_held_out=False), temperature=1.0)
        dev = read(data.dev + self._held_out, temperature=component.temperature)
        for doc in train:
            fill_in(doc, nested=nested)
        train += [doc for doc in train if labels_in([doc]) & self.taught] * _REPEATS
        return replace(data, train=train, dev=dev, is_dev_split=True)

    def _make_room(self, component: CRFAEEntityRecognizer) -> None:
        """A new label starts as a mix of those that the pipeline gives its entities."""
        shim = get_shim(component.model)
        if self.recipe.nested and len(shim.weights.sizes.chain_labels) == 1:
            shim.set_weights(shim.weights.with_new_chain())
        new = {label for label in sorted(self.taught) if component.add_label(label)}
        entities = [[one for one in doc.ents if one.label_ in new] for doc in self.data.train]
        self._base.graft(component.model, component.labels, entities)
        taught = map(component.labels.index, self.taught)
        shim.head_rate_scale = 1.0  # whatever the pipeline was trained with
        shim.label_rate_scales = dict.fromkeys(taught, _TAUGHT_RATE_SCALE)

    @property
    def _base(self) -> Base:
        """The pipeline as it was."""
        assert self.recipe.start
        return self.recipe.start

    @cached_property
    def _tokenizer(self) -> Language:
        return blank_pipeline(self.recipe.lang, self.data.train[0].vocab)

    @cached_property
    def _held_out(self) -> list[Doc]:
        return self._general_docs(_HELD_OUT_WORDS, is_held_out=True)

    def _general_docs(self, words: int, *, is_held_out: bool) -> list[Doc]:
        """Text that is unlike the user's, without the passages that have a taught name."""
        if self.recipe.lang != "en":
            return []
        nlp = self._tokenizer
        spans = (span for doc in self.data.train for span in all_entities(doc, nested=True))
        names = PhraseMatcher(nlp.vocab)
        names.add("name", list(nlp.pipe({one.text for one in spans if one.label_ in self.taught})))
        docs = nlp.pipe(general_texts(words, is_held_out=is_held_out))
        return [doc for doc in docs if not names(doc)]

    def _other_entities(self, nlp: Language, docs: list[Doc]) -> set[tuple[int, int, int, str]]:
        """Those that overlap a taught entity of the data are meant to change, and are left out."""
        found = nlp.pipe(make_example(nlp, doc).predicted for doc in docs)
        return {
            (number, span.start_char, span.end_char, span.label_)
            for number, (doc, gold) in enumerate(zip(found, docs, strict=True))
            for span in pipeline_entities(nlp, doc)
            if self.taught.isdisjoint([span.label_, *_labels_under(span, gold)])
        }

    def _rename(self, nlp: Language) -> None:
        """Under the base's name and version, pip would take its package for the base's."""
        credit_start(nlp, base=self.recipe.base, vectors=None)
        labels = re.findall("[a-z0-9]+", " ".join(sorted(self.taught)).lower()) or ["taught"]
        name = "_".join([nlp.meta["name"], *labels])
        nlp.meta.update(name=name, version="0.0.0", description="", author="", email="", url="")

    def _config(self, nlp: Language, component: CRFAEEntityRecognizer, train: list[Doc]) -> Config:
        """Change the pipeline's config, to go on training the component alone."""
        preset, size = load_preset("baseline")[0], measure(train)
        fit_to_corpus(preset, size)
        steps = max(round(_SHARE_OF_STEPS * preset["training"]["max_steps"]), _FEWEST_STEPS)
        say(fit_to_corpus(preset, size, steps=self.recipe.steps or steps))
        preset["training"]["optimizer"]["learn_rate"]["initial_rate"] = _LEARN_RATE
        config, name = nlp.config.copy(), component.name
        others = [other for other in nlp.pipe_names if other != name]
        config["paths"].update(raw_text=None, base=self.recipe.base, vectors=None)
        config["corpora"] = preset["corpora"]
        config["corpora"]["train"]["retokenize"] = 0.0  # which would lose the probabilities
        config["training"].update(
            preset["training"],
            seed=self.recipe.seed,
            dropout=_DROPOUT,
            frozen_components=others,
            annotating_components=[
                other
                for other in others
                if name in getattr(nlp.get_pipe(other), "listening_components", ())
            ],
            score_weights={**dict.fromkeys(config["training"]["score_weights"]), "ents_f": 1.0},
        )
        settings = {
            "soft_spans_key": SOFT_SPANS_KEY,
            "nested": self.recipe.nested,
            "entity_bonus": component.entity_bonus or _ENTITY_BONUS,
        }
        for setting, value in settings.items():
            setattr(component, setting, value)
        nlp.get_pipe_config(name).update(settings)
        if self.recipe.nested:
            make_nested(config, name, f"spans_{component.spans_key}")
        return config


def _labels_under(span: Span, gold: Doc) -> list[str]:
    """It goes by characters, since prediction may cut tokens."""
    same = gold.char_span(span.start_char, span.end_char, alignment_mode="expand")
    return [token.ent_type_ for token in same or ()]

"""The steps from raw text to a wheel. Each keeps its work, so a stopped build goes on."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from spacy.language import Language

import spacy_crfae
from pipelines.recipe import labels, scoring
from pipelines.recipe.english import ENGLISH, labelled_english
from pipelines.recipe.fetching import english_news
from pipelines.recipe.gold import Gold
from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.publishing import (
    describe,
    end_dates_at_the_year,
    record_gold,
    shrink,
    write_wheel,
)
from pipelines.recipe.selection import choose_passages, count_words, read_passages
from pipelines.recipe.spacy_teacher import labelled_by_spacy
from pipelines.recipe.targets import BaseTargets
from pipelines.recipe.teacher import TeacherTraining
from pipelines.recipe.test_sets import AnnotatedSet, read_test_sets
from pipelines.recipe.text import Text
from pipelines.recipe.training import Teaching
from pipelines.recipe.transfer import labelled_across
from pipelines.recipe.vectors import AUTO, make_table, vector_sources
from spacy_crfae.atomic import atomic_output
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import blank_pipeline, find_component, use_gpu
from spacy_crfae.libraries import require
from spacy_crfae.messages import say
from spacy_crfae.pipeline.credits import credit
from spacy_crfae.pipeline.scrubbing import scrubbed
from spacy_crfae.vectors import files
from spacy_crfae.workflow.job import identify
from spacy_crfae.workflow.output import MODEL
from spacy_crfae.workflow.presets import NAME
from spacy_crfae.workflow.pretraining.cache import TargetCache
from spacy_crfae.workflow.pretraining.targets import choose_tagger, load_tagger
from spacy_crfae.workflow.reconstructing import STATES, default_encoder

CACHE, _CACHE_GIGABYTES = Path("~/.cache/spacy-crfae").expanduser(), 8
# The teacher reads these states too, and languages are most alike a little above the middle.
_MULTILINGUAL_LAYERS = [6, 8]
# Less text is pretrained on more often. Six million words need one pass, since teaching goes on.
_WORDS_TO_READ, _MOST_PASSES = 6_000_000, 8
_FEWEST_PASSAGES = 10


@dataclass(frozen=True, kw_only=True)
class Build:
    """docs/other-languages.md explains the fields."""

    ready: ReadyPipeline
    text: Path
    folder: Path
    packages: Path
    vectors: str = AUTO
    english: Path | None = None
    gold: Gold | None = None
    encoder: str | None = None
    fine_types: Path | None = None
    test_dir: Path | None = None
    label_parts: int = -1
    cache: Path = CACHE
    seed: int = 0
    gpu_id: int = -1

    def run(self) -> Path:
        """Return the wheel."""
        require("spacy_transformers", to="build a ready pipeline")
        use_gpu(self.gpu_id)
        # Whatever can be refused is read before the hours of training.
        sets, _, _ = self._calibration_sets, self._passages, self._english
        texts, gold = self.labelled()
        if not any(piece.label for text in texts for piece in text):
            raise InputError.at(self.text, None, "no entity was labelled in this text.")
        teaching = Teaching(
            ready=self.ready,
            texts=texts,
            gold=gold,
            targets=self.targets,
            fine_types=self.fine_types,
            seed=self.seed,
        )
        student, agreement = teaching.run(self.folder / "students")
        shrink(student)
        end_dates_at_the_year(student)
        record_gold(student, self.gold.train if self.gold else [])
        if sets:
            find_component(student).temperature = scoring.fit(student, list(sets.values()))
        f_scores = {name: scoring.f_scores(student, one) for name, one in sets.items()}
        checked = {label for one in sets.values() for label in one.labels}
        describe(student, self.ready, agreement=agreement, f_scores=f_scores, checked=checked)
        self._credit(student)
        say(student.meta["notes"])
        with atomic_output(self.folder / MODEL) as draft:
            scrubbed(student).to_disk(draft)
        return write_wheel(student, self.packages)

    def labelled(self) -> tuple[list[Text], list[Text]]:
        """The passages with the teacher's labels, and any gold data with all of the labels."""
        if self.ready.teacher:
            everything = [passage for file in self._files for passage in file]
            return labelled_by_spacy(self.ready, everything, n_parts=self.label_parts), []
        training = TeacherTraining(
            lang=self.ready.lang,
            english=self._english,
            targets=self.targets,
            folder=self.folder / "teachers",
            seed=self.seed,
        )
        return labelled_across(self.ready, self._passages, training, self.gold)

    @cached_property
    def targets(self) -> BaseTargets:
        """This makes the word vectors and pretrains the base, unless these inputs have one."""
        lang, encoder = self.ready.lang, self._encoder
        tagger = choose_tagger(None, lang)
        sources = [identify(one) for one in (encoder, tagger, *self._vector_sources) if one]
        sizes = self.ready.vector_width, self.ready.vectors_mb
        described = json.dumps([sources, sizes, self._passages, self.seed])
        own = self.folder / "bases" / labels.passage_hash(described)
        if not (table := own / "vectors.npz").exists():
            made = make_table(self._vector_sources, self.ready, self._passages, encoder)
            with atomic_output(table) as draft:
                draft.write_bytes(files.to_bytes(made))
        if not (own / "base" / "config.cfg").exists():
            layers = {f"components.{NAME}.model.features.{STATES}.layers": _MULTILINGUAL_LAYERS}
            passes = _WORDS_TO_READ // sum(map(count_words, self._passages))
            spacy_crfae.pretrain(
                self._passages,
                output=own / "base",
                lang=lang,
                vectors=table,
                encoder=encoder,
                passes=min(max(passes, 1), _MOST_PASSES),
                cache=self.cache,
                cache_gb=_CACHE_GIGABYTES,
                overrides={} if self.ready.teacher or self.encoder else layers,
                seed=self.seed,
                gpu_id=self.gpu_id,
                overwrite=True,  # a stop may have left some of its files
            )
        return BaseTargets(
            str(own / "base"),
            encoder=encoder,
            tagger=load_tagger(tagger, lang) if tagger else None,
            cache=TargetCache(self.cache, gigabytes=_CACHE_GIGABYTES),
        )

    @property
    def _encoder(self) -> str:
        return self.encoder or default_encoder(self.ready.lang)

    @cached_property
    def _files(self) -> list[list[str]]:
        return read_passages(self.text, cut=not self.ready.teacher)

    @cached_property
    def _passages(self) -> list[str]:
        labelled = labels.read_labels(self.ready.labels)
        chosen = choose_passages(self._files, words=self.ready.pretraining_words, labelled=labelled)
        if len(chosen) < _FEWEST_PASSAGES:
            problem = f"this gives {len(chosen)} passages, and {_FEWEST_PASSAGES} are the least."
            raise InputError.at(self.text, None, f"{problem} Give more text, a paragraph a line.")
        return chosen

    @cached_property
    def _english(self) -> list[Text]:
        return [] if self.ready.teacher else labelled_english(self.english or english_news())

    @cached_property
    def _vector_sources(self) -> list[str]:
        return vector_sources(self.vectors, self.ready)

    @cached_property
    def _calibration_sets(self) -> dict[str, AnnotatedSet]:
        if self.gold:
            return {"the gold data's dev split": self.gold.dev_set(self.ready)}
        if self.test_dir:
            return read_test_sets(self.ready, self.test_dir, blank_pipeline(self.ready.lang))
        return {}

    def _credit(self, student: Language) -> None:
        """The base has brought the tagger's notices, and a table of vectors keeps none."""
        # The first source is the base, which is only a step of this build.
        student.meta["sources"][0] = {"name": f"{Path(self._encoder).name} (states)"}
        for source in self._vector_sources:
            credit(student, source, role="word vectors")
        if not self.ready.teacher:
            credit(student, ENGLISH.name, role="the teacher's labels")

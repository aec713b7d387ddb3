"""The student: a pretrained base that learns the teacher's labels, and goes on reconstructing."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Config

from pipelines.recipe.fine_types import read_fine_types
from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.targets import BaseTargets, sentence_splitter
from pipelines.recipe.text import Text, count_characters, to_doc
from pipelines.recipe.variation import Variation
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.evaluation.loading import blank_pipeline
from spacy_crfae.evaluation.scores import score_pipeline, score_table
from spacy_crfae.messages import say
from spacy_crfae.workflow.bases import read_config
from spacy_crfae.workflow.finishing import Finish
from spacy_crfae.workflow.job import identify
from spacy_crfae.workflow.presets import NAME, layer_with
from spacy_crfae.workflow.pretraining.course import Course, Shard, batch_size
from spacy_crfae.workflow.recipe import Recipe

_DEV_SHARE, _MAX_DEV_CHARACTERS = 0.1, 150_000
_CHARACTERS_A_SHARD, _PASSAGES_TO_FIT_ON = 1_700_000, 500
# Little text is read more often, until this many characters have been read.
_FEWEST_PASSES, _MOST_PASSES, _CHARACTERS_TO_READ = 4, 20, 10_000_000
# Gold data is repeated until it is about this share of the teacher's text.
_GOLD_SHARE, _MOST_GOLD_COPIES = 0.3, 4


@dataclass(frozen=True, kw_only=True)
class Teaching:
    ready: ReadyPipeline
    texts: list[Text]
    targets: BaseTargets
    gold: list[Text] = field(default_factory=list)
    fine_types: Path | None = None
    seed: int = 0

    def run(self, folder: Path) -> tuple[Language, dict[str, Any]]:
        """Its scores and its confidences measure agreement with the teacher, on held-out text."""
        typed = self.fine_types and identify(str(self.fine_types))
        nlp = Course(
            config=self._config,
            parent=folder,
            inputs=[identify(self.targets.base), self.texts, self.gold, typed, self.ready.phrases],
            sample=self._sample,
            shards=self._shards,
            words_a_batch=batch_size(self._passes * count_characters(self._train)),
            dropout=0.1,
            rate=0.002,
        ).run()
        self._variation.seed("dev")
        recased = [to_doc(self._variation.in_some_case(text), nlp) for text in self._split[1]]
        dev = [make_example(nlp, doc) for doc in recased]
        Finish(dev=dev, checks_labels=False)(nlp)
        scores = score_pipeline(nlp, dev)
        say(f"Agreement with the teacher:\n{score_table(scores)}")
        return nlp, scores

    @cached_property
    def _config(self) -> Config:
        base = self.targets.base
        config, _ = Recipe("deep", lang=self.ready.lang, base=base, seed=self.seed).unfitted()
        model = read_config(base)["components"][NAME]["model"]
        # It must do without sentence bounds, and the passages have their case varied already.
        settings = {"join_sentences": 0.5, "vary_case": 0.0, "mixed_precision": True}
        config["components"][NAME].update(settings, model=model)
        layer_with("features", config)["features"].update(self._typed[0])
        labels = {piece.label for text in self.texts + self.gold for piece in text if piece.label}
        config["initialize"]["components"][NAME]["labels"] = sorted(labels | self._variation.labels)
        return config

    @cached_property
    def _split(self) -> tuple[list[Text], list[Text]]:
        shuffled, size, count = random.Random(0).sample(self.texts, len(self.texts)), 0, 0
        while size < _MAX_DEV_CHARACTERS and count < _DEV_SHARE * len(shuffled):
            size += count_characters([shuffled[count]])
            count += 1
        return shuffled[count:], shuffled[:count]

    @cached_property
    def _train(self) -> list[Text]:
        copies = (
            _GOLD_SHARE * count_characters(self._split[0]) / max(count_characters(self.gold), 1)
        )
        return self._split[0] + min(max(round(copies), 1), _MOST_GOLD_COPIES) * self.gold

    @cached_property
    def _passes(self) -> int:
        passes = _CHARACTERS_TO_READ // count_characters(self._train)
        return min(max(passes, _FEWEST_PASSES), _MOST_PASSES)

    @cached_property
    def _variation(self) -> Variation:
        return Variation(self.ready, self._split[0] + self.gold)

    @cached_property
    def _typed(self) -> tuple[dict[str, Any], list[Doc]]:
        if self.fine_types is None:
            return {}, []
        return read_fine_types(self.fine_types, blank_pipeline(self.ready.lang))

    def _sample(self) -> list[Example]:
        typed = random.Random(0).sample(self._typed[1], len(self._typed[1]) // 4)
        docs = self._docs(self._train[:_PASSAGES_TO_FIT_ON]) + typed
        return [Example(doc, doc) for doc in docs]

    def _shards(self, nlp: Language, n_done: int) -> Iterator[Shard]:
        parts = list(self._parts())
        for number, (texts, typed) in islice(enumerate(parts), n_done, None):
            self._variation.seed(f"{self.seed} {number}")
            docs = self._docs(texts) + typed
            random.Random(number).shuffle(docs)
            examples = [Example(doc, doc) for doc in docs]
            yield Shard(examples, number / len(parts), (number + 1) / len(parts))

    def _parts(self) -> Iterator[tuple[list[Text], list[Doc]]]:
        """Each pass has all of the passages, and half of the text with fine types."""
        rng, train, typed = random.Random(self.seed), self._train, self._typed[1]
        count = -(-count_characters(train) // _CHARACTERS_A_SHARD)
        for _ in range(self._passes):
            texts, half = rng.sample(train, len(train)), rng.sample(typed, len(typed) // 2)
            yield from ((texts[first::count], half[first::count]) for first in range(count))

    def _docs(self, texts: list[Text]) -> list[Doc]:
        """A varied copy of each passage, with the original's targets, and some that are made up."""
        nlp = sentence_splitter(self.ready.lang)
        made_up = [to_doc(text, nlp) for text in self._variation.made_up(texts)]
        return made_up + self.targets.annotated(
            texts, list(map(self._variation.varied, texts)), nlp
        )

"""The student: a pretrained base that learns the teacher's labels, and goes on reconstructing."""

import hashlib
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Config

from pipelines.recipe.fine_types import read_fine_types
from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.text import Text, carry_targets, plain, to_doc
from pipelines.recipe.variation import Variation
from spacy_crfae.atomic import atomic_output
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.splitting import copy_words, split_doc
from spacy_crfae.evaluation.loading import blank_pipeline
from spacy_crfae.evaluation.scores import score_pipeline, score_table
from spacy_crfae.features.precomputed import attach_targets, targets_of
from spacy_crfae.messages import say
from spacy_crfae.model.layer import get_extractor
from spacy_crfae.workflow.bases import read_config
from spacy_crfae.workflow.finishing import Finish
from spacy_crfae.workflow.job import identify
from spacy_crfae.workflow.output import MODEL
from spacy_crfae.workflow.presets import NAME, layer_with
from spacy_crfae.workflow.pretraining.cache import TargetCache
from spacy_crfae.workflow.pretraining.course import Course, Shard
from spacy_crfae.workflow.pretraining.targets import TargetMaker
from spacy_crfae.workflow.pretraining.text import MOST_TOKENS_A_DOC
from spacy_crfae.workflow.recipe import Recipe

_DEV_SHARE, _MAX_DEV_CHARACTERS = 0.1, 150_000
_PASSAGES_A_SHARD, _PASSAGES_TO_FIT_ON = 2_500, 500


@dataclass(frozen=True, kw_only=True)
class Teaching:
    ready: ReadyPipeline
    texts: list[Text]
    base: str
    tagger: Language | None  # the one that the base had
    cache: TargetCache
    fine_types: Path | None = None
    passes: int = 4
    words_a_batch: int = 1_500
    seed: int = 0

    def run(self, output: Path) -> None:
        """Its confidences measure agreement with the teacher, on passages that are held out."""
        described = identify(self.base), self._config, self.texts, self.passes, self.words_a_batch
        nlp = Course(
            config=self._config,
            folder=output / hashlib.sha256(json.dumps(described).encode()).hexdigest()[:12],
            sample=self._sample,
            shards=self._shards,
            words_a_batch=self.words_a_batch,
            dropout=0.1,
            rate=0.002,
        ).run()
        self._variation.seed("dev")
        recased = [to_doc(self._variation.in_some_case(text), nlp) for text in self._split[1]]
        dev = [make_example(nlp, doc) for doc in recased]
        say(f"Agreement with the teacher:\n{score_table(score_pipeline(nlp, dev))}")
        with atomic_output(output / MODEL) as draft:
            Finish(dev=dev, checks_labels=False)(nlp).to_disk(draft)

    @cached_property
    def _config(self) -> Config:
        config, _ = Recipe("deep", lang=self.ready.lang, base=self.base, seed=self.seed).unfitted()
        model = read_config(self.base)["components"][NAME]["model"]
        # It must do without sentence bounds, and the passages have their case varied already.
        settings = {"join_sentences": 0.5, "vary_case": 0.0, "mixed_precision": True}
        config["components"][NAME].update(settings, model=model)
        layer_with("features", config)["features"].update(self._typed[0])
        labels = {piece.label for text in self.texts for piece in text if piece.label}
        config["initialize"]["components"][NAME]["labels"] = sorted(labels | self._variation.labels)
        return config

    @cached_property
    def _split(self) -> tuple[list[Text], list[Text]]:
        shuffled, size, count = random.Random(0).sample(self.texts, len(self.texts)), 0, 0
        while size < _MAX_DEV_CHARACTERS and count < _DEV_SHARE * len(shuffled):
            size += len(plain(shuffled[count]))
            count += 1
        return shuffled[count:], shuffled[:count]

    @cached_property
    def _variation(self) -> Variation:
        return Variation(self.ready, self._split[0])

    @cached_property
    def _typed(self) -> tuple[dict[str, Any], list[Doc]]:
        if self.fine_types is None:
            return {}, []
        return read_fine_types(self.fine_types, blank_pipeline(self.ready.lang))

    @cached_property
    def _maker(self) -> TargetMaker:
        return TargetMaker.of(read_config(self.base), self.tagger, self.cache)

    def _sample(self) -> list[Example]:
        typed = random.Random(0).sample(self._typed[1], len(self._typed[1]) // 4)
        docs = self._docs(self._split[0][:_PASSAGES_TO_FIT_ON], {}) + typed
        return [Example(doc, doc) for doc in docs]

    def _shards(self, nlp: Language, n_done: int) -> Iterator[Shard]:
        tables = get_extractor(nlp.get_pipe(NAME).model).tables  # type: ignore[attr-defined]
        parts = list(self._parts())
        for number, (texts, typed) in islice(enumerate(parts), n_done, None):
            self._variation.seed(f"{self.seed} {number}")
            docs = self._docs(texts, tables) + typed
            random.Random(number).shuffle(docs)
            examples = [Example(doc, doc) for doc in docs]
            yield Shard(examples, number / len(parts), (number + 1) / len(parts))

    def _parts(self) -> Iterator[tuple[list[Text], list[Doc]]]:
        """Each pass has all of the passages, and half of the text with fine types."""
        rng, train, typed = random.Random(self.seed), self._split[0], self._typed[1]
        count = -(-len(train) // _PASSAGES_A_SHARD)
        for _ in range(self.passes):
            texts, half = rng.sample(train, len(train)), rng.sample(typed, len(typed) // 2)
            yield from ((texts[first::count], half[first::count]) for first in range(count))

    def _docs(self, texts: list[Text], tables: dict[str, Any]) -> list[Doc]:
        """A varied copy of each passage, with the original's targets, and some that are made up."""
        nlp = blank_pipeline(self.ready.lang)
        nlp.add_pipe("sentencizer")
        # They are cut up as for pretraining, which has left their targets in the cache.
        pieces = [split_doc(nlp(plain(one)), MOST_TOKENS_A_DOC) for one in texts]
        targeted = iter(self._maker.with_targets(list(chain(*pieces)), tables))
        originals = (_whole(list(islice(targeted, len(some)))) for some in pieces)
        docs = [to_doc(text, nlp) for text in self._variation.made_up(texts)]
        for text, original in zip(map(self._variation.varied, texts), originals, strict=True):
            docs.append(to_doc(text, nlp))
            carry_targets(original, text, docs[-1])
        return docs


def _whole(pieces: list[Doc]) -> Doc:
    if len(pieces) == 1:
        return pieces[0]
    doc, found = Doc.from_docs(list(map(copy_words, pieces)), False), list(map(targets_of, pieces))
    attach_targets(doc, {name: np.concatenate([one[name] for one in found]) for name in found[0]})
    return doc

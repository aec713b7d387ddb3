"""The multilingual teacher: a small crfae_ner that reads only a frozen encoder's states.

They are the reduced states that the base reconstructs, so no text is encoded a second time.
"""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry
from thinc.api import Config, Model

from pipelines.recipe.english import ENGLISH
from pipelines.recipe.targets import BaseTargets, sentence_splitter
from pipelines.recipe.text import Text, count_characters
from spacy_crfae.features.precomputed import targets_of
from spacy_crfae.messages import say
from spacy_crfae.vectors.codecs import DEVIATION
from spacy_crfae.workflow.job import identify
from spacy_crfae.workflow.presets import NAME, load_preset
from spacy_crfae.workflow.pretraining.course import Course, Shard, batch_size
from spacy_crfae.workflow.reconstructing import STATES

_READER = "spacy-crfae-recipe.States.v1"
_MOST_GOLD_COPIES = 4


@registry.architectures(_READER)
def build_state_reader(width: int) -> Model:
    def forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
        rows: Any = (targets_of(doc)[STATES][:, :-1].astype(np.float32) for doc in docs)
        return [model.ops.asarray2f(DEVIATION * one) for one in rows], lambda _: docs

    return Model("state_reader", forward, dims={"nO": width})


@dataclass(frozen=True, kw_only=True)
class TeacherTraining:
    lang: str
    english: list[Text]
    targets: BaseTargets
    folder: Path
    passes: int = 5
    seed: int = 0

    def course(self, gold: list[Text]) -> Course:
        """`gold` is in the pipeline's language, and has all of the labels."""

        def shards(_: Language, n_done: int) -> Iterator[Shard]:
            if n_done < self.passes:
                docs, rng = self._docs(gold), random.Random(self.seed)
                orders = (rng.sample(docs, len(docs)) for _ in range(self.passes))
                for number, order in islice(enumerate(orders), n_done, None):
                    examples = [Example(doc, doc) for doc in order]
                    yield Shard(examples, number / self.passes, (number + 1) / self.passes)

        say(f"The teacher learns from English{' and the gold data' * bool(gold)}.")
        return Course(
            config=self._config(gold),
            parent=self.folder,
            inputs=[identify(self.targets.base), self.english, gold, self.passes],
            sample=lambda: [Example(doc, doc) for doc in self._english_docs[:200]],
            shards=shards,
            words_a_batch=batch_size(self.passes * count_characters(self.english + gold)),
            dropout=0.3,
            rate=0.003,
        )

    def _config(self, gold: list[Text]) -> Config:
        config, _ = load_preset("baseline", "xx")
        reader = {"@architectures": _READER, "width": len(self.targets.tables[STATES])}
        # Words and their spelling would only tell it of English, so they get next to no room.
        sizes = {"width": 128, "word_width": 1, "word_dropout": 1.0, "char_filters": 1}
        config["components"][NAME].update(vary_case=0.0, mixed_precision=True)
        config["components"][NAME]["model"].update(sizes, pooling_width=64, tok2vec=reader)
        labels = {piece.label for text in self.english + gold for piece in text if piece.label}
        config["initialize"]["components"][NAME]["labels"] = sorted(labels)
        config["system"]["seed"] = self.seed
        return config

    def _docs(self, gold: list[Text]) -> list[Doc]:
        if not gold:
            return self._english_docs
        copies = min(
            max(count_characters(self.english) // count_characters(gold), 1), _MOST_GOLD_COPIES
        )
        docs = self.targets.annotated(gold, gold, sentence_splitter(self.lang))
        return self._english_docs + copies * docs

    @cached_property
    def _english_docs(self) -> list[Doc]:
        """A language shifts all of its states alike, and the reduction has centred only ours."""
        say("Encoding the English text.")
        docs = self.targets.annotated(self.english, self.english, sentence_splitter(ENGLISH.lang))
        states = [targets_of(doc)[STATES] for doc in docs]
        known = np.concatenate([rows[rows[:, -1] > 0, :-1] for rows in states])
        mean = known.mean(axis=0, dtype=np.float32)
        for rows in states:
            rows[rows[:, -1] > 0, :-1] -= mean
        return docs

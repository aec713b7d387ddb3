"""A training whose text comes in shards, of which only one is in memory at a time.

spaCy's loop would read a streamed corpus again up to the checkpoint, and so encode it again.
"""

import hashlib
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from spacy import util
from spacy.language import Language
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from thinc.api import Config, fix_random_seed
from tqdm import tqdm

from spacy_crfae.atomic import atomic_output
from spacy_crfae.errors import InputError
from spacy_crfae.messages import say
from spacy_crfae.training.checkpoint import Checkpoint, Progress
from spacy_crfae.workflow.loop import CHECKPOINT
from spacy_crfae.workflow.presets import NAME

_START = "start"  # the pipeline before its first step, with the tables that were fitted
_WARM_UP_SHARE = 0.02
_MOST_WORDS_A_BATCH, _FEWEST_WORDS_A_BATCH, _FEWEST_STEPS = 1_500, 200, 2_000
_CHARACTERS_A_WORD = 5


def batch_size(characters: int) -> int:
    """In words. A course over less text has smaller batches, so that it still gets enough steps."""
    size = characters // _CHARACTERS_A_WORD // _FEWEST_STEPS
    return min(max(size, _FEWEST_WORDS_A_BATCH), _MOST_WORDS_A_BATCH)


class Shard(NamedTuple):
    examples: list[Example]  # in the order of training
    start: float  # these are shares of the whole course
    end: float


@dataclass(frozen=True, kw_only=True)
class Course:
    """The rate rises to `rate` and falls to zero. It resumes after any whole shard."""

    config: Config
    parent: Path  # of its own folder
    inputs: Any  # JSON that tells its data from any other course's
    sample: Callable[[], list[Example]]  # to fit the tables on
    shards: Callable[[Language, int], Iterator[Shard]]  # given how many to leave out
    words_a_batch: int
    dropout: float
    rate: float

    @cached_property
    def folder(self) -> Path:
        settings = {**self.config, "paths": None}, self.words_a_batch, self.dropout, self.rate
        described = json.dumps([settings, self.inputs])
        return self.parent / hashlib.sha256(described.encode()).hexdigest()[:12]

    def run(self) -> Language:
        nlp, progress = self._start(), Progress()
        settings = {
            **self.config["training"]["optimizer"],
            "learn_rate": 0.0,
            "use_averages": False,
        }
        optimizer = util.registry.resolve({"optimizer": settings})["optimizer"]
        if (self.folder / CHECKPOINT).exists():
            checkpoint = Checkpoint.read(self.folder / CHECKPOINT)
            checkpoint.restore(nlp, optimizer)
            progress = checkpoint.progress
            say(f"Resuming after shard {progress.step + 1:,}.")
        started = time.process_time() - max(progress.cpu_seconds, default=0)
        for shard in self.shards(nlp, progress.step + 1):
            progress.steps.append(progress.step + 1)
            fix_random_seed((self.config["system"]["seed"] + progress.step) % 2**32)
            progress.scores.append(self._learn(nlp.get_pipe(NAME), shard, optimizer))
            progress.cpu_seconds.append(spent := time.process_time() - started)
            Checkpoint.take(nlp, optimizer, progress).write(self.folder / CHECKPOINT)
            left = tqdm.format_interval(spent * (1 - shard.end) / shard.end)
            loss = f"a loss of {progress.scores[-1]:.3f} a word"
            say(f"{shard.end:.0%} is done, with {loss} and {left} of CPU time left.")
        return nlp

    def _start(self) -> Language:
        if not (self.folder / _START).exists():
            fix_random_seed(self.config["system"]["seed"])
            nlp, sample = util.load_model_from_config(self.config, auto_fill=True), self.sample()
            nlp.initialize(lambda: sample)
            nlp.meta["performance"] = {}
            with atomic_output(self.folder / _START) as draft:
                nlp.to_disk(draft)
        return util.load_model_from_path(self.folder / _START)

    def _learn(self, component: Any, shard: Shard, optimizer: Any) -> float:
        """Return the mean loss of a word."""
        batches = list(minibatch_by_words(shard.examples, self.words_a_batch, tolerance=0.1))
        losses: dict[str, float] = {}
        for number, batch in enumerate(tqdm(batches, unit=" steps", disable=None, leave=False)):
            done = shard.start + (shard.end - shard.start) * (number + 0.5) / len(batches)
            optimizer.learn_rate = self.rate * min(done / _WARM_UP_SHARE, 1 - done)
            try:
                component.update(batch, drop=self.dropout, sgd=optimizer, losses=losses)
            except FloatingPointError as error:
                raise InputError(f"{error} Checkpoints so far are in {self.folder}.") from None
        return losses[NAME] / sum(map(len, shard.examples))

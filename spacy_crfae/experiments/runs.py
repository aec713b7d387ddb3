"""One run of an experiment, which trains a variant with one seed and leaves a record."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import srsly
from filelock import FileLock, Timeout
from spacy.tokens import Doc
from thinc.api import Config
from typing_extensions import Self

from spacy_crfae.corpus.report import measure
from spacy_crfae.experiments.configs import Recipe, identity, make_config
from spacy_crfae.experiments.data import Data, digest
from spacy_crfae.experiments.plans import Variant
from spacy_crfae.experiments.record import RunRecord, damaged
from spacy_crfae.workflow.output import METRICS
from spacy_crfae.workflow.train import train


@dataclass(frozen=True, kw_only=True)
class Run:
    variant: Variant
    seed: int
    config: Config
    train: list[Doc]
    config_hash: str
    data_hash: str

    @classmethod
    def prepare(cls, variant: Variant, seed: int, recipe: Recipe, data: Data, share: float) -> Self:
        train = data.sample(share * variant.share, seed) + data.dev * variant.trains_on_dev
        config = make_config(variant, recipe, measure(train))
        config["system"]["seed"] = seed
        return cls(
            variant=variant,
            seed=seed,
            config=config,
            train=train,
            config_hash=digest([json.dumps(identity(config), sort_keys=True)]),
            data_hash=data.hash_with(train),
        )

    @property
    def name(self) -> str:
        hashes = digest([self.config_hash, self.data_hash])[:10]
        return f"{self.variant.name}-seed{self.seed}-{hashes}"

    def read_record(self, output: Path) -> RunRecord | None:
        """Return None if the run has not finished."""
        path = self._record_path(output)
        if not path.exists():
            return None
        record = RunRecord.read(path)
        if (record.config_hash, record.data_hash) != (self.config_hash, self.data_hash):
            raise damaged(path)
        return record

    @contextmanager
    def claim(self, output: Path) -> Iterator[bool]:
        """Yield whether this process has the run to itself. A killed process's claim lapses."""
        lock = FileLock(output / ".locks" / self.name, blocking=False)
        with suppress(Timeout):
            lock.acquire()
        try:
            yield lock.is_locked
        finally:
            lock.release()

    def execute(self, data: Data, output: Path, *, gpu_id: int, keep_model: bool) -> None:
        folder, config = output / "runs" / self.name, self.config.copy()
        config["paths"]["vectors"] = data.vectors
        nlp = train(
            self.train, dev=data.dev, config=config, output=folder, gpu_id=gpu_id, overwrite=True
        )
        metrics: Any = srsly.read_json(folder / METRICS)
        record = RunRecord.measure(
            nlp,
            data.test,
            variant=self.variant.name,
            seed=self.seed,
            config_hash=self.config_hash,
            data_hash=self.data_hash,
            train_words=sum(map(len, self.train)),
            cpu_seconds=round(metrics["evaluations"]["cpu_seconds"][-1]),
        )
        if self.variant.trains_on_dev:
            record = replace(record, dev_f=None)
        record.write(self._record_path(output))
        if not keep_model:
            shutil.rmtree(folder)

    def _record_path(self, output: Path) -> Path:
        return output / "records" / f"{self.name}.json"

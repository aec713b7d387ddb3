"""Train spaCy's own `ner` on a corpus that the project workflow has converted, and record it.

It gets the same data, tokens and word vectors as `crfae_ner`, in the config that `spacy init
config` writes, and stops by that config's own rule unless --max-steps comes first. With --stock
it keeps that config's own vectors instead, which is how its speed must be measured.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
import spacy
import typer
from spacy.vectors import BaseVectors
from spacy.vocab import Vocab
from thinc.api import NumpyOps, set_current_ops

from benchmarks._results import record_run
from benchmarks._training import stock_config, train_with_curve
from spacy_crfae.vectors.sources import load_vectors
from spacy_crfae.vectors.table import VectorTable


class TableVectors(BaseVectors):
    """This gives our table to `ner`, so that it finds a word exactly as crfae_ner does."""

    name, mode = "table", "default"

    def __init__(self, vocab: Vocab, table: VectorTable) -> None:
        self.vocab, self.table, self.n_keys = vocab, table, len(table.keys)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.table.n_vectors + 1, self.table.width

    def __len__(self) -> int:
        return self.shape[0]

    def get_batch(self, keys: np.ndarray) -> np.ndarray:
        return self.table.lookup([self.vocab.strings[key] for key in keys.tolist()], self.vocab)


@spacy.registry.vectors("table_vectors")
def create_vectors(path: Path) -> Callable[[Vocab], BaseVectors]:
    return lambda vocab: TableVectors(vocab, load_vectors(str(path)))


def main(
    corpus: str,
    lang: str = "en",
    vectors: Path = Path("vectors/table.npz"),
    optimize: str = "accuracy",
    max_steps: int = 20_000,
    stock: bool = False,
    seed: int = 0,
    name: Annotated[str | None, typer.Option(help="The record's, if not ner_OPTIMIZE.")] = None,
) -> None:
    started = time.monotonic()
    data, output = Path("corpus", corpus), Path("training", corpus, name or f"ner_{optimize}")
    config = stock_config(data, lang, optimize)
    if not stock:
        # NumPy's products are up to three times as fast as those of Thinc's own BLIS.
        set_current_ops(NumpyOps(use_blis=False))
        config["paths"]["vectors"] = None
        config["nlp"]["vectors"] = {"@vectors": "table_vectors", "path": str(vectors.resolve())}
        config["components"]["tok2vec"]["model"]["embed"]["include_static_vectors"] = True
    config["system"]["seed"], config["training"]["max_steps"] = seed, max_steps
    train_with_curve(config, output)
    record_run(output, corpus, output.name, seed=seed, started=started, stock=stock)

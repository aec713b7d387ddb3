"""Run `spacy crfae train` as a user would, on a converted corpus, and record its test score.

Options after -- go to that command. This prints dev, and leaves test unseen in the record.
"""

import random
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.cli import app
from spacy.tokens import Doc

import spacy_crfae.cli  # noqa: F401  (adds the commands)
from benchmarks._results import RecordName, save_run
from spacy_crfae.corpus.reading import read_docs, write_docs
from spacy_crfae.corpus.splitting import split_sentences
from spacy_crfae.experiments.record import RunRecord
from spacy_crfae.workflow.output import MODEL


def _drawn(docs: Iterable[Doc], count: int, seed: int) -> list[Doc]:
    return random.Random(seed).sample([one for doc in docs for one in split_sentences(doc)], count)


def main(
    corpus: str,
    record: RecordName,
    options: Annotated[list[str] | None, typer.Argument(help="Those of `train`, after --")] = None,
    seed: int = 0,
    documents: Annotated[int, typer.Option(help="Draw only this many training documents.")] = 0,
    sentences: Annotated[int, typer.Option(help="Draw this many for training, and for dev.")] = 0,
) -> None:
    folder, started = Path("corpus", corpus), time.process_time()
    docs = list(read_docs(folder / "train.spacy", spacy.blank("en")))
    docs = random.Random(seed).sample(docs, documents) if documents else docs
    with tempfile.TemporaryDirectory() as scratch:
        data, output = Path(scratch, "train.spacy"), Path(scratch, "output")
        dev = Path(scratch, "dev.spacy") if sentences else folder / "dev.spacy"
        if sentences:
            docs = _drawn(docs, sentences, seed)
            write_docs(
                _drawn(read_docs(folder / "dev.spacy", spacy.blank("en")), sentences, seed), dev
            )
        write_docs(docs, data)
        given = [data, "--dev", dev, "--output", output, "--seed", seed]
        if app(["crfae", "train", *map(str, given), *(options or ())], standalone_mode=False):
            raise typer.Exit(1)
        seconds, nlp = round(time.process_time() - started), spacy.load(output / MODEL)
        flags = [Path(one).name if Path(one).exists() else one for one in options or ()]
        found = RunRecord.measure(
            nlp,
            list(read_docs(folder / "test.spacy", nlp)),
            variant=Path(record).name,
            seed=seed,
            train_words=sum(map(len, docs)),
            cpu_seconds=seconds,
            details={"corpus": corpus, "options": flags},
        )
    save_run(record, found)
    print(f"Recorded {record}-{seed}: dev_f {100 * (found.dev_f or 0):.2f}")

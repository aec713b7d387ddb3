"""Train from a term list and raw text alone, and compare that with matching the list.

The raw text is the first 60,000 words of a corpus's training split. The list has a random fifth of
the distinct names in it.
"""

import random
import tempfile
from pathlib import Path
from typing import Annotated

import spacy
import srsly
import typer
from spacy.cli import app
from spacy.training import Example

import spacy_crfae.cli  # noqa: F401  (adds the commands)
from benchmarks._results import write_study
from benchmarks.suggest import first_words
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.reading import read_docs, write_docs
from spacy_crfae.evaluation.scores import score_pipeline, score_tagged
from spacy_crfae.workflow.output import MODEL
from spacy_crfae.workflow.sources.patterns import matches

RAW_WORDS, LISTED_SHARE = 60_000, 0.2


def main(
    corpus: str,
    options: Annotated[list[str] | None, typer.Argument(help="Those of `train`, after --")] = None,
    seed: int = 0,
) -> None:
    nlp, folder = spacy.blank("en"), Path("corpus", corpus)
    raw = first_words(read_docs(folder / "train.spacy", nlp), RAW_WORDS)
    dev = list(read_docs(folder / "dev.spacy", nlp))
    names = sorted({span.text: span.label_ for doc in raw for span in doc.ents}.items())
    listed = random.Random(seed).sample(names, round(LISTED_SHARE * len(names)))
    patterns = [{"label": label, "pattern": name} for name, label in listed]
    matched = [make_example(nlp, doc).predicted for doc in dev]
    for doc, spans in zip(matched, matches(patterns, matched, nlp), strict=True):
        doc.set_ents(spans)
    with tempfile.TemporaryDirectory() as scratch:
        text, terms, output = (Path(scratch, name) for name in ("raw.spacy", "p.jsonl", "output"))
        write_docs(raw, text)  # of which `train` reads only the words
        srsly.write_jsonl(terms, patterns)
        given = ["--raw-text", text, "--patterns", terms, "--output", output, "--seed", seed]
        if app(["crfae", "train", *map(str, given), *(options or ())], standalone_mode=False):
            raise typer.Exit(1)
        model = spacy.load(output / MODEL)
        trained = score_pipeline(model, [make_example(model, doc) for doc in dev])
    by_list = score_tagged(list(map(Example, matched, dev)))
    scores = {
        f"{name}_dev_{key}": round(found[f"ents_{key}"], 4)
        for name, found in {"list": by_list, "model": trained}.items()
        for key in "prf"
    }
    write_study(f"patterns/{corpus}-{seed}", {"terms": len(patterns), "options": options, **scores})

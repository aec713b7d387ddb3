"""Time tagging and training as a model gets more labels. Use an idle machine, and one thread.

MODEL was trained on DATA's corpus. Each of its labels is split into several by the spelling of the
name, and each model then starts from MODEL and is trained briefly, so that its scores are a
trained model's.
"""

import statistics
import time
import zlib
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from thinc.api import Adam

from benchmarks._results import write_study
from benchmarks.throughput import cold_rate
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.evaluation.loading import find_component

COUNTS = (4, 18, 100, 500)
_DOCS_A_STEP = 4


def main(model: str, data: Path, steps: int = 60) -> None:
    figures = {}
    for count in COUNTS:
        nlp, gold, seconds = _with_labels(model, data, count, steps)
        rate = cold_rate(nlp, lambda: [make_example(nlp, doc).predicted for doc in gold])  # noqa: B023
        figures[count] = {"words_per_second": round(rate), "seconds_a_step": round(seconds, 3)}
    write_study("speed/labels", {str(count): found for count, found in figures.items()})


def _with_labels(
    model: str, data: Path, count: int, steps: int
) -> tuple[Language, list[Doc], float]:
    nlp = spacy.load(model)
    gold, old = list(read_docs(data, nlp)), find_component(nlp).labels
    labels = [f"{old[i % len(old)]}{i // len(old)}" for i in range(count)]
    for doc in gold:
        spans = []
        for span in doc.ents:
            own = labels[old.index(span.label_) :: len(old)]
            spans.append(
                Span(doc, span.start, span.end, own[zlib.crc32(span.text.encode()) % len(own)])
            )
        doc.set_ents(spans, default="outside")
    settings = {"model": nlp.config["components"][find_component(nlp).name]["model"]}
    name = find_component(nlp).name
    nlp.replace_pipe(name, "crfae_ner", config=settings)
    examples, optimizer, seconds = [make_example(nlp, doc) for doc in gold], Adam(0.003), []
    find_component(nlp).initialize(lambda: examples, nlp=nlp, labels=labels, base=model)
    for step in range(steps):
        first = step * _DOCS_A_STEP % (len(examples) - _DOCS_A_STEP)
        started = time.perf_counter()
        nlp.update(examples[first : first + _DOCS_A_STEP], sgd=optimizer, drop=0.5)
        seconds.append(time.perf_counter() - started)
    return nlp, gold, statistics.median(seconds)

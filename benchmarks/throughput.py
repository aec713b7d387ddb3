"""Measure words a second by document length, threads and processes, and against the ceiling.

Run it with OMP_NUM_THREADS=1 on an idle machine. Every pass starts with a cold word cache.
"""

import multiprocessing
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.evaluation.loading import find_component, load_pipeline
from spacy_crfae.inference.packed import Affine
from spacy_crfae.model.layer import get_shim
from spacy_crfae.model.shim import NetworkShim
from spacy_crfae.settings import input_widths

LENGTHS = (10, 100, 1_000, 10_000, 100_000)
ROUNDS = 3


def shim_of(nlp: Language) -> NetworkShim:
    return get_shim(find_component(nlp).model)


def cold_rate(nlp: Language, make_docs: Callable[[], list[Doc]]) -> float:
    rates = []
    for _ in range(ROUNDS):
        docs = make_docs()
        shim_of(nlp).drop_caches()
        started = time.perf_counter()
        rates.append(sum(map(len, nlp.pipe(docs))) / (time.perf_counter() - started))
    return statistics.median(rates)


def by_length(nlp: Language, gold: list[Doc]) -> None:
    words = [token.text for doc in gold for token in doc]
    words = (words * (LENGTHS[-1] // len(words) + 1))[: LENGTHS[-1]]
    for length in LENGTHS:
        parts = [words[first : first + length] for first in range(0, len(words), length)]
        rate = cold_rate(nlp, lambda: [Doc(nlp.vocab, part) for part in parts])  # noqa: B023
        print(f"{length:>7,} tokens a document, no sentence bounds: {rate:>8,.0f}", flush=True)


def against_ceiling(nlp: Language, gold: list[Doc]) -> None:
    """The ceiling counts the LSTM's, pooling's and the scorer's products, at the kernel's best."""
    rate = cold_rate(nlp, lambda: [make_example(nlp, doc).predicted for doc in gold])
    weights = shim_of(nlp).weights
    settings = weights.settings
    if settings.similarity:
        return
    distinct_share = len({token.orth for doc in gold for token in doc}) / sum(map(len, gold))
    multiplications = distinct_share * 8 * settings.width * input_widths(settings, weights.sizes)[0]
    multiplications += sum(
        array.size
        for name, array in weights.arrays.items()
        if "weight_hh" in name or name in ("chains.0.weight", "encoder.pooling.hidden.weight")
    )
    product, left = Affine(np.ones((256, 256))), np.ones((480, 256), dtype=np.float32)
    out, seconds = product.padded(left), []
    for _ in range(200):
        started = time.perf_counter()
        product.padded(left, out)
        seconds.append(time.perf_counter() - started)
    per_second = left.size * 256 / statistics.median(seconds)
    ceiling = per_second / multiplications
    print(f"{rate:,.0f} is {rate / ceiling:.0%} of {ceiling:,.0f} ({2e-9 * per_second:.0f} GFLOPS)")


def by_threads(nlp: Language, gold: list[Doc]) -> None:
    component = find_component(nlp)
    rates: dict[int, list[float]] = {}
    for threads in (1, 2, 1, 2, 1, 2):
        component.threads = threads
        rate = cold_rate(nlp, lambda: [make_example(nlp, doc).predicted for doc in gold])
        rates[threads] = [*rates.get(threads, ()), rate]
    component.threads = 1
    one, two = map(statistics.median, rates.values())
    print(f"two threads: {two:,.0f}, which is {two / one:.2f} times one thread's {one:,.0f}")


def by_processes(nlp: Language, texts: list[str]) -> None:
    def tag(some: list[str], n_process: int = 1) -> None:
        for _ in nlp.pipe(some, n_process=n_process):
            pass

    def tag_halves() -> None:
        fork = multiprocessing.get_context("fork")
        workers = [fork.Process(target=tag, args=(texts[i::2],)) for i in range(2)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()

    ways = {
        "one process": lambda: tag(texts),
        "two, each with half of the texts": tag_halves,
        "nlp.pipe(n_process=2)": lambda: tag(texts, 2),
    }
    for text in texts:
        nlp.make_doc(text)  # so that no way finds the tokenizer warmer than another
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    for name, way in [*ways.items()] * ROUNDS:
        shim_of(nlp).drop_caches()
        started = time.perf_counter()
        way()
        seconds[name].append(time.perf_counter() - started)
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    for name, median in medians.items():
        print(f"{name}: {median:.2f} s, {medians['one process'] / median:.2f} times")


def main(model: str, data: Path, copies: int = 10) -> None:
    """The processes share --copies copies of DATA."""
    nlp = load_pipeline(model)
    gold = list(read_docs(data, nlp))
    against_ceiling(nlp, gold)
    by_length(nlp, gold)
    by_threads(nlp, gold)
    by_processes(nlp, [doc.text for doc in gold] * copies)

"""Train our nested model, our flat one and spaCy's `spancat` on one corpus, and compare them.

CORPUS is a folder under corpus/ that was converted with --nested. Ours are plain `train`, from the
language's ready pipeline. `spancat` gets its efficiency config, the same vectors, a suggester that
covers 99% of the spans, and at least as much CPU time as our nested model took. The pipelines stay
in training/CORPUS/seed-N. Time them with --time, when idle.
"""

import statistics
import time
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import spacy
import typer
from spacy.cli.init_config import init_config
from spacy.pipeline import Sentencizer
from spacy.schemas import ConfigSchemaTraining
from spacy.tokens import Doc
from spacy.training import Example, loop
from spacy.training.initialize import init_nlp
from spacy.util import registry, resolve_dot_names
from spacy.vectors import Vectors

import spacy_crfae
from benchmarks._results import write_study
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.evaluation.scores import score_tagged, tag_examples
from spacy_crfae.nesting import all_entities, depths
from spacy_crfae.pipeline.trained_on import READY_NAME
from spacy_crfae.vectors.sources import load_vectors
from spacy_crfae.workflow.output import MODEL

SYSTEMS = ("nested", "flat", "spancat")
_COVERED_SHARE = 0.99
_EVALUATIONS = 5
_ROUNDS, _TIMED_WORDS = 3, 20_000


def main(
    corpus: str,
    lang: str = "en",
    seed: int = 0,
    only_nested: bool = False,
    only_time: Annotated[bool, typer.Option("--time")] = False,
) -> None:
    data, folder, nlp = (
        Path("corpus", corpus),
        Path("training", corpus, f"seed-{seed}"),
        spacy.blank(lang),
    )
    train, dev, test = (list(read_docs(data / f"{n}.spacy", nlp)) for n in ("train", "dev", "test"))
    if only_time:
        write_study(f"nested/{corpus}-speed", _speeds(folder, test))
        return
    # LitBank has no sentence bounds, without which `spancat` would get a whole chapter a step.
    train, seconds = [Sentencizer()(doc) for doc in train], {}
    for name in SYSTEMS[: 1 if only_nested else 2]:
        started = time.process_time()
        options: Any = {"nested": name == "nested", "lang": lang, "seed": seed}
        spacy_crfae.train(train, dev=dev, output=folder / name, overwrite=True, **options)
        seconds[name] = time.process_time() - started
    if not only_nested:
        _save_vectors(f"{lang}_{READY_NAME}", lang, [*train, *dev, *test], folder / "vectors")
        seconds["spancat"] = _train_spancat(folder, lang, seed, train, seconds["nested"])
    figures = {
        name: _scores(folder / name, dev, test) | {"seconds": round(seconds[name])}
        for name in seconds
    }
    write_study(f"nested/{corpus}-{seed}", figures)


def _scores(folder: Path, dev: list[Doc], test: list[Doc]) -> dict[str, Any]:
    nlp = spacy.load(folder / MODEL)
    tagged = [tag_examples(nlp, [make_example(nlp, doc) for doc in docs]) for docs in (dev, test)]
    of_dev, of_test = (score_tagged(examples, nested=True) for examples in tagged)
    return {
        "dev_f": of_dev["spans_sc_f"],
        "test_f": of_test["spans_sc_f"],
        **{
            f"test_{key}_f": of_test[f"spans_sc_{key}"]["f"] for key in ("outer", "inner", "levels")
        },
        "test_calibration_error": of_test["ents_calibration_error"],
        **_recalls(tagged[1]),
    }


def _recalls(tagged: list[Example]) -> dict[str, float]:
    """The shares of the outermost and of the inner gold spans that are found, at any depth."""
    verdicts = defaultdict(list)
    for example in tagged:
        gold, found = (
            {
                (span.start_char, span.end_char, span.label_)
                for span in all_entities(doc, nested=True)
            }
            for doc in (example.reference, example.predicted)
        )
        for span, depth in zip(gold, depths(list(gold)), strict=True):
            verdicts["inner" if depth else "outer"].append(span in found)
    return {f"test_{kind}_recall": statistics.mean(own) for kind, own in verdicts.items()}


def _save_vectors(source: str, lang: str, docs: list[Doc], folder: Path) -> None:
    """Give spaCy the rows that our lookup finds for these words, so that it runs at full speed."""
    nlp, words = spacy.blank(lang), sorted({token.text for doc in docs for token in doc})
    rows: Any = load_vectors(source).lookup(words, nlp.vocab)
    nlp.vocab.vectors = Vectors(data=rows, keys=words, strings=nlp.vocab.strings)
    nlp.to_disk(folder)


def _train_spancat(folder: Path, lang: str, seed: int, train: list[Doc], budget: float) -> float:
    lengths = [len(span) for doc in train for span in doc.spans["sc"]]
    longest = int(np.quantile(lengths, _COVERED_SHARE, method="higher"))
    config = init_config(lang=lang, pipeline=["spancat"], optimize="efficiency")
    config["system"]["seed"], config["paths"]["vectors"] = seed, str(folder / "vectors")
    config["components"]["tok2vec"]["model"]["embed"]["include_static_vectors"] = True
    config["components"]["spancat"]["suggester"]["sizes"] = list(range(1, longest + 1))
    for split in ("train", "dev"):
        path = str(folder / "nested" / f"{split}.spacy")
        config["corpora"][split] = {
            "@readers": "spacy-crfae.Corpus.v1",
            "path": path,
            "max_length": 100,
        }
    config["nlp"]["batch_size"] = 32  # its default of 1,000 needs too much memory for long spans
    nlp = init_nlp(config)
    config = nlp.config.interpolate()
    settings = registry.resolve(config["training"], schema=ConfigSchemaTraining)
    corpus, dev = resolve_dot_names(config, [settings["train_corpus"], settings["dev_corpus"]])
    optimizer, best, spent, evaluations = settings["optimizer"], -1.0, 0.0, 0
    for _, batch in loop.create_train_batches(nlp, corpus, settings["batcher"], 0):
        started = time.process_time()
        nlp.update(batch, drop=settings["dropout"], sgd=optimizer)
        optimizer.step_schedules()
        spent += time.process_time() - started  # which leaves out its evaluations, unlike ours
        if spent >= budget * (evaluations + 1) / _EVALUATIONS:
            score, evaluations = nlp.evaluate(list(dev(nlp)))["spans_sc_f"], evaluations + 1
            print(f"spancat after {spent:.0f} s: dev F1 {100 * score:.2f}", flush=True)
            if score > best:
                best = score
                (folder / "spancat").mkdir(exist_ok=True)
                nlp.to_disk(folder / "spancat" / MODEL)
            if evaluations == _EVALUATIONS:
                break
    return spent


def _speeds(folder: Path, test: list[Doc]) -> dict[str, float]:
    """Return the words a second of a first pass, as the median of some rounds."""
    test = test[: int(np.searchsorted(np.cumsum(list(map(len, test))), _TIMED_WORDS)) + 1]
    rates: dict[str, list[float]] = {name: [] for name in SYSTEMS}
    for name in SYSTEMS * _ROUNDS:
        nlp = spacy.load(folder / name / MODEL)
        docs = [make_example(nlp, doc).predicted for doc in test]
        started = time.perf_counter()
        rates[name].append(sum(map(len, nlp.pipe(docs))) / (time.perf_counter() - started))
    return {name: round(statistics.median(found)) for name, found in rates.items()}

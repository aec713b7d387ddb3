"""Measure redaction on DATA/tab and DATA/presidio. --speed times it against `annotate`.

On tab, plain `train` learns 46 judgments. Each of the other 46 is scored at the threshold that the
remaining 45 give. Time it on an idle machine, with OMP_NUM_THREADS=1.
"""

import random
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import srsly
from spacy.cli import app

import spacy_crfae
import spacy_crfae.cli
from benchmarks._results import write_study
from spacy_crfae.cli.gold import for_redaction
from spacy_crfae.corpus.reading import ReadOptions, read_docs
from spacy_crfae.nesting import all_entities
from spacy_crfae.redaction.recall import RecallCurve, ScoredDoc
from spacy_crfae.redaction.redactor import Redactor

READY, TARGETS, HALVES, ROUNDS = "en_crfae_core", (0.9, 0.95), 200, 3
NAMES = ["PERSON", "GPE", "LOC", "FAC", "ORG"]
KINDS = {
    "names": {"PERSON"},
    "email addresses, phone and card numbers": {"EMAIL_ADDRESS", "PHONE_NUMBER", "CREDIT_CARD"},
}

Split = tuple[list[ScoredDoc], list[ScoredDoc]]  # to calibrate on, and to score


def held_out(splits: list[Split]) -> dict[str, Any]:
    figures = {}
    for target in TARGETS:
        found = [RecallCurve(new).at(RecallCurve(old).threshold_for(target)) for old, new in splits]
        recalls = [100 * one.by_document for one in found]
        figures[f"{target:.0%}"] = {
            "mean recall": round(statistics.mean(recalls), 2),
            "its standard error": round(statistics.stdev(recalls) / len(recalls) ** 0.5, 2),
            "words hidden": round(100 * statistics.mean(one.hidden for one in found), 2),
        }
    return figures


def on_tab(path: Path, seed: int, model: Path | None) -> dict[str, Any]:
    blank = spacy.blank("en")
    flat, whole = (
        list(read_docs(path, blank, one)) for one in (ReadOptions(), for_redaction(ReadOptions()))
    )
    order = random.Random(seed).sample(range(len(flat)), len(flat))
    learnt, others = order[: len(order) // 2], order[len(order) // 2 :]
    if model and (model / "model-best").exists():
        nlp = spacy.load(model / "model-best")
    else:
        nlp = spacy_crfae.train([flat[i] for i in learnt], seed=seed, output=model)
    docs = RecallCurve.of(Redactor(nlp), [whole[i] for i in others]).docs
    return held_out([(docs[:i] + docs[i + 1 :], [one]) for i, one in enumerate(docs)])


def on_presidio(path: Path) -> dict[str, Any]:
    nlp = spacy.load(READY)
    docs = list(read_docs(path, nlp, for_redaction(ReadOptions())))
    scored, rng = RecallCurve.of(Redactor(nlp), docs).docs, random.Random(0)
    shuffles = (rng.sample(scored, len(scored)) for _ in range(HALVES))
    figures = held_out([(one[: len(one) // 2], one[len(one) // 2 :]) for one in shuffles])
    redactor, scores = Redactor(nlp, hide=NAMES), defaultdict(list)
    for one in RecallCurve.of(redactor, docs).docs:
        scores["text in no span"].append(one.scores[~one.counts])
        for span in all_entities(one.doc, nested=True):
            for kind in (kind for kind, labels in KINDS.items() if span.label_ in labels):
                scores[kind].append(one.scores[span.start : span.end])
    for kind, parts in scores.items():
        words = np.concatenate(parts)
        figures[kind] = round(
            100 * float((words[~np.isnan(words)] >= redactor.threshold).mean()), 2
        )
    return figures


def speed_against_annotate(texts: list[str]) -> float:
    seconds = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        srsly.write_jsonl(source := Path(scratch, "in.jsonl"), ({"text": one} for one in texts))
        for number, name in enumerate(["annotate", "redact"] * ROUNDS):
            started = time.process_time()
            app(["crfae", name, READY, str(source), f"{scratch}/{number}"], standalone_mode=False)
            seconds[name].append(time.process_time() - started)
    return round(statistics.median(seconds["annotate"]) / statistics.median(seconds["redact"]), 2)


def main(data: Path, seed: int = 0, speed: bool = False, model: Path | None = None) -> None:
    """`model` keeps the pipeline that learns tab, for another run."""
    tab, presidio = data / "tab" / "judgments.jsonl", data / "presidio" / "synth_dataset_v2.json"
    if speed:
        texts = {
            one.parent.name: [d.text for d in read_docs(one, spacy.blank("en"))]
            for one in (tab, presidio)
        }
        copies = {"tab": 3, "presidio": 10}
        write_study(
            "redaction/speed", {k: speed_against_annotate(v * copies[k]) for k, v in texts.items()}
        )
    else:
        write_study("redaction/presidio", on_presidio(presidio))
        write_study(f"redaction/tab-{seed}", on_tab(tab, seed, model))

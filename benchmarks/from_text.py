"""Measure speed from raw text on the first pass, as ratios within one run.

MODEL tags the text of DATA, which is annotation, and the tokenizers split the lines of PROSE. To
compare with another release, give its Python, and a copy of MODEL that it can load. Run it with
OMP_NUM_THREADS=1. One thread is timed by its CPU time, and two by the clock, on an idle machine.
"""

import json
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import spacy

from benchmarks._results import write_study
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.text.tokenizer import tokenizer_config

ROUNDS, REPEATS = 3, 2
OURS: dict[str, Any] = {"config": {"nlp": {"tokenizer": tokenizer_config("en")}}}
CLOCK, CPU = range(2)

Trial = tuple[str, str, list[str], dict[str, Any]]  # a name, a pipeline, texts, and its settings


def share_of_same_tokens(lines: list[str]) -> float:
    """Of the tokens that either tokenizer makes, those that both make."""
    theirs, ours = (
        {(i, token.idx, len(token)) for i, doc in enumerate(nlp.pipe(lines)) for token in doc}
        for nlp in (spacy.blank("en"), spacy.blank("en", **OURS))
    )
    return len(theirs & ours) / len(theirs | ours)


def tagging_trials(prefix: str, model: str, texts: list[str]) -> list[Trial]:
    two_threads = {"config": {"components.crfae_ner.threads": 2}}
    pair = [(f"{prefix}one", model, texts, {}), (f"{prefix}two", model, texts, two_threads)]
    return [*pair * REPEATS, (f"{prefix}ready", "en_crfae_core", texts, {})]


def run_trials(python: str, trials: list[Trial]) -> list[list[float]]:
    # With -I, this folder's modules do not hide the libraries of the same names.
    command = [python, "-I", str(Path(__file__).with_name("_first_pass.py"))]
    given = json.dumps([trial[1:] for trial in trials])
    return json.loads(subprocess.check_output(command, input=given, text=True).splitlines()[-1])


def main(
    model: str,
    data: Path,
    prose: Path,
    old_python: str | None = None,
    old_model: str | None = None,
    record: bool = False,
) -> None:
    texts = [doc.text for doc in read_docs(data, spacy.blank("en"))]
    lines = list(filter(None, prose.read_text(encoding="utf-8").split("\n")))
    trials = tagging_trials("", model, texts)
    trials += [("ours", "blank:en", lines, OURS), ("spacy", "blank:en", lines, {})]
    rival: Trial = ("rival", "en_core_web_sm", texts, {"enable": ["ner"]})
    plans = [(sys.executable, [*trials, rival])]
    if old_python:
        plans.append((old_python, tagging_trials("old ", old_model or model, texts)))
    seconds = defaultdict(list)
    for python, plan in plans * ROUNDS:
        for (name, *_), times in zip(plan, run_trials(python, plan), strict=True):
            seconds[name].append(times)

    def ratio(slow: str, quick: str, by: int = CPU) -> float:
        medians = (statistics.median(times[by] for times in seconds[one]) for one in (slow, quick))
        return round(next(medians) / next(medians), 2)

    figures = {
        "percent of tokens that agree with spaCy's": round(100 * share_of_same_tokens(lines), 3),
        "the tokenizer against spaCy's": ratio("spacy", "ours"),
        "the model against en_core_web_sm's ner": ratio("rival", "one"),
        "en_crfae_core against en_core_web_sm's ner": ratio("rival", "ready"),
        "two threads against one": ratio("one", "two", CLOCK),
    }
    if old_python:
        figures |= {
            "the old model against en_core_web_sm's ner": ratio("rival", "old one"),
            "two old threads against one": ratio("old one", "old two", CLOCK),
            "the model against the old": ratio("old one", "one"),
            "en_crfae_core against the old": ratio("old ready", "ready"),
        }
    print(*(f"{figure:8}  {name}" for name, figure in figures.items()), sep="\n")
    if record:
        write_study("from_text", {"data": data.name, "prose": prose.name, **figures})

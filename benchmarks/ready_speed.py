"""Time en_crfae_core from raw text against that of another release, which OLD_PYTHON has.

Each of DATA is annotation, whose text is tagged. Use an idle machine, with OMP_NUM_THREADS=1.
"""

import statistics
import sys
from pathlib import Path

import spacy

from benchmarks._results import write_study
from benchmarks.from_text import CPU, Trial, run_trials
from spacy_crfae.corpus.reading import read_docs

ROUNDS, REPEATS = 2, 3


def main(old_python: str, data: list[Path]) -> None:
    trials: list[Trial] = [
        (path.name, "en_crfae_core", [doc.text for doc in read_docs(path, spacy.blank("en"))], {})
        for path in data
    ]
    seconds: dict[tuple[str, str], list[float]] = {}
    for python in [sys.executable, old_python] * ROUNDS:
        for trial, times in zip(
            trials * REPEATS, run_trials(python, trials * REPEATS), strict=True
        ):
            seconds.setdefault((python, trial[0]), []).append(times[CPU])
    ratios = {}
    for path in data:
        old, new = (
            statistics.median(seconds[one, path.name]) for one in (old_python, sys.executable)
        )
        ratios[path.name] = round(old / new, 2)
    write_study("ready/speed against another release", ratios)

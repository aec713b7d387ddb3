"""Score pipelines on the people, places and organisations of TEST, beside a spaCy pipeline.

TEST marks them as PER, LOC and ORG. With --speed, use an idle machine and OMP_NUM_THREADS=1.
"""

import statistics
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from benchmarks._pages import ROOT, redrawn, write_pages
from benchmarks._results import read_study, write_study
from benchmarks.from_text import CPU, Trial, run_trials
from pipelines.recipe import scoring
from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.test_sets import AnnotatedSet
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.evaluation.loading import load_pipeline

LABELS = {"PER": "PER", "PERSON": "PER", "ORG": "ORG", "LOC": "LOC", "GPE": "LOC", "FAC": "LOC"}
GERMAN, CARD = "ready/de_crfae_core", ROOT / "pipelines" / "de_crfae_core" / "README.md"
_ROUNDS = 3


def main(
    test: Path,
    rival: str,
    pipelines: Annotated[list[str], typer.Argument(help="Ours, each as NAME or NAME=PATH.")],
    record: Annotated[str | None, typer.Option(help=f"Such as {GERMAN}.")] = None,
    speed: bool = False,
) -> None:
    ours = {name: path or name for name, _, path in (one.partition("=") for one in pipelines)}
    theirs = load_pipeline(rival)
    theirs.select_pipes(enable=["ner"])
    loaded = {"{lang}_{name}".format(**theirs.meta): theirs}
    loaded |= {name: load_pipeline(path) for name, path in ours.items()}
    annotated = AnnotatedSet(
        list(read_docs(test, theirs)), LABELS, ReadyPipeline.of(theirs.lang or "")
    )
    figures: dict[str, dict[str, Any]] = {}
    for name, nlp in loaded.items():
        size = sum(one.stat().st_size for one in Path(nlp.path or "").rglob("*") if one.is_file())
        figures[name] = {"f1": scoring.f_scores(nlp, annotated), "disk_mb": round(size / 1e6, 1)}
        if name in ours:
            figures[name]["calibration_error"] = scoring.error_on(nlp, annotated)
    if speed:
        texts = [doc.text for doc in annotated.docs]
        trials: list[Trial] = [(next(iter(loaded)), rival, texts, {"enable": ["ner"]})]
        trials += [(name, path, texts, {}) for name, path in ours.items()]
        rounds = [[one[CPU] for one in run_trials(sys.executable, trials)] for _ in range(_ROUNDS)]
        seconds = list(map(statistics.median, zip(*rounds, strict=True)))
        for own, spent in zip(figures.values(), seconds, strict=True):
            own["speed"] = round(seconds[0] / spent, 2)
    if record is None:
        print(*figures.items(), sep="\n")
        return
    write_study(record, {"test": test.name, "pipelines": figures})
    if record == GERMAN and speed:
        write_pages({CARD: updated_card()})


def updated_card() -> str:
    table = [["Pipeline", "All", "People", "Places", "Organisations", "Speed", "MB"]]
    for name, one in read_study(GERMAN)["pipelines"].items():
        scores = (f"{one['f1'][label]:.1f}" for label in ("All", "PER", "LOC", "ORG"))
        shown = name if " " in name else f"`{name}`"
        table.append([shown, *scores, f"{one['speed']:.1f}", f"{one['disk_mb']:.0f}"])
    return redrawn(CARD, table)

"""Score en_crfae_core beside spaCy's pipelines, and redraw the tables of its card and the README.

TEST_DIR holds the sets that its recipe.yml names. Use an idle machine.
"""

from pathlib import Path
from typing import Annotated, Any

import spacy
import typer

from benchmarks._pages import ROOT, redrawn, write_pages
from benchmarks._results import read_study, write_study
from pipelines.recipe import scoring
from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.test_sets import read_test_sets
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.evaluation import speed

OURS = "en_crfae_core"
STUDY = f"ready/{OURS}"
README, CARD = ROOT / "README.md", ROOT / "pipelines" / OURS / "README.md"


def measure(test_dir: Path, rivals: list[str]) -> dict[str, Any]:
    ours = spacy.load(OURS)
    sets = read_test_sets(ReadyPipeline.of(ours.lang or "en"), test_dir, ours)
    timed = [make_example(ours, doc) for doc in sets["WikiGold"].docs]
    rows = speed.benchmark(timed, [OURS], rivals, rounds=3, code=None)["pipelines"]
    pipelines = {}
    for row in rows:
        nlp = spacy.load(row["name"], enable=row["components"])
        pipelines["{lang}_{name}".format(**nlp.meta)] = {
            "version": nlp.meta["version"],
            "f1": {name: scoring.f_scores(nlp, test_set) for name, test_set in sets.items()},
            **{key: row[key] for key in ("words_per_second", "ratio", "disk_mb")},
        }
    errors = scoring.errors_left_out(ours, sets)
    return {"pipelines": pipelines, "calibration_error_left_out": errors}


def updated_pages() -> dict[Path, str]:
    record = read_study(STUDY)
    pipelines, errors = record["pipelines"], record["calibration_error_left_out"]
    summary = [["Pipeline", *errors, "Speed", "MB"]] + [
        [
            f"`{name}`",
            *(f"{one['f1'][set_name]['All']:.1f}" for set_name in errors),
            f"{one['ratio']:.1f}",
            f"{one['disk_mb']:.0f}",
        ]
        for name, one in pipelines.items()
    ]
    by_label = [["Set and label", *(f"`{name}`" for name in pipelines)]] + [
        [f"{name}, {label}", *(f"{one['f1'][name][label]:.1f}" for one in pipelines.values())]
        for name, scores in pipelines[OURS]["f1"].items()
        for label in scores
        if label != "All" and "lower case" not in name
    ]
    calibration = [["Left out", *errors], ["Error", *(f"{one:.3f}" for one in errors.values())]]
    return {README: redrawn(README, summary), CARD: redrawn(CARD, summary, by_label, calibration)}


def main(
    test_dir: Path,
    rivals: Annotated[list[str], typer.Argument(help="Speeds are multiples of the first one's.")],
) -> None:
    write_study(STUDY, measure(test_dir, rivals))
    write_pages(updated_pages())

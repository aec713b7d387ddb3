from benchmarks.results_page import HEADER, PAGE, rows, updated_page
from spacy_crfae.experiments.record import RunRecord


def record(variant, test_f, minutes=None, **details):
    scores = {"dev_f": 0.5, "test_f": test_f, "test_surface_f": 0.25}
    return RunRecord(variant=variant, seed=0, **scores, details={"minutes": minutes, **details})


def test_seeds_are_averaged_and_missing_values_are_left_out():
    records = [record("sac", 0.8, 3), record("crfae", 0.6), record("sac", 0.9)]
    assert rows("mine", records).splitlines() == [
        "| mine | `crfae` | 1 | 50.00 | 60.00 | 25.00 |  |  |",
        "| mine | `sac` | 2 | 50.00 | 85.00 ± 7.07 | 25.00 |  | 3 |",
    ]


def test_runs_of_an_earlier_recipe_are_kept_apart():
    records = [record("sac", 0.8, has_earlier_recipe=True), record("sac", 0.9)]
    assert rows("mine", records).splitlines() == [
        "| mine | `sac` † | 1 | 50.00 | 80.00 | 25.00 |  |  |",
        "| mine | `sac` | 1 | 50.00 | 90.00 | 25.00 |  |  |",
    ]


def test_the_docs_show_the_records():
    page = PAGE.read_text(encoding="utf-8")
    assert HEADER in page
    assert page == updated_page(), "Run python -m benchmarks results_page"

from benchmarks._pages import BENCHMARKS_PAGE
from benchmarks.results_page import rows, updated_page
from spacy_crfae.experiments.record import RunRecord


def record(variant, test_f, error=None):
    return RunRecord(
        variant=variant, seed=0, dev_f=0.5, test_f=test_f, test_calibration_error=error
    )


def test_seeds_are_averaged_and_missing_values_are_left_out():
    records = [record("sac", 0.8, 0.03), record("crfae", 0.6), record("sac", 0.9)]
    assert rows("mine", records) == [
        ["mine", "`crfae`", "1", "50.00", "60.00", ""],
        ["", "`sac`", "2", "50.00", "85.00 ± 7.07", "0.030"],
    ]


def test_the_docs_show_the_records():
    page = BENCHMARKS_PAGE.read_text(encoding="utf-8")
    assert page == updated_page(), "Run python -m benchmarks results_page"

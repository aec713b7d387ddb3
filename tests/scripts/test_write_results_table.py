from write_results_table import HEADER, PAGE, table, updated_page


def record(system, test_f, minutes=None):
    scores = {"dev_f": 0.5, "test_f": test_f, "test_surface_f": 0.25}
    rest = {"test_calibration_error": None, "minutes": minutes}
    return {"corpus": "mine", "system": system, **scores, **rest}


def test_seeds_are_averaged_and_missing_values_are_left_out():
    records = [record("sac", 0.8, 3), record("crfae", 0.6), record("sac", 0.9)]
    assert table(records).removeprefix(HEADER).splitlines() == [
        "| mine | `crfae` | 1 | 50.00 | 60.00 | 25.00 |  |  |",
        "| mine | `sac` | 2 | 50.00 | 85.00 ± 7.07 | 25.00 |  | 3 |",
    ]


def test_the_docs_show_the_records():
    page = PAGE.read_text(encoding="utf-8")
    assert HEADER in page
    assert page == updated_page(), "Run python scripts/write_results_table.py"

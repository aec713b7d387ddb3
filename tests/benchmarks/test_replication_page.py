import pytest

from benchmarks.replication_page import PAGES, add_records, read_results, updated_page
from spacy_crfae.errors import InputError
from spacy_crfae.experiments.record import RunRecord


def write_records(folder, runs):
    for number, (variant, seed) in enumerate(runs):
        record = RunRecord(variant=variant, seed=seed, test_f=number / 10)
        record.write(folder / "records" / f"{number}.json")


def test_an_experiments_records_are_added_once_under_the_name_of_its_folder(tmp_path, results):
    write_records(tmp_path / "mine", [("baseline", 0), ("baseline", 1), ("sac", 0)])
    for _ in range(2):
        add_records(tmp_path / "mine")
    _, found = read_results("mine", ["methods"])
    scores = {variant.name: [run.test_f for run in runs] for variant, runs in found.items()}
    assert scores == {"baseline": [0, 0.1], "sac": [0.2]}
    assert len((results / "experiments.jsonl").read_text().splitlines()) == 3


@pytest.mark.parametrize(
    ("runs", "cause"), [([], "no records"), ([("sac", 0), ("sac", 0)], "same variant and seed")]
)
def test_an_empty_or_mixed_folder_adds_nothing(tmp_path, results, runs, cause):
    write_records(tmp_path / "mine", runs)
    with pytest.raises(InputError, match=cause):
        add_records(tmp_path / "mine")
    assert not (results / "experiments.jsonl").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_show_the_records(page):
    text = page.read_text(encoding="utf-8")
    assert "<!-- scores " in text
    assert text == updated_page(page), "Run python -m benchmarks replication_page"

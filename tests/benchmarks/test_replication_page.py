import pytest

from benchmarks.replication_page import PAGE, joined_plan, read_results, updated_page
from spacy_crfae.errors import InputError
from spacy_crfae.experiments.record import RunRecord


def write_records(folder, runs):
    for number, (variant, seed, words) in enumerate(runs):
        record = RunRecord(variant=variant, seed=seed, train_words=words, test_f=0)
        record.write(folder / "records" / f"{number}.json")


def test_runs_are_told_apart_by_their_share_of_the_corpus(tmp_path):
    runs = [("baseline", 0, 1000), ("baseline", 0, 104), ("crfae-60", 0, 602), ("sac", 1, 101)]
    write_records(tmp_path, runs)

    def words(share):
        results = read_results(tmp_path, joined_plan(["methods", "wu-data-size"]), share)
        return {one.name: [run.train_words for run in results[one]] for one in results}

    assert words(1) == {"baseline": [1000], "crfae-60": [602]}
    assert words(0.1) == {"baseline": [104], "sac": [101]}


def test_an_outdated_record_is_not_counted_as_another_run(tmp_path):
    write_records(tmp_path, [("baseline", 0, 1000), ("baseline", 0, 1000)])
    with pytest.raises(InputError, match="outdated records of 'baseline'"):
        read_results(tmp_path, joined_plan(["methods"]), 1)


def test_the_docs_show_the_records():
    page = PAGE.read_text(encoding="utf-8")
    assert "| CRF-AE " in page
    assert page == updated_page(), "Run python -m benchmarks replication_page"

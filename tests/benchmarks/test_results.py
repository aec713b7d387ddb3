import json

import pytest

from benchmarks.__main__ import run
from benchmarks._results import RESULTS, RUN_FILES, read_runs, read_study, save_run, write_study
from spacy_crfae.experiments.record import RunRecord


def test_a_repeated_run_is_appended_and_replaces_the_earlier_one(results):
    first, other_seed, again = (
        RunRecord(variant="sac", seed=seed, test_f=score, details={"minutes": 3})
        for seed, score in [(0, 0.1), (1, 0.2), (0, 0.3)]
    )
    for record in (first, other_seed, again):
        save_run("studies/tenth/sac", record)
    save_run("studies/whole/sac", first)
    assert read_runs("studies") == {"tenth": [again, other_seed], "whole": [first]}
    assert len((results / "studies.jsonl").read_text().splitlines()) == 4


def test_a_study_has_its_latest_figures(results):
    for name, rate in [("a", 1), ("b", 2), ("a", 3)]:
        write_study(name, {"rate": rate})
    assert [read_study(name)["rate"] for name in "ab"] == [3, 2]


@pytest.mark.parametrize("name", ["fashion/train", "mine/fashion/train", "accuracy//train"])
def test_a_wrong_name_for_a_record_is_refused_before_any_training(name, capsys):
    with pytest.raises(SystemExit, match="2"):
        run("command", "fashion", "--record", name)
    assert "FILE/GROUP/VARIANT" in capsys.readouterr().err


@pytest.mark.parametrize("file", RUN_FILES)
def test_every_committed_run_opens_whole(file):
    lines = list(map(json.loads, (RESULTS / f"{file}.jsonl").read_bytes().splitlines()))
    assert lines
    for line in lines:
        assert line.items() <= RunRecord.from_dict(line).to_dict().items()

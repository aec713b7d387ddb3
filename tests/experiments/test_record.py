import json
from pathlib import Path

import pytest

from spacy_crfae.errors import InputError
from spacy_crfae.experiments.record import RunRecord

RESULTS = Path(__file__).parents[2] / "results"
COMMITTED = [*RESULTS.glob("*/*.json"), *RESULTS.glob("experiments/*/records/*.json")]


def test_every_committed_record_opens_whole_and_survives_being_saved(tmp_path):
    assert len(COMMITTED) >= 128
    for path in COMMITTED:
        record, expected = RunRecord.read(path), json.loads(path.read_text())
        record.write(tmp_path / "copy.json")
        assert RunRecord.read(tmp_path / "copy.json") == record
        saved = json.loads((tmp_path / "copy.json").read_text())
        minutes = pytest.approx(saved["cpu_seconds"] and saved["cpu_seconds"] / 60)
        saved.update(system=saved["variant"], max_steps=saved["steps"], cpu_minutes=minutes)
        assert {key: saved[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "damaged"),
        ("[1]", "damaged"),
        ('{"format": 1}', "damaged"),
        ('{"format": 2}', "Upgrade"),
    ],
)
def test_an_unreadable_record_is_named(tmp_path, text, cause):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(InputError, match=rf"run\.json: .*{cause}"):
        RunRecord.read(tmp_path / "run.json")

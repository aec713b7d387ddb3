import json

import pytest

from spacy_crfae.errors import InputError
from spacy_crfae.experiments.record import RunRecord

# This is a record as the first `spacy crfae experiment` wrote it.
EARLIEST = {
    "format": 1,
    "version": "0.1.0",
    "variant": "all-0.01",
    "seed": 0,
    "config_hash": "648af9ac2cd55475",
    "data_hash": "572a7e6ab4760d54",
    "train_words": 20408,
    "steps": 4000,
    "dev_f": 0.8761151321,
    "test_p": 0.8519765999,
    "test_r": 0.8509206799,
    "test_f": 0.8514483125,
    "test_surface_f": 0.8303944737,
    "test_f_by_length": {
        "1": 0.8533633549,
        "2": 0.8796633941,
        "3": 0.6776180698,
        "4": 0.6279069767,
        "5": 0.6111111111,
        "6+": 0.6666666667,
    },
    "test_side_task_accuracy": None,
    "cpu_seconds": 376,
}


@pytest.mark.parametrize("saved", [EARLIEST, {**EARLIEST, "corpus": "mine", "minutes": 2.5}])
def test_an_earlier_record_opens_whole_and_survives_being_saved(tmp_path, saved):
    path = tmp_path / "run.json"
    path.write_text(json.dumps(saved))
    record = RunRecord.read(path)
    assert (record.variant, record.steps, record.cpu_seconds) == ("all-0.01", 4000, 376)
    record.write(path)
    assert json.loads(path.read_text()) == {**saved, "test_calibration_error": None}
    assert RunRecord.read(path) == record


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

import json

import pytest


def test_a_new_label_is_learnt_and_the_old_ones_stay(crfae, columns, trained, tmp_path):
    (tmp_path / "dishes.conll").write_text(columns(100, ["DISH"], seed=1))
    (tmp_path / "test.conll").write_text(columns(40, seed=2))
    options = ["--annotates", "DISH", "--steps", 100, "-o", tmp_path / "out"]
    crfae("teach", trained[0] / "model-best", tmp_path / "dishes.conll", *options)
    crfae(
        "evaluate", tmp_path / "out/model-best", tmp_path / "test.conll", "-o", tmp_path / "s.json"
    )
    scores = json.loads((tmp_path / "s.json").read_text())["ents_per_type"]
    assert all(scores[label]["f"] > 0.9 for label in ("DISH", "PER", "LOC"))


@pytest.mark.parametrize(("label", "message"), [("dish", "names ['dish']"), ("PER", "['DISH']")])
def test_the_labels_must_fit_the_data(crfae, columns, trained, tmp_path, label, message):
    (tmp_path / "data.conll").write_text(columns(20))
    options = ["--annotates", label, "-o", tmp_path / "out"]
    result = crfae("teach", trained[0] / "model-best", tmp_path / "data.conll", *options, status=1)
    assert message in result.stderr

import json
import re
import shutil

import pytest
import spacy


def test_wrong_entities_lower_the_saved_confidence(crfae, columns, trained, tmp_path):
    model = shutil.copytree(trained[0] / "model-best", tmp_path / "model")
    text = "Tomas flew to Lima at 5 ."
    before = spacy.load(model)(text).ents
    # A quarter of these sentences deny the entities that the model will find.
    noisy = columns(30, ["PER", "LOC"], seed=1) + "\n" + columns(10, [], seed=2)
    (tmp_path / "dev.conll").write_text(noisy)

    def evaluate():
        crfae("evaluate", model, tmp_path / "dev.conll", "-o", tmp_path / "scores.json")
        return json.loads((tmp_path / "scores.json").read_text())

    old = evaluate()
    crfae("calibrate", model, tmp_path / "dev.conll")
    new, after = evaluate(), spacy.load(model)(text).ents
    assert [e.text for e in after] == [e.text for e in before] == ["Tomas", "Lima"]
    assert all(a._.crfae_score < b._.crfae_score for a, b in zip(after, before, strict=True))
    assert new["ents_f"] == old["ents_f"] < 1
    assert new["ents_calibration_error"] < old["ents_calibration_error"]
    assert new["format"] == 1


def test_other_pipelines_are_refused(crfae, tmp_path):
    (tmp_path / "dev.conll").write_text("Mira\tB-PER\nrows\tO\n")
    spacy.blank("en").to_disk(tmp_path / "blank")
    for model, message in [
        ("blank", "no crfae_ner"),
        ("absent", "no such folder"),
        ("", "can load"),
    ]:
        assert (
            message in crfae("calibrate", tmp_path / model, tmp_path / "dev.conll", status=1).stderr
        )


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        (lambda text: text.replace("-PER", "-PERSON"), "--map-labels PERSON=LABEL"),
        (lambda text: re.sub("[BI]-LOC", "O", text), "must mark all"),
    ],
)
def test_data_with_other_labels_is_refused_and_its_scores_are_warned_of(
    crfae, columns, trained, tmp_path, change, advice
):
    model, data = shutil.copytree(trained[0] / "model-best", tmp_path / "m"), tmp_path / "dev.conll"
    data.write_text(change(columns(30, ["PER", "LOC"], seed=3)))
    assert advice in crfae("calibrate", model, data, status=1).stderr
    saved = "crfae_ner/cfg"
    assert (model / saved).read_text() == (trained[0] / "model-best" / saved).read_text()
    assert advice in crfae("evaluate", model, data).stderr
    assert advice in crfae("report", model, data, "-o", tmp_path / "page.html").stderr


def test_data_that_marks_only_some_labels_calibrates_on_those(crfae, columns, trained, tmp_path):
    (tmp_path / "dev.conll").write_text(text := columns(30, ["PER"], seed=3))
    arguments = ["calibrate", trained[0] / "model-best", tmp_path / "dev.conll"]
    printed = crfae(*arguments, "-o", tmp_path / "copy", "--annotates", "PER").stdout
    assert f"these {text.count('B-PER')} entities" in printed
    for wrong, message in [("DISH", "names ['DISH']"), ("LOC", "the data has only")]:
        assert message in crfae(*arguments, "--annotates", wrong, status=1).stderr


def test_renamed_labels_and_one_stray_label_are_accepted(crfae, columns, trained, tmp_path):
    model, data = shutil.copytree(trained[0] / "model-best", tmp_path / "m"), tmp_path / "dev.conll"
    data.write_text(
        columns(30, ["PER", "LOC"], seed=3).replace("-PER", "-PERSON") + "\nramen\tB-DISH\n"
    )
    assert "Temperature" in crfae("calibrate", model, data, "--map-labels", "PERSON=PER").stdout
    assert not crfae("evaluate", model, data, "--map-labels", "PERSON=PER").stderr

import json

import pytest
import spacy

import spacy_crfae


def test_a_new_label_is_learnt_and_the_old_ones_stay(crfae, columns, trained, tmp_path):
    (tmp_path / "dishes.conll").write_text(columns(100, ["DISH"], seed=1))
    (tmp_path / "test.conll").write_text(columns(40, seed=2))
    options = ["--annotates", "DISH", "--steps", 40, "-o", tmp_path / "out"]
    printed = crfae("teach", trained[0] / "model-best", tmp_path / "dishes.conll", *options).output
    crfae(
        "evaluate", tmp_path / "out/model-best", tmp_path / "test.conll", "-o", tmp_path / "s.json"
    )
    scores = json.loads((tmp_path / "s.json").read_text())["ents_per_type"]
    assert all(scores[label]["f"] > 0.9 for label in ("DISH", "PER", "LOC"))
    metrics = json.loads((tmp_path / "out/metrics.json").read_text())
    assert list(metrics["ents_per_type"]) == ["DISH"]
    assert f"found in general text, it still finds {metrics['kept']['general text']:.1%}" in printed
    before, after = (spacy.load(one / "model-best") for one in (trained[0], tmp_path / "out"))
    assert after.get_pipe("crfae_ner").temperature != before.get_pipe("crfae_ner").temperature


def test_the_ready_pipeline_learns_a_label_around_its_own_under_another_name():
    people = ["Anna Berg", "Tom Hardy", "Maria Lopez", "John Smith", "Li Wei", "Omar Khan"]
    texts = [f"Doctor {name} saw me in room {room}." for name in people for room in range(4)]
    pairs = [(text, {"entities": [(0, text.index(" saw"), "CLINICIAN")]}) for text in texts]
    options = {"annotates": "CLINICIAN", "nested": True, "steps": 60}
    nlp = spacy_crfae.train(pairs, base="en_crfae_core", teach=True, **options)
    doc = nlp("Doctor Paul Meyer saw me in Paris.")
    assert [(span.text, span.label_) for span in doc.spans["sc"]] == [
        ("Doctor Paul Meyer", "CLINICIAN"),
        ("Paul Meyer", "PERSON"),
        ("Paris", "GPE"),
    ]
    assert (nlp.meta["name"], nlp.meta["license"]) == ("crfae_core_clinician", "CC BY-SA 4.0")


@pytest.mark.parametrize(("label", "message"), [("dish", "names ['dish']"), ("PER", "['DISH']")])
def test_the_labels_must_fit_the_data(crfae, columns, trained, tmp_path, label, message):
    (tmp_path / "data.conll").write_text(columns(20))
    options = ["--annotates", label, "-o", tmp_path / "out"]
    result = crfae("teach", trained[0] / "model-best", tmp_path / "data.conll", *options, status=1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("option", "message"),
    [("--lang=de", "is for en, not de"), ("--component=ner", "['crfae_ner']")],
)
def test_the_options_must_fit_the_pipeline(crfae, tmp_path, option, message):
    options = ["--annotates", "DISH", "-o", tmp_path / "out", option]
    assert message in crfae("teach", "en_crfae_core", "a.conll", *options, status=1).stderr

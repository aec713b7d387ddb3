import json

import pytest
import spacy

from spacy_crfae.errors import InputError
from spacy_crfae.evaluation import speed, speed_trial


@pytest.fixture
def data(columns, tmp_path):
    (tmp_path / "test.conll").write_text(columns(20, ["PER", "LOC"], seed=1))
    return tmp_path / "test.conll"


def test_ours_and_the_rival_are_measured_on_the_same_documents(crfae, trained, data, tmp_path):
    model = trained[0] / "model-best"
    shown = crfae("benchmark", model, data, "--rounds", 1, "-o", tmp_path / "speed.json").output
    crfae("evaluate", model, data, "-o", tmp_path / "scores.json")
    result = json.loads((tmp_path / "speed.json").read_text())
    rival, ours = result["pipelines"]
    assert (result["format"], result["words"]) == (1, data.read_text().count("\t"))
    assert (rival["name"], rival["components"], rival["ratio"]) == ("en_core_web_sm", ["ner"], 1)
    assert ours["components"] == ["tagger", "crfae_ner"]
    expected_f = json.loads((tmp_path / "scores.json").read_text())["ents_f"]
    assert ours["ents_f"] == pytest.approx(expected_f, abs=1e-4)
    # Each of these times includes the one before.
    rates = [ours[f"{kind}words_per_second"] for kind in ("entity_", "", "text_")]
    assert rates[0] > rates[1] > rates[2] > 0
    files = [path for path in model.rglob("*") if path.is_file()]
    assert ours["disk_mb"] == pytest.approx(sum(f.stat().st_size for f in files) / 1e6, abs=1e-3)
    assert f"{ours['words_per_second']:,.0f}" in shown


def test_pipelines_take_turns_and_a_slow_one_stops_early(crfae, data, tmp_path, monkeypatch):
    order, rates = [], iter([10.0, 1.0, 90.0, 20.0])

    def trial(folder, task):
        order.append(task["name"])
        figures = dict.fromkeys(speed._COLUMNS) | {"words_per_second": next(rates)}
        return {**figures, "seconds": 100 if task["name"] == "slow" else 1}

    monkeypatch.setattr(speed, "_run_trial", trial)
    monkeypatch.chdir(tmp_path)
    for name in ("quick", "slow"):
        (tmp_path / name).mkdir()
    crfae("benchmark", "quick", "slow", data, "--rival", "none", "-o", "speed.json")
    assert order == ["quick", "slow", "quick", "quick"]
    rows = json.loads((tmp_path / "speed.json").read_text())["pipelines"]
    assert [(row["words_per_second"], row["ratio"]) for row in rows] == [(20, 1), (1, 0.05)]


def test_a_missing_pipeline_is_refused_before_anything_is_timed(crfae, data):
    assert "'nowhere' is neither" in crfae("benchmark", "nowhere", data, status=1).stderr


def test_a_rival_keeps_the_encoder_that_it_listens_to():
    nlp = spacy.blank("xx")
    nlp.add_pipe("tok2vec")
    nlp.add_pipe("sentencizer")
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 96, "upstream": "*"}
    nlp.add_pipe("ner", config={"model": {"tok2vec": listener}})
    assert speed_trial._entity_components(nlp) == ["tok2vec", "ner"]


def test_a_pipeline_that_finds_no_entities_is_refused(tmp_path):
    spacy.blank("xx").to_disk(tmp_path)
    with pytest.raises(InputError, match="no component that finds entities"):
        speed_trial._load(str(tmp_path), is_rival=False)

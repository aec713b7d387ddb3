"""No score on text that a pipeline has trained on passes for a fair one."""

import json
import shutil
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

LABELS = ["PER", "LOC"]


@pytest.fixture(autouse=True)
def folder(tmp_path, columns, trained, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(trained[0] / "model-best", "base")
    shutil.copy(trained[0] / "train.spacy", "seen.spacy")
    Path("new.conll").write_text(columns(60, LABELS, seed=7))
    Path("grown.conll").write_text(f"{columns(100, LABELS)}\n{columns(60, LABELS, seed=7)}")


def texts(path):
    return {doc.text for doc in DocBin().from_disk(path).get_docs(spacy.blank("xx").vocab)}


def saved(path):
    return json.loads(Path(path).read_text())


def second_round(crfae, data, *options):
    result = crfae("train", data, "--base", "base", "-o", "out", "--steps", 2, *options)
    assert saved("out/metrics.json")["is_fair"] == ("may be too high" not in result.stderr)
    return saved("out/metrics.json")["is_fair"]


def test_a_second_round_keeps_what_the_base_trained_on_from_dev(crfae):
    assert second_round(crfae, "grown.conll")
    assert not texts("out/dev.spacy") & texts("seen.spacy")
    assert texts("out/train.spacy") >= texts("seen.spacy")
    assert "trained on 100%" in crfae("evaluate", "out/model-best", "seen.spacy").stderr


def test_a_teacher_is_kept_from_dev_too(crfae, columns):
    Path("raw.txt").write_text("Tomas flew to Lima.")
    Path("dev.conll").write_text(f"{columns(20, LABELS)}\n{columns(20, LABELS, seed=8)}")
    options = ["--gold", "new.conll", "--dev", "dev.conll", "--vectors", "none", "--steps", 1]
    printed = crfae("distill", "base", "raw.txt", "--preset", "baseline", "-o", "out", *options)
    assert "Left out of dev" in printed.output
    assert not texts("out/dev.spacy") & texts("seen.spacy")


def test_a_base_that_has_seen_everything_trains_on_it_all_and_keeps_its_temperature(crfae):
    assert not second_round(crfae, "seen.spacy")
    assert texts("out/train.spacy") == texts("seen.spacy")
    temperatures = {
        saved(f"{model}/crfae_ner/cfg")["temperature"] for model in ("base", "out/model-best")
    }
    assert len(temperatures) == 1


def test_a_base_with_no_record_gets_a_warning_and_passes_the_doubt_on(crfae):
    Path("base/crfae_ner/.trained_on").unlink()
    assert not second_round(crfae, "grown.conll")
    shutil.rmtree("base")
    Path("out/model-best").rename("base")
    assert not second_round(crfae, "new.conll", "--overwrite")


def test_evaluate_warns_and_scores_the_unseen_part_apart(crfae):
    assert not crfae("evaluate", "base", "new.conll", "-o", "fair.json").stderr
    assert "too high" in crfae("evaluate", "base", "grown.conll", "-o", "mixed.json").stderr
    fair, mixed = saved("fair.json"), saved("mixed.json")
    assert (fair["trained_on_share"], "unseen" in fair) == (0, False)
    assert mixed["trained_on_share"] == pytest.approx(0.5, abs=0.05)
    assert mixed["unseen"]["ents_gold_counts"]["PER"] < mixed["ents_gold_counts"]["PER"]


def test_calibrate_audit_report_and_the_card_recognise_it(crfae):
    assert "was trained on this data" in crfae("calibrate", "base", "seen.spacy", status=1).stderr
    assert "Left out" in crfae("calibrate", "base", "grown.conll").output
    audit = crfae("audit", "seen.spacy", "--model", "base", "-o", "audit.jsonl")
    assert "trained on 100%" in audit.stderr
    crfae("report", "base", "seen.spacy", "-o", "page.html")
    assert "was trained on 100% of it" in Path("page.html").read_text()
    assert "no scores" in crfae("package", "base", "wheels", "--evaluate", "seen.spacy").stderr
    assert "F1" not in Path("wheels/en_pipeline-0.0.0/README.md").read_text()

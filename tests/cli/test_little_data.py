"""The options of `train` for a small corpus, or none."""

import json
import shutil

import pytest
import spacy
from spacy.cli.train import train as spacy_train
from spacy.tokens import DocBin
from spacy.util import load_config

from spacy_crfae.workflow.recipe import Recipe

PLAIN = ["-o", "out", "--vectors", "none", "--preset", "baseline"]


@pytest.fixture(autouse=True)
def folder(tmp_path, columns, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.conll").write_text(columns(40))
    sentences = columns(120, seed=1).split("\n\n")
    raw = (" ".join(line.split("\t")[0] for line in one.splitlines()) for one in sentences)
    (tmp_path / "raw.txt").write_text("\n\n".join(raw))
    return tmp_path


def found(text, model="out/model-best"):
    return [(entity.text, entity.label_) for entity in spacy.load(model)(text).ents]


def test_the_ready_pipeline_is_the_base_unless_something_else_is_named(crfae):
    assert "Base: en_crfae_core." in crfae("train", "gold.conll", "-o", "out", "--steps", 1).output
    assert found("Angela Merkel flew to Paris .") == [("Angela Merkel", "PER"), ("Paris", "LOC")]
    options = ["--steps", 1, "--overwrite", "--base", "none", "--preset", "baseline"]
    assert "Base:" not in crfae("train", "gold.conll", "-o", "out", *options).output


def test_a_base_brings_its_tagger_and_gazetteers_and_learns_new_labels(crfae, trained):
    crfae("train", "gold.conll", "-o", "out", "--base", trained[0] / "model-best", "--steps", 30)
    nlp = spacy.load("out/model-best")
    assert nlp.pipe_names == ["tagger", "crfae_ner"]
    assert found("Tomas cooks ramen at 9 .") == [("Tomas", "PER"), ("ramen", "DISH")]


def test_spacy_train_takes_a_base_and_raw_text(crfae, trained):
    crfae("config", "crfae", "--base", trained[0] / "model-best", "-o", "c.cfg")
    paths = {"paths.train": "gold.conll", "paths.dev": "gold.conll", "paths.raw_text": "raw.txt"}
    spacy_train("c.cfg", "out", overrides={**paths, "training.max_steps": 1})
    assert ("Ines Varga", "PER") in found("Ines Varga flew to Lima at 9 .")


def test_raw_text_is_saved_without_what_is_annotated(crfae, folder, tiny_encoder):
    annotated = "nobody saw Tomas at 1000 ."
    rows = zip(annotated.split(), ["O", "O", "B-PER", "O", "O", "O"], strict=True)
    (folder / "dev.conll").write_text("".join(f"{word}\t{tag}\n" for word, tag in rows))
    (folder / "raw.txt").write_text(f"{annotated}\n\nIt rained in Lima.\n")
    options = ["--dev", "dev.conll", "--raw-text", "raw.txt", "--steps", 2]
    printed = crfae("train", "gold.conll", *PLAIN, *options, "--encoder", tiny_encoder).output
    assert "features: states" in printed  # since `baseline` has nothing else to reconstruct
    options += ["--preset", "crfae", "--lang", "xx", "--overwrite"]
    printed = crfae("train", "gold.conll", *PLAIN, *options).output
    assert "and 5 of raw text" in printed
    assert "states" not in printed
    saved = DocBin().from_disk("out/raw_text.spacy").get_docs(spacy.blank("en").vocab)
    assert [doc.text for doc in saved] == ["It rained in Lima."]


def test_patterns_are_a_feature_of_any_preset_and_travel_with_the_model(crfae, folder):
    (folder / "dish.txt").write_text("ramen\npho\n")
    (folder / "p.jsonl").write_text('{"label": "CITY", "pattern": [{"LOWER": "oslo"}]}\n')
    crfae(
        "train",
        "gold.conll",
        *PLAIN,
        "--patterns",
        "dish.txt",
        "--patterns",
        "p.jsonl",
        "--steps",
        2,
    )
    crfae("train", "gold.conll", "-o", "again", "--base", "out/model-best", "--steps", 1)
    shutil.rmtree("out")
    rows = crfae("explain", "again/model-best", "Pho in Oslo").output.splitlines()[-3:]
    assert [row.split() for row in rows] == [
        ["Pho", "no", "DISH"],
        ["in", "no", "-"],
        ["Oslo", "no", "CITY"],
    ]


def test_patterns_and_raw_text_alone_find_names_outside_the_list(crfae, folder):
    (folder / "per.txt").write_text("Mira Holm\nTomas\nInes Varga\n")
    options = ["--patterns", "per.txt", "--raw-text", "raw.txt", "--entity-share", 0.16]
    assert "measure agreement" in crfae("train", "-o", "out", *options, "--steps", 40).output
    assert found("Oduya flew to Lima at 5 .") == [("Oduya", "PER")]


def test_refit_learns_dev_and_the_advice_comes_last(crfae, folder, columns):
    (folder / "dev.conll").write_text(
        columns(6, seed=2) + "\nOn\tO\nMonday\tB-LOC\n\n" * 9 + "Yo\tB-DAY\n"
    )
    options = ["--dev", "dev.conll", "--steps", 30, "--refit", "--learning-curve"]
    advice = crfae("train", "gold.conll", "-o", "out", *options).output.partition("Dev F1 is")[2]
    metrics = json.loads((folder / "out/metrics.json").read_text())
    low, high = metrics["ents_f_interval"]
    assert low < metrics["ents_f"] < 1
    assert f"{100 * low:.1f} to {100 * high:.1f}" in advice
    assert "examples: DAY (0), " in advice
    (quarter, _), (half, _), (whole, score) = metrics["learning_curve"]
    assert quarter < half < whole
    assert score == pytest.approx(metrics["ents_f"])
    assert found("On Monday") == [("Monday", "LOC")]
    assert spacy.load("out/model-best").get_pipe("crfae_ner").temperature != 1


def test_training_is_patient_only_if_the_steps_were_left_to_it():
    docs = [spacy.blank("en")("Ida rows.")]
    fitted, given = (Recipe("baseline", steps=n).config_for(docs)["training"] for n in (None, 50))
    assert (fitted["patience"], given["patience"]) == (4 * fitted["eval_frequency"], 0)


def test_distill_trains_the_teacher_once_and_passes_on_its_probabilities(
    crfae, tiny_encoder, folder
):
    options = ["--raw-text", "raw.txt", "--distill", "--encoder", tiny_encoder, "--steps", 3]
    assert crfae("train", "gold.conll", *PLAIN, *options).output.count("Training pipeline") == 2
    assert "tok2vec" not in load_config("out/config.cfg")["components"]["crfae_ner"]["model"]
    *_, last = DocBin().from_disk("out/train.spacy").get_docs(spacy.blank("en").vocab)
    assert len(last.spans["soft_spans"].attrs["scores"]) == len(last.spans["soft_spans"]) > 0
    again = crfae("train", "gold.conll", *PLAIN, *options, "--overwrite")
    assert again.output.count("Training pipeline") == 1
    options = ["--gold", "gold.conll", *PLAIN, "--steps", 3, "-o", "apart"]
    crfae("distill", "out/teacher/model-best", "raw.txt", *options)
    assert len({path.read_bytes() for path in folder.glob("*/model-best/crfae_ner/model")}) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "or else --patterns and --raw-text"),
        (["gold.conll", "--distill"], "--distill needs"),
        (["gold.conll", "--encoder", "x"], "--encoder needs"),
        (["gold.conll", "--base", "absent"], "not a pipeline"),
        (["gold.conll", "--base", "en_core_web_sm"], "has no crfae_ner"),
        (["gold.conll", "--base", "en_crfae_core", "--lang", "da"], "is for en, not da"),
        (["gold.conll", "--raw-text", "absent.txt"], "no such file"),
        (["gold.conll", "--patterns", "gold.conll"], "line 1: has several columns"),
        (["--patterns", "raw.txt", "--raw-text", "few.txt"], "match the raw text 0 times"),
    ],
)
def test_refusals_leave_nothing(crfae, folder, arguments, message):
    (folder / "few.txt").write_text("It rained.")
    assert message in crfae("train", *arguments, *PLAIN, status=1).stderr
    assert not (folder / "out").exists()

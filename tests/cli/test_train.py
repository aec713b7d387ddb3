import json
import shutil

import pytest
import spacy
from spacy.cli.train import train as spacy_train
from spacy.tokens import DocBin
from spacy.util import load_config

QUICK = ["--steps", 2, "--vectors", "none", "--preset", "baseline"]


def texts(path):
    return {doc.text for doc in DocBin().from_disk(path).get_docs(spacy.blank("en").vocab)}


def test_one_file_becomes_a_calibrated_pipeline(trained):
    folder, said = trained
    nlp = spacy.load(folder / "model-best")
    doc = nlp("Ines Varga flew to Cape Town at 9 .")
    assert [(e.text, e.label_) for e in doc.ents] == [("Ines Varga", "PER"), ("Cape Town", "LOC")]
    assert nlp.pipe_names == ["tagger", "crfae_ner"]
    assert f"confidences is {nlp.get_pipe('crfae_ner').temperature:g}." in said
    assert nlp.get_pipe("crfae_ner").temperature != 1
    assert set(json.loads((folder / "metrics.json").read_text())["ents_per_type"]) == {"PER", "LOC"}
    assert "\nPER " in said.split("Scores on dev")[1]
    assert not texts(folder / "train.spacy") & texts(folder / "dev.spacy")
    assert {path.name for path in folder.iterdir()} == {
        "config.cfg",
        "dev.spacy",
        "metrics.json",
        "model-best",
        "train.spacy",
    }


def test_the_config_beside_the_pipeline_names_data_that_exists(trained):
    config = load_config(trained[0] / "config.cfg", interpolate=True)
    for split in ("train", "dev"):
        assert (trained[0] / f"{split}.spacy").samefile(config["corpora"][split]["path"])


@pytest.mark.parametrize("size", [0, -1, "nan", "inf"])
def test_the_size_of_the_vectors_must_be_positive(crfae, tmp_path, size):
    result = crfae("train", tmp_path / "a", "-o", tmp_path / "b", "--vectors-mb", size, status=2)
    assert "must be above 0" in result.stderr


def test_the_config_that_it_leaves_serves_spacy_train(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spacy_train(trained[0] / "config.cfg", "again", overrides={"training.max_steps": 1})
    assert spacy.load("again/model-best").get_pipe("crfae_ner").labels == ("LOC", "PER")


def test_an_earlier_model_is_replaced_only_when_told(crfae, columns, trained, tmp_path):
    out = shutil.copytree(trained[0], tmp_path / "out")
    (out / "notes.txt").write_text("mine")
    weights = (out / "model-best/crfae_ner/model").read_bytes()
    data = tmp_path / "new.conll"
    data.write_text(columns(30))
    assert "--overwrite" in crfae("train", data, "-o", out, *QUICK, status=1).stderr
    crfae("train", data, "-o", out, "--overwrite", "--preset", "unheard_of", status=1)
    assert (out / "model-best/crfae_ner/model").read_bytes() == weights
    crfae("train", data, "-o", out, "--overwrite", *QUICK)
    assert spacy.load(out / "model-best").pipe_names == ["crfae_ner"]
    assert (out / "notes.txt").read_text() == "mine"


def test_its_own_input_is_never_replaced(crfae, trained):
    folder = trained[0]
    result = crfae("train", folder / "train.spacy", "-o", folder, "--overwrite", status=1)
    assert "which is an input" in result.stderr


def test_another_language_gets_no_english_features(crfae, columns, tmp_path):
    for name, seed in (("train", 0), ("dev", 1)):
        (tmp_path / name).write_text(columns(20, seed=seed))
    options = ["--dev", tmp_path / "dev", "--lang", "da", "--steps", 2, "--vectors", "none"]
    result = crfae("train", tmp_path / "train", "-o", tmp_path / "out", *options)
    nlp = spacy.load(tmp_path / "out/model-best")
    assert (nlp.lang, nlp.get_pipe("crfae_ner").features) == ("da", ("shape",))
    assert "Set aside" not in result.output
    assert len(texts(tmp_path / "out/dev.spacy")) == 20
    assert "Stop now" not in result.stderr  # since no vectors were asked for


@pytest.mark.parametrize(
    ("lang", "remedies"),
    [
        ("de", ["pip install ./pipelines/de_crfae_core", "spacy download de_core_news_lg"]),
        ("fi", ["pretrained . --vars.lang fi", "fastText"]),
    ],
)
def test_with_no_base_and_no_vectors_it_says_what_to_install_before_reading(
    crfae, tmp_path, monkeypatch, lang, remedies
):
    monkeypatch.setattr("spacy.util.is_package", lambda name: False)
    monkeypatch.setattr("spacy.util.get_installed_models", list)
    (tmp_path / "empty.conll").touch()
    options = ["--lang", lang, "-o", tmp_path / "out"]
    printed = crfae("train", tmp_path / "empty.conll", *options, status=1).stderr
    assert all(remedy in printed for remedy in remedies)


@pytest.mark.parametrize(
    ("options", "preset", "features"),
    [
        ([], "crfae", {"tag", "shape", "gazetteer"}),
        (["--lang", "da"], "crfae", {"shape"}),
        (["--preset", "baseline"], "baseline", set()),
    ],
)
def test_a_model_from_scratch_is_crfae_unless_told_otherwise(
    crfae, columns, tmp_path, options, preset, features
):
    data, vectors, out = tmp_path / "data.conll", tmp_path / "vectors.txt", tmp_path / "out"
    data.write_text(columns(20))
    words = sorted({line.split()[0] for line in columns(20).splitlines() if line.strip()})
    vectors.write_text("".join(f"{word} {i % 3} {i % 5}\n" for i, word in enumerate(words)))
    flags = ["--steps", 1, "--vectors", vectors, "--vectors-mb", 1.5, *options]
    result = crfae("train", data, "-o", out, *flags)
    assert "\nvectors_mb = 1.5" in (out / "config.cfg").read_text()
    assert f"Preset: {preset}." in result.output
    assert set(spacy.load(out / "model-best").get_pipe("crfae_ner").features) == features


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("we\tO\nrow\tO\n", [], "would ruin training"),
        ("Mira\tB-PER\nrows\tO\n", [], "too few texts"),
        ("Mira\tB-PER\nrows\tO\n", ["--vectors", "absent.txt"], "No word vectors at"),
        ("Mira\tB-PER\nrows\tO\n", ["--preset", ""], "There is no preset ''"),
        ("Mira\tB-PER\nrows\tO\n", ["--vectors", ""], "--vectors is empty"),
        ("Mira\tB-PER\nrows\tO\n", ["--vectors", "none", "--vectors-mb", 5], "no word vectors to"),
    ],
)
def test_bad_input_leaves_nothing(crfae, tmp_path, content, options, message):
    (tmp_path / "data.conll").write_text(content)
    result = crfae("train", tmp_path / "data.conll", "-o", tmp_path / "out", *options, status=1)
    assert message in result.stderr
    assert not (tmp_path / "out").exists()

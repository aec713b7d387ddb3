"""What a saved pipeline and its wheel hold: none of the user's words or paths, and the credits."""

import json
import re
import shutil
import zipfile

import pytest
import spacy
from spacy.cli.package import package as spacy_package
from spacy.cli.train import train as spacy_train

from spacy_crfae.packaging.wheel import _build_wheel

from ..pipeline.support import FIXTURES, made_up_words

NAMES = [word.title() for word in made_up_words(30, seed=3)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wardseven")
    notes = [
        [f"We saw {name} ({name}@clinic.example).", {"entities": [[7, 14, "PATIENT"]]}]
        for name in NAMES
    ]
    (folder / "notes.json").write_text(json.dumps(notes))
    return folder


def readable(files):
    secrets = re.compile("|".join([*NAMES, "wardseven", "clinic"]).encode(), re.IGNORECASE)
    return {name for name, content in files.items() if secrets.search(content)}


def in_folder(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def in_wheel(folder):
    with zipfile.ZipFile(next(folder.glob("*/dist/*.whl"))) as wheel:
        return {name.rpartition("/")[2]: wheel.read(name) for name in wheel.namelist()}


def test_the_default_pipeline_and_its_wheel_have_the_credits_and_no_secret(crfae, folder):
    (folder / "drug.txt").write_text("aspirin\nsaw\n")
    options = ["--steps", 2, "--patterns", folder / "drug.txt"]
    printed = crfae("train", folder / "notes.json", "-o", folder / "out", *options).output
    assert "CC BY-SA 4.0" in printed.partition("Training pipeline")[0]
    assert "1 of 2 patterns match the data, 30 times" in printed
    model = folder / "out" / "model-best"
    assert spacy.load(model).get_pipe("crfae_ner").precision == "int8"
    assert "gazetteer 'patterns'" in crfae("package", model, folder / "wheels").output
    saved, wheel = in_folder(model), in_wheel(folder / "wheels")
    assert readable(saved) == readable(wheel) == set()
    assert (".trained_on" in saved, ".trained_on" in wheel) == (True, False)
    assert b"License: CC BY-SA 4.0" in wheel["METADATA"]
    assert b"Wikinews" in saved["LICENSES_SOURCES"] == wheel["LICENSES_SOURCES"]
    assert b"en_crfae_core 0.2.0 (weights)" in wheel["README.md"]


def test_spacy_train_calibrates_and_neither_it_nor_spacy_package_leaks(crfae, folder, tmp_path):
    crfae("config", "crfae", "-o", tmp_path / "config.cfg")
    overrides = dict.fromkeys(["paths.train", "paths.dev"], str(folder / "notes.json"))
    overrides |= {"training.max_steps": 16, "training.eval_frequency": 16}
    overrides["training.optimizer.learn_rate.warmup_steps"] = 1
    spacy_train(tmp_path / "config.cfg", tmp_path / "out", overrides=overrides)
    nlp = spacy.load(tmp_path / "out" / "model-best")
    assert nlp.get_pipe("crfae_ner").temperature != 1
    assert nlp("She rows.")[0].tag_ == "PRP"
    assert readable(in_folder(tmp_path / "out" / "model-best")) == set()
    assert readable(in_folder(tmp_path / "out" / "model-last")) == set()
    spacy_package(tmp_path / "out" / "model-best", tmp_path, create_sdist=False)
    _build_wheel(tmp_path / "en_pipeline-0.0.0")
    assert ".trained_on" not in in_wheel(tmp_path)


def test_a_local_encoder_leaves_no_path(crfae, folder, tiny_encoder):
    encoder = shutil.copytree(tiny_encoder, folder / "encoder")
    options = ["--preset", "transformer", "--encoder", encoder, "--vectors", "none", "--lang", "xx"]
    crfae("train", folder / "notes.json", "-o", folder / "large", "--steps", 1, *options)
    assert readable(in_folder(folder / "large" / "model-best")) == set()
    shutil.rmtree(encoder)
    options = ["--base", folder / "large" / "model-best", "--steps", 1]
    crfae("train", folder / "notes.json", "-o", folder / "again", *options)
    assert readable(in_folder(folder / "again" / "model-best")) == set()


def test_package_cleans_what_an_earlier_release_saved(crfae, tmp_path):
    def leaks(files):
        return [word for word in (b"Haugland", b"/srv/ner") if word in b"".join(files.values())]

    crfae("package", FIXTURES / "format_2_trained", tmp_path)
    assert len(leaks(in_folder(FIXTURES / "format_2_trained"))) == 2
    assert leaks(in_wheel(tmp_path)) == []

"""spaCy's own commands and calls, on our configs and on pipelines that were trained by them."""

import pickle
import shutil

import pytest
import spacy
from spacy.cli import app
from typer.testing import CliRunner

import spacy_crfae.cli  # noqa: F401  (adds the commands)
from spacy_crfae.workflow.presets import load_preset, preset_names

from .support import FIXTURES, ROAD, STARTER, drills, scores

DATA = ["--paths.train", STARTER / "train.conll", "--paths.dev", STARTER / "test.conll"]
SMALL = ["--corpora.train.limit", 3, "--corpora.dev.limit", 3]


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def config_file(name, folder):
    run("crfae", "config", name, "-o", folder / "config.cfg")
    return folder / "config.cfg"


@pytest.mark.parametrize("name", preset_names())
def test_debug_config_accepts_every_preset(name, tmp_path):
    assert "Config is valid" in run("debug", "config", config_file(name, tmp_path))


def test_debug_config_accepts_a_preset_that_was_adapted(tmp_path):
    run("crfae", "config", "fast", "--lang", "xx", "-o", tmp_path / "config.cfg")
    assert "Config is valid" in run("debug", "config", tmp_path / "config.cfg")


@pytest.mark.parametrize("name", ["baseline", "crfae_sac"])
def test_debug_model(name, tmp_path):
    printed = run("debug", "model", config_file(name, tmp_path), "crfae_ner", *DATA, *SMALL)
    assert "with the training corpus" in printed
    assert "model looks good" in printed


@pytest.mark.parametrize("name", ["baseline", "fast"])
def test_debug_data(name, tmp_path):
    printed = run("debug", "data", config_file(name, tmp_path), *DATA)
    assert "Corpus is loadable" in printed


def test_assemble(tmp_path):
    run("assemble", config_file("crfae", tmp_path), tmp_path / "out")
    assert spacy.load(tmp_path / "out").pipe_names == ["tagger", "crfae_ner"]


@pytest.mark.parametrize("name", ["format_1", "format_2"])
def test_a_loaded_pipeline_makes_its_optimiser_and_keeps_its_config(name, tmp_path):
    folder = shutil.copytree(FIXTURES / name, tmp_path / name)
    config = spacy.util.load_config(folder / "config.cfg", interpolate=False)
    config["training"]["optimizer"] = load_preset("fast")[0]["training"]["optimizer"]
    config.to_disk(folder / "config.cfg", interpolate=False)
    nlp = spacy.load(folder)
    before = scores(nlp(ROAD))
    for one in (nlp, pickle.loads(pickle.dumps(nlp))):
        assert one.create_optimizer().L2 == one.resume_training().L2 == 0.02
    for _ in range(3):
        nlp.update(drills(nlp))
    assert scores(nlp(ROAD)) != before
    schedule = nlp.config["training"]["optimizer"]["learn_rate"]
    assert schedule["total_steps"] == "${training.max_steps}"

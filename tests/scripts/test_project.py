import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest
import spacy
import srsly
from weasel.util import load_project_config

from spacy_crfae.experiments.plans import PLANS

ROOT = Path(__file__).parents[2]


def scripts(**variables):
    project = load_project_config(ROOT, overrides={f"vars.{k}": v for k, v in variables.items()})
    return {command["name"]: command["script"] for command in project["commands"]}


@pytest.fixture
def run_step(tmp_path, monkeypatch):
    """Run the last line of a step's script, in this process and in an empty folder."""

    def run(name, **variables):
        _, script, *arguments = shlex.split(scripts(**variables)[name][-1])
        monkeypatch.setattr(sys, "argv", [script, *arguments])
        try:
            runpy.run_path(str(ROOT / script), run_name="__main__")
        except SystemExit as exit:
            if exit.code:
                raise

    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    text = "".join(f"Zoë\tB-NAME\nrows\tO\n{i}\tO\n\n" for i in range(20))
    Path("data/all.conll").write_text(text, encoding="cp1252")
    Path("words.txt").write_text("Zoë 1 0 1\nrows 0 1 1\n", encoding="utf-8")
    return run


def test_plain_variables_reach_the_trained_pipeline(run_step):
    variables = {"data_dir": "data", "encoding": "cp1252", "map_labels": "NAME=PER", "steps": 3}
    variables |= {"vectors": "words.txt", "vector_width": 2, "vectors_mb": 0.5, "seed": 7}
    for step in ("convert", "vectors", "distill", "configure", "train"):
        run_step(step, corpus="mine", config="baseline", **variables)
    nlp = spacy.load("training/mine/baseline/model-best")
    assert nlp.get_pipe("crfae_ner").labels == ("PER",)
    assert (nlp.config["training"]["max_steps"], nlp.config["system"]["seed"]) == (3, 7)
    assert nlp.config["initialize"]["components"]["crfae_ner"]["vectors_mb"] == 0.5
    left = {path.name for path in Path("training/mine/baseline").iterdir()}
    assert left == {"config.cfg", "train.spacy", "model-best", "model-last"}


def test_lists_of_options_still_reach_their_commands(run_step):
    variables = {"read_options": " --encoding cp1252", "config_options": " --steps 40"}
    for step in ("convert", "distill", "configure"):
        run_step(step, corpus="mine", data_dir="data", **variables)
    assert "max_steps = 40\n" in Path("training/mine/crfae/config.cfg").read_text()


def test_every_plan_is_a_workflow():
    workflows, lines = srsly.read_yaml(ROOT / "project.yml")["workflows"], scripts()
    for name in PLANS:
        assert lines[workflows[name][-1]][0].split()[1:3] == ["scripts/run_plan.py", name]


def test_the_docs_list_every_variable():
    page = (ROOT / "docs" / "training.md").read_text(encoding="utf-8")
    assert set(srsly.read_yaml(ROOT / "project.yml")["vars"]) <= set(re.findall(r"`(\w+)`", page))

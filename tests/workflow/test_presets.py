from pathlib import Path

import pytest
import spacy
from spacy.training.initialize import init_nlp
from spacy.training.loop import train

from spacy_crfae.corpus.report import Counts
from spacy_crfae.workflow import presets, recipe
from spacy_crfae.workflow.recipe import Recipe, fit_to_corpus
from spacy_crfae.workflow.reconstructing import states_of

STARTER = Path(__file__).parents[2] / "assets" / "starter"


def fitted(name, tokens, **settings):
    config, _ = presets.load_preset(name)
    recipe.fit_to_corpus(config, Counts(tokens=tokens, sentences=tokens // 15), **settings)
    return config["training"]


@pytest.mark.parametrize(
    ("gpu", "mixed"),
    [(-1, True), *(pytest.param(0, mixed, marks=pytest.mark.gpu) for mixed in (False, True))],
)
@pytest.mark.parametrize(
    "name", [name for name in presets.preset_names() if "transformer" not in name]
)
def test_every_preset_trains_saves_and_loads(name, gpu, mixed, tiny_encoder, tmp_path):
    (tmp_path / "vectors.txt").write_text("the 1 0 1\nLondon 0 1 1\n")
    config, notes = presets.load_preset(name)
    config["paths"]["vectors"] = str(tmp_path / "vectors.txt")
    for split in ("train", "dev"):
        config["corpora"][split].update(path=str(STARTER / f"{split}.conll"), limit=3)
    config["components"]["crfae_ner"]["mixed_precision"] = mixed
    (states_of(config) or {})["encoder"] = tiny_encoder
    config["training"].update(max_steps=2, eval_frequency=2)
    if gpu >= 0:
        spacy.require_gpu(gpu)
    try:
        train(init_nlp(config, use_gpu=gpu), tmp_path, use_gpu=gpu)
    finally:
        spacy.require_cpu()
    loaded = spacy.load(tmp_path / "model-last")
    assert notes == []
    assert ("tagger" in loaded.disabled) == (name == "fast")
    assert loaded.meta["performance"]["crfae_ner_loss"] > 0
    assert loaded("Ida left London.").has_annotation("ENT_IOB", require_complete=True)


@pytest.mark.gpu
def test_a_pipeline_from_a_cpu_tags_alike_on_a_gpu():
    saved = Path(__file__).parents[1] / "fixtures" / "format_1"
    text = "Ada Lovelace wrote to Charles Babbage from London."
    expected = spacy.load(saved)(text).to_array("ENT_TYPE").tolist()
    spacy.require_gpu()
    try:
        assert spacy.load(saved)(text).to_array("ENT_TYPE").tolist() == expected
    finally:
        spacy.require_cpu()


def test_a_small_corpus_gets_fewer_steps_but_far_more_epochs():
    small, large = fitted("crfae", 1_500), fitted("crfae", 200_000)
    assert (large["max_steps"], large["batcher"]["size"]) == (4000, 1000)
    assert small["max_steps"] < large["max_steps"]
    assert small["max_steps"] * small["batcher"]["size"] / 1_500 > 4 * 20


@pytest.mark.parametrize("name", ["crfae", "xiao2019"])
@pytest.mark.parametrize("steps", [None, 1, 7, 95, 1234])
def test_the_last_step_is_evaluated(name, steps):
    training = fitted(name, 5_000, steps=steps)
    assert training["max_steps"] % training["eval_frequency"] == 0
    assert training["max_steps"] >= (steps or 1)


def test_the_papers_epochs_are_kept():
    assert fitted("wu2018", 1_500)["max_steps"] == 40 * 10
    assert fitted("xiao2019", 1_500)["max_steps"] == 50 * 5


def test_without_the_tagger_its_feature_is_left_out(monkeypatch):
    monkeypatch.setattr(presets, "TAGGER_SOURCE", "not_installed")
    config, (note,) = presets.load_preset("crfae_sac")
    assert "not_installed is not installed" in note
    assert spacy.util.load_model_from_config(config, auto_fill=True).pipe_names == ["crfae_ner"]
    assert set(config["components"]["crfae_ner"]["model"]["base"]["features"]) == {
        "shape",
        "gazetteer",
    }


def test_fast_needs_no_tagger_in_another_language():
    config, _ = presets.load_preset("fast", "da")
    assert spacy.util.load_model_from_config(config, auto_fill=True).component_names == [
        "crfae_ner"
    ]


def test_the_languages_largest_installed_vectors_are_chosen(monkeypatch, tmp_path):
    metas = {
        "en_sm": ("en", {"vectors": 0}),
        "en_md": ("en", {"vectors": 20}),
        "en_lg": ("en", {"vectors": 300}),
        "fi_lg": ("fi", {"vectors": 900, "mode": "floret"}),
    }
    monkeypatch.setattr(spacy.util, "get_installed_models", lambda: list(metas))
    monkeypatch.setattr(spacy.util, "get_package_path", tmp_path.joinpath)
    monkeypatch.setattr(
        spacy.util,
        "get_model_meta",
        lambda path: dict(zip(("lang", "vectors"), metas[path.name], strict=True)),
    )
    assert [recipe.installed_vectors(lang) for lang in ("en", "fi")] == ["en_lg", None]


def test_a_pretrained_base_learns_the_slower_the_less_data_there_is():
    def fitted(words, **choices):
        config, _ = Recipe.chosen(lang="en", vectors=None, **choices).unfitted()
        fit_to_corpus(config, Counts(tokens=words))
        return config["paths"]["base"], config["training"]["optimizer"]["learn_rate"][
            "initial_rate"
        ]

    assert fitted(4_000, preset=None, base=None) == ("en_crfae_core", 0.00035)
    assert fitted(10**6, preset="accurate", base=None) == ("en_crfae_core", 0.0025)
    assert fitted(4_000, preset="deep", base=None) == (None, 0.003)

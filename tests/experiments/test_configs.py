from dataclasses import replace

import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from benchmarks._results import read_runs
from spacy_crfae.corpus.report import Counts
from spacy_crfae.experiments import plans
from spacy_crfae.experiments.configs import Recipe, make_config, missing_feature
from spacy_crfae.experiments.data import Data
from spacy_crfae.experiments.runs import Run
from spacy_crfae.workflow.presets import load_preset
from spacy_crfae.workflow.recipe import fit_to_corpus

SIZE = Counts(sentences=500, tokens=9000)
VARIANTS = {one.name: one for plan in plans.PLANS.values() for one in plan.variants}


def docs(count, word="w"):
    vocab = Vocab()
    return [Doc(vocab, [f"{word}{i}", "x"], ents=["B-A", "O"]) for i in range(count)]


def flat(section, path=()):
    if not isinstance(section, dict):
        return {path: section}
    return {k: v for key, part in section.items() for k, v in flat(part, (*path, key)).items()}


def data(**changes):
    splits = {"train": docs(200), "dev": docs(9, "d"), "test": docs(9, "t"), "vectors": None}
    return Data(**splits | changes)


@pytest.mark.parametrize(
    ("variant", "paper", "preset"),
    [
        (plans.BASELINE, None, "baseline"),
        (plans.CRFAE, None, "crfae"),
        (plans.SAC, None, "sac"),
        (plans.BOTH, None, "crfae_sac"),
        (plans.CRFAE, plans.WU, "wu2018"),
        (plans.SAC, plans.XIAO, "xiao2019"),
    ],
)
def test_a_variant_that_has_a_preset_is_that_preset_without_our_additions(variant, paper, preset):
    expected, _ = load_preset(preset)
    fit_to_corpus(expected, SIZE)
    ours, theirs = flat(expected), flat(make_config(variant, Recipe(paper=paper), SIZE))
    differing = {key[-1] for key in ours | theirs if ours.get(key) != theirs.get(key)}
    additions = {"raw_text", "base", "soft_spans_key", "before_to_disk", "@callbacks", "vary_case"}
    mended = {"weight", "from_context", "role"} if "crfae" in preset else set()
    assert differing <= additions | mended


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("input", dict.fromkeys(["tag", "shape", "gazetteer"], ("input", 1))),
        ("output", dict.fromkeys(["tag", "shape", "gazetteer"], ("target", 1))),
        ("no-tag", dict.fromkeys(["shape", "gazetteer"], ("both", 1))),
        ("dep", dict.fromkeys(["tag", "shape", "gazetteer", "dep"], ("both", 1))),
        ("all-0.1", dict.fromkeys(["tag", "shape", "gazetteer"], ("both", 0.1))),
        ("shape-10", {"tag": ("both", 1), "shape": ("both", 10), "gazetteer": ("both", 1)}),
    ],
)
def test_a_variant_has_its_features_and_just_the_components_that_they_need(name, expected):
    config = make_config(VARIANTS[name], Recipe(), SIZE)
    features = config["components"]["crfae_ner"]["model"]["features"]
    assert {key: (one["role"], one["weight"]) for key, one in features.items()} == expected
    sourced = ["tagger"] * ("tag" in expected) + ["parser"] * ("dep" in expected)
    assert config["nlp"]["pipeline"] == [*sourced, "crfae_ner"]


def test_variants_about_english_features_are_known_to_be_missing_elsewhere():
    variants = plans.PLANS["wu-features"].variants
    assert [one.name for one in variants if missing_feature(one, "da")] == [
        "no-tag",
        "no-gazetteer",
        "dep",
    ]
    assert not any(missing_feature(one, "en") for one in variants)
    assert not missing_feature(VARIANTS["all-0.1"], "da")


def test_every_change_to_a_run_changes_its_hashes(tmp_path):
    def hashes(variant=plans.SAC, seed=0, recipe=None, share=1, **changes):
        run = Run.prepare(variant, seed, recipe or Recipe(), data(**changes), share)
        return run.config_hash, run.data_hash

    relabelled = docs(9, "t")
    relabelled[3].ents = []
    (tmp_path / "a.txt").write_text("w 1 0\nx 0 1\n")
    (tmp_path / "b.txt").write_text("w 0 1\nx 1 0\n")
    changed = [
        *(hashes(variant) for variant in VARIANTS.values()),
        hashes(seed=1),
        hashes(share=0.5),
        hashes(recipe=Recipe(steps=7)),
        hashes(recipe=Recipe(paper=plans.XIAO)),
        hashes(recipe=Recipe(overrides={"training.dropout": 0.1})),
        hashes(train=docs(200, "v")),
        hashes(dev=docs(8, "d")),
        hashes(test=relabelled),
        hashes(vectors=str(tmp_path / "a.txt")),
        hashes(vectors=str(tmp_path / "b.txt")),
    ]
    assert len(set(changed)) == len(changed)
    assert hashes() == hashes()


def test_samples_are_nested_within_a_seed_and_differ_between_seeds():
    def sample(share, seed):
        return {doc.text for doc in data().sample(share, seed)}

    assert len(sample(0.1, 0)) == 20
    assert sample(0.1, 0) < sample(0.6, 0)
    assert sample(0.1, 0) != sample(0.1, 1)


def test_a_run_is_claimed_by_one_holder_at_a_time(tmp_path):
    run = Run.prepare(plans.SAC, 0, Recipe(), data(), 1)
    with run.claim(tmp_path) as first, run.claim(tmp_path) as second:
        assert (first, second) == (True, False)
    with run.claim(tmp_path) as later:
        assert later


def with_network(**settings):
    return Recipe(overrides={f"components.crfae_ner.model.{k}": v for k, v in settings.items()})


CONLL_SENTENCES = 14_041
RECIPES = {
    "conll2003-wu2018": Recipe(paper=plans.WU),
    "conll2003-xiao2019": Recipe(paper=plans.XIAO, steps=28120),
    "conll2003-tuned-vectors": with_network(fine_tune_vectors=True, word_dropout=0.0),
    "conll2003-no-pooling": with_network(recase=False, pooling_width=0),
}


def test_the_committed_records_are_still_recognised_by_their_configs():
    records = {
        (study if study in RECIPES else None, record.variant): record
        for study, runs in read_runs("experiments").items()
        for record in runs
    }
    assert len(records) >= 21
    for (study, _), record in records.items():
        recipe = RECIPES.get(study, Recipe())
        if recipe.paper:  # which counts sentences, not words
            train = [Doc(Vocab(), ["w"])] * CONLL_SENTENCES
        else:
            train = [Doc(Vocab(), ["w"] * 1000)] * (record.train_words // 1000)
            train.append(Doc(Vocab(), ["w"] * (record.train_words % 1000)))
        variant = replace(VARIANTS[record.variant], share=1)
        run = Run.prepare(variant, record.seed, recipe, data(train=train), 1)
        assert run.config_hash == record.config_hash


@pytest.mark.parametrize(
    ("variant", "setting", "place"),
    [
        (plans.BASELINE, "width", "width"),
        (plans.CRFAE, "width", "base.width"),
        (plans.CRFAE, "fine_tune_vectors", "base.fine_tune_vectors"),
        (plans.BOTH, "width", "base.base.width"),
        (plans.BOTH, "base.base.width", "base.base.width"),
        (plans.BOTH, "features.shape.weight", "base.features.shape.weight"),
        (plans.BOTH, "weight", "weight"),
    ],
)
def test_a_setting_of_the_model_reaches_the_architecture_that_takes_it(variant, setting, place):
    recipe = with_network(**{setting: 7})
    plain, changed = (flat(make_config(variant, one, SIZE)) for one in (Recipe(), recipe))
    assert changed == plain | {("components", "crfae_ner", "model", *place.split(".")): 7}

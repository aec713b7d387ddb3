"""Saving and loading."""

import json
import pickle
import shutil
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
import spacy
import srsly

from spacy_crfae.errors import InputError
from spacy_crfae.pipeline.storage import FORMAT

from .support import (
    DRIVER,
    FIXTURES,
    ROAD,
    build,
    crfae,
    drills,
    feature,
    found,
    initialize,
    loss,
    pipe,
    recorded_scores,
    run_python,
    scores,
    update,
)

FORMATS = [f"format_{number}" for number in range(1, FORMAT + 1)]
# `spacy crfae train` saved this one, so its config has a setting that has since been removed.
FORMATS.append("format_2_trained")
PARTS = ["cfg", "model", "tables", "vectors"]
LOAD_AFRESH = """
import json, sys, spacy
for nlp in map(spacy.load, sys.argv[2:]):
    (entity,) = nlp(sys.argv[1]).ents
    print(json.dumps([", ".join(nlp.get_pipe("crfae_ner").features), entity._.crfae_score]))
"""


@pytest.fixture(params=FORMATS)
def folder(request, tmp_path):
    """A copy of a saved pipeline whose component has all four parts."""
    return shutil.copytree(FIXTURES / request.param, tmp_path / "pipeline")


def test_default_component_from_scratch_to_a_fresh_process(tmp_path, capsys):
    hosts = {
        "shape, gazetteer": spacy.blank("en"),
        "tag, shape, gazetteer": spacy.load("en_core_web_sm", exclude=["ner"]),
    }
    for features, nlp in hosts.items():
        examples = drills(nlp)[:2]
        spacy.util.fix_random_seed(0)
        nlp.add_pipe("crfae_ner").initialize(lambda examples=examples: examples, nlp=nlp)
        assert f"features: {features}" in capsys.readouterr().out
        with nlp.select_pipes(enable="crfae_ner"):
            for _ in range(30):
                nlp.update(examples)
        assert found(nlp(DRIVER)) == [("Ingrid Haugland", "PER")]
        nlp.to_disk(tmp_path / features)
    output = run_python("-c", LOAD_AFRESH, DRIVER, *(tmp_path / features for features in hosts))
    assert list(map(json.loads, output.splitlines())) == [
        [features, pytest.approx(nlp(DRIVER).ents[0]._.crfae_score)]
        for features, nlp in hosts.items()
    ]


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_its_recorded_scores_also_once_saved_again(name, tmp_path):
    spacy.load(FIXTURES / name).to_disk(tmp_path)
    assert srsly.read_json(tmp_path / "crfae_ner" / "cfg")["format"] == FORMAT
    assert "self_training" not in (tmp_path / "config.cfg").read_text()
    for nlp in map(spacy.load, [FIXTURES / name, tmp_path]):
        for text, recorded in srsly.read_json(FIXTURES / f"{name}.json").items():
            assert recorded_scores(nlp(text)) == pytest.approx(recorded, abs=1e-4)


def test_every_format_can_be_trained_further(folder):
    nlp = spacy.load(folder)
    before = loss(nlp, drills(nlp))
    assert loss(update(nlp, drills(nlp), epochs=3), drills(nlp)) < before


@pytest.mark.parametrize("part", PARTS)
def test_a_part_of_another_model_of_the_same_sizes_is_refused(part, tmp_path):
    for name, number in {"ours": 1, "other": 2}.items():
        (tmp_path / "vectors.txt").write_text(f"rain 1 {number}\n")
        (tmp_path / "names.txt").write_text(name)
        nlp = build(crfae({"g": feature("Gazetteer", lists={"X": str(tmp_path / "names.txt")})}))
        update(
            initialize(nlp, drills(nlp), vectors=tmp_path / "vectors.txt"), drills(nlp), epochs=1
        )
        pipe(nlp).to_disk(tmp_path / name)
    shutil.copy(tmp_path / "other" / part, tmp_path / "ours")
    before = pipe(nlp).to_bytes()
    with pytest.raises(InputError, match="does not match its checksum"):
        pipe(nlp).from_disk(tmp_path / "ours")
    assert pipe(nlp).to_bytes() == before


def test_reloaded_pipeline_gives_the_same_entities_and_scores(load, trained, texts):
    assert list(map(scores, load().pipe(texts))) == list(map(scores, trained.pipe(texts)))


def test_pipeline_from_bytes(folder):
    nlp = spacy.load(folder)
    copy = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert scores(copy(ROAD)) == scores(nlp(ROAD)) != {}
    assert pipe(copy).to_bytes() == pipe(nlp).to_bytes()


def test_loading_replaces_what_the_component_had_learnt(trained):
    nlp = build(crfae({"shape": feature("Attribute", attr="SHAPE")}))
    initialize(nlp, drills(nlp), labels=["OTHER"])
    assert pipe(nlp).from_bytes(pipe(trained).to_bytes()) is pipe(nlp)
    assert scores(nlp(ROAD)) == scores(trained(ROAD))


def test_saved_before_initialisation(tmp_path):
    nlp = build()
    pipe(nlp).add_label("KEPT")
    nlp.to_disk(tmp_path)
    assert pipe(initialize(spacy.load(tmp_path), drills(nlp))).labels == ("KEPT", "LOC", "PER")


def test_exclude(trained, tmp_path):
    pipe(trained).to_disk(str(tmp_path), exclude=["model", "vocab"])
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        ".trained_on",
        "cfg",
        "tables",
        "vectors",
    ]
    empty = pipe(spacy.util.load_model_from_config(trained.config))
    assert empty.from_disk(str(tmp_path), exclude=["model"]).labels == pipe(trained).labels


def test_saved_files_are_plain_data(folder, tmp_path):
    def kinds(value):
        if isinstance(value, dict | list):
            return set().union(*map(kinds, value.values() if isinstance(value, dict) else value))
        return {value.dtype.kind if isinstance(value, np.ndarray) else type(value)}

    pipe(spacy.load(folder)).to_disk(path := tmp_path / "component")
    assert sorted(file.name for file in path.iterdir()) == [".trained_on", *PARTS]
    model = srsly.msgpack_loads((path / "model").read_bytes())
    with np.load(path / "vectors", allow_pickle=False) as vectors:
        contents = [
            srsly.read_json(path / "cfg"),
            srsly.msgpack_loads((path / "tables").read_bytes()),
            [srsly.msgpack_loads(shim) for (shim,) in model.pop("shims")],
            [
                srsly.msgpack_loads(value)
                for attrs in model.pop("attrs")
                for value in attrs.values()
            ],
            model,
            dict(vectors),
            srsly.msgpack_loads((path / ".trained_on").read_bytes()),
        ]
    assert kinds(contents) <= {str, bytes, int, float, bool, type(None), "f", "i", "u"}


def test_to_disk_leaves_other_files_alone(trained, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "todo.txt").write_text("mine")
    for _ in range(2):
        pipe(trained).to_disk(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(
        [*PARTS, ".trained_on", "notes"]
    )
    assert (tmp_path / "notes" / "todo.txt").read_text() == "mine"


def test_to_disk_does_not_replace_a_folder_named_like_a_part(trained, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "todo.txt").write_text("mine")
    with pytest.raises(IsADirectoryError):
        pipe(trained).to_disk(tmp_path)
    assert (tmp_path / "model" / "todo.txt").read_text() == "mine"


def test_failed_save_keeps_the_previous_one(trained, folder, monkeypatch):
    def contents():
        return {path.name: path.read_bytes() for path in (folder / "crfae_ner").iterdir()}

    def write_bytes(path, data, write=Path.write_bytes):
        if path.name == "model":
            raise OSError("No space left on device")
        write(path, data)

    before = contents()
    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    with pytest.raises(OSError, match="No space"):
        pipe(trained).to_disk(folder / "crfae_ner")
    assert contents() == before


DAMAGE = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-30]),
    "a pickle": lambda path: path.write_bytes(pickle.dumps({"format": 1})),
}


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_file_is_named(folder, part, damage):
    component = pipe(spacy.load(folder))
    DAMAGE[damage](folder / "crfae_ner" / part)
    with pytest.raises(InputError, match=f"crfae_ner(, part '{part}'|: the {part} do not fit)"):
        component.from_disk(folder / "crfae_ner")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": FORMAT + 1}, rf"format {FORMAT + 1}.*Upgrade"),
        ({"format": None}, "damaged"),
        ({"temperature": 0}, "damaged"),
        ({"labels": [1, 2, 3, 4]}, "damaged"),
        ({"labels": ["PER"]}, "labels do not fit"),
    ],
)
def test_newer_or_edited_cfg(folder, change, message):
    path = folder / "crfae_ner" / "cfg"
    srsly.write_json(path, {**srsly.read_json(path), **change})
    with pytest.raises(InputError, match=message):
        spacy.load(folder)


@pytest.mark.parametrize(
    ("setting", "value", "message"),
    [
        ("base.width", 17, "this config"),
        ("features.shape.role", "target", "features do not fit"),
        pytest.param(
            *("features.shape", None, "config lacks"),
            marks=pytest.mark.skipif(version("confection") < "1", reason="cannot null a section"),
        ),
    ],
)
def test_config_that_changed_since_training(saved, setting, value, message):
    with pytest.raises(InputError, match=message):
        spacy.load(saved, config={f"components.crfae_ner.model.{setting}": value})


def test_bytes_that_are_not_ours(builtin):
    for data in (b"", b"junk", srsly.msgpack_dumps([]), builtin.get_pipe("ner").to_bytes()):
        with pytest.raises(InputError, match="damaged, or not saved by a crfae_ner"):
            pipe(build()).from_bytes(data)

import json
import zipfile
from email import message_from_bytes

import pytest
import spacy
from spacy.cli.package import package as spacy_package

from spacy_crfae import __version__

from ..pipeline.support import (
    DRIVER,
    FIXTURES,
    build,
    drills,
    feature,
    found,
    initialize,
    made_up_words,
    scores,
    update,
)
from ..pipeline.support import crfae as crfae_model


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Like `fast`, it has a disabled tagger that makes a reconstruction target."""
    folder = tmp_path_factory.mktemp("model")
    rows = [f"{word} {i % 7} {i % 5} 1\n" for i, word in enumerate(made_up_words(3_000, seed=0))]
    (folder / "vectors.txt").write_text("".join(rows))
    others = ["ner", "parser", "lemmatizer", "attribute_ruler"]
    nlp = spacy.load("en_core_web_sm", exclude=others, disable=["tok2vec", "tagger"])
    build(crfae_model({"tag": feature("Attribute", attr="TAG", role="target")}), nlp=nlp)
    update(initialize(nlp, drills(nlp), vectors=folder / "vectors.txt"), drills(nlp), epochs=15)
    nlp.config["paths"]["train"] = str(folder / "train.spacy")
    nlp.to_disk(folder / "best")
    return folder / "best"


@pytest.fixture(scope="module")
def packaged(crfae, model, tmp_path_factory):
    """The files of a slim wheel, and the folder that it was built in."""
    folder = tmp_path_factory.mktemp("packaged")
    entities = [[17, 32, "PER"], [0, 6, "<b>|X"]]
    (folder / "held.jsonl").write_text(
        json.dumps({"text": f"{DRIVER[:-1]} Zyx.", "label": entities})
    )
    options = ["--name", "demo", "--version", "1.2", "--evaluate", folder / "held.jsonl"]
    crfae("package", model, folder, "--slim", "--vectors-mb", 0.03, *options)
    with zipfile.ZipFile(next(folder.glob("en_demo-1.2/dist/*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site" / "en_demo" / "en_demo-1.2", folder


def test_the_wheel_tags_as_before_without_what_only_training_needed(model, packaged):
    nlp = spacy.load(packaged[0])
    assert nlp.component_names == ["senter", "crfae_ner"]
    assert found(nlp(DRIVER)) == [("Ingrid Haugland", "PER")]
    assert scores(nlp(DRIVER)) == scores(spacy.load(model)(DRIVER))
    assert (packaged[0] / "crfae_ner" / "vectors").stat().st_size <= 30_000
    assert nlp.config["paths"]["train"] is None
    assert "Zyx" not in nlp.vocab.strings


def test_a_slim_wheel_requires_the_slim_distribution_alone(packaged):
    metadata = message_from_bytes(next(packaged[1].glob("site/*/METADATA")).read_bytes())
    assert metadata.get_all("Requires-Dist") == [f"spacy-crfae-slim>={__version__}"]


def test_saved_again_it_never_requires_both_distributions(packaged, tmp_path):
    spacy.load(packaged[0]).to_disk(tmp_path / "again")
    spacy_package(tmp_path / "again", tmp_path, create_sdist=False)
    meta = json.loads((tmp_path / "en_demo-1.2" / "meta.json").read_text())
    assert meta["requirements"] == [f"spacy-crfae>={__version__}"]


def test_the_card_has_only_the_scores_that_were_measured_and_names_their_data(packaged):
    card = (packaged[0] / "README.md").read_text()
    assert "scored on held.jsonl: 1 document, 10 tokens, 2 entities" in card
    assert "| All | 100.00 | 50.00 | 66.67 | 2 |" in card
    assert r"| \<b\>\|X | 0.00 |" in card
    performance = json.loads((packaged[0] / "meta.json").read_text())["performance"]
    assert list(performance) == ["ents_p", "ents_r", "ents_f", "ents_per_type"]


def test_without_options_it_needs_the_full_distribution_and_claims_nothing(crfae, tmp_path):
    crfae("package", FIXTURES / "format_1", tmp_path)
    meta = json.loads((tmp_path / "xx_pipeline-0.0.0" / "meta.json").read_text())
    assert (meta["requirements"], meta["performance"]) == ([f"spacy-crfae>={__version__}"], {})
    assert "not measured" in (tmp_path / "xx_pipeline-0.0.0" / "README.md").read_text()
    assert "--force" in crfae("package", FIXTURES / "format_1", tmp_path, status=1).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--name", "my-model"], "--name"),
        (["--version", "one"], "--version"),
        (["--vectors-mb", 1], "has none"),
    ],
)
def test_bad_options_are_named(crfae, tmp_path, options, message):
    nlp = build()
    initialize(nlp, drills(nlp)).to_disk(tmp_path / "model")
    assert message in crfae("package", tmp_path / "model", tmp_path, *options, status=1).stderr


def test_a_transformer_cannot_be_slim(crfae, tiny_encoder, tmp_path):
    nlp = build(
        crfae_model(
            {}, tok2vec={"@architectures": "spacy-crfae.Transformer.v1", "name": tiny_encoder}
        )
    )
    initialize(nlp, drills(nlp)).to_disk(tmp_path / "model")
    assert (
        "needs torch" in crfae("package", tmp_path / "model", tmp_path, "--slim", status=1).stderr
    )


def test_it_never_replaces_the_folder_that_holds_its_input(crfae, packaged):
    inside = packaged[1] / "en_demo-1.2" / "en_demo" / "en_demo-1.2"
    assert "is an input" in crfae("package", inside, packaged[1], "--force", status=1).stderr

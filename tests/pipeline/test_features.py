"""Users' own features and gazetteers. The names here can be told only by the feature."""

import json

import pytest
import spacy
from spacy.tokens import Doc, Token

from spacy_crfae.errors import InputError

from .support import (
    build,
    crfae,
    example,
    feature,
    found,
    initialize,
    loss,
    made_up_words,
    pipe,
    update,
)

DRUGS, OTHERS = made_up_words(120, seed=1), made_up_words(120, seed=2)
SEEN = 100


def mark_drugs(doc):
    return [token.text in DRUGS for token in doc]


spacy.registry.misc("tests.mark_drugs", func=lambda: mark_drugs)
spacy.registry.misc("tests.too_short", func=lambda: lambda doc: [1])


@pytest.fixture(autouse=True)
def is_drug():
    Token.set_extension("is_drug", getter=lambda token: token.text in DRUGS)
    yield
    if Token.has_extension("is_drug"):
        Token.remove_extension("is_drug")


@spacy.Language.component("drug_marker")
def drug_marker(doc):
    for token in doc:
        token._.is_drug = token.text in DRUGS
        token.ent_id_ = "drug" if token.text in DRUGS else ""
    return doc


def examples(nlp):
    drugs = [example(nlp, f"take {word} daily", "O U-DRUG O") for word in DRUGS[:SEEN]]
    return drugs + [example(nlp, f"take {word} daily", "O O O") for word in OTHERS[:SEEN]]


def trained_with(settings, nlp=None):
    nlp = build(crfae({"own": settings}, char_filters=1), nlp=nlp)
    cases = examples(nlp)
    return update(initialize(nlp, cases), cases, epochs=3, batch_size=20, rate=0.04)


def unseen_drugs(nlp, gap=" "):
    texts = [f"take{gap}{word} daily" for word in DRUGS[SEEN:] + OTHERS[SEEN:]]
    return [entity.text for doc in nlp.pipe(texts) for entity in doc.ents]


@pytest.mark.parametrize("role", ["input", "both"])
@pytest.mark.parametrize(
    "settings",
    [
        feature("Extension", name="is_drug"),
        feature("Function", function={"@misc": "tests.mark_drugs"}),
    ],
    ids=["extension", "function"],
)
def test_own_feature_as_input_is_used_and_saved(settings, role, tmp_path):
    trained_with({**settings, "role": role}).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert unseen_drugs(nlp) == unseen_drugs(nlp, gap="\n") == DRUGS[SEEN:]


@pytest.mark.parametrize(
    "settings",
    [
        feature("Extension", name="is_drug"),
        feature("Attribute", attr="ENT_ID"),
        feature("Attribute", attr="ent_id_"),
    ],
    ids=["extension", "ENT_ID", "ent_id_"],
)
def test_feature_that_an_earlier_component_sets(settings):
    Token.set_extension("is_drug", default=False, force=True)
    nlp = spacy.blank("xx")
    nlp.add_pipe("drug_marker")
    trained_with(settings, nlp)
    assert unseen_drugs(nlp) == unseen_drugs(nlp, gap="\n") == DRUGS[SEEN:]


def test_gazetteer_pattern_on_an_extension_that_an_earlier_component_sets(tmp_path):
    (tmp_path / "patterns").write_text('{"label": "DRUG", "pattern": [{"_": {"is_drug": true}}]}')
    Token.set_extension("is_drug", default=False, force=True)
    nlp = spacy.blank("xx")
    nlp.add_pipe("drug_marker")
    trained_with(feature("Gazetteer", patterns=str(tmp_path / "patterns")), nlp)
    assert unseen_drugs(nlp) == unseen_drugs(nlp, gap="\n") == DRUGS[SEEN:]


@pytest.mark.parametrize(
    "settings",
    [
        feature("Attribute", attr="SUFFIX"),
        feature("Extension", name="is_drug"),
        feature("Function", function={"@misc": "tests.mark_drugs"}),
    ],
    ids=["attribute", "extension", "function"],
)
@pytest.mark.parametrize("role", ["input", "target", "both"])
def test_only_a_target_adds_to_the_loss(settings, role):
    nlp = build(crfae({"own": {**settings, "role": role}}))
    initialize(nlp, examples(nlp))
    unannotated = example(nlp, f"take {DRUGS[0]} daily", "- - -")
    assert (loss(nlp, [unannotated]) > 0) == (role != "input")


def test_missing_extension_matters_to_an_input_and_not_to_a_target():
    as_input, as_target = (
        trained_with(feature("Extension", name="is_drug", role=role))
        for role in ("input", "target")
    )
    Token.remove_extension("is_drug")
    assert as_target("take it").has_annotation("ENT_IOB")
    with pytest.raises(InputError, match="set_extension"):
        as_input("take it")


def test_function_must_give_a_value_a_token():
    with pytest.raises(InputError, match="expected 3, got 1"):
        trained_with(feature("Function", function={"@misc": "tests.too_short"}))


@pytest.fixture(scope="module", params=["word list", "phrase patterns", "token patterns"])
def saved_with_gazetteer(request, tmp_path_factory):
    """The gazetteer lacks the unseen drugs, and its file is gone."""
    folder = tmp_path_factory.mktemp("gazetteer")
    path = folder / "drugs"
    if request.param == "word list":
        lines, settings = DRUGS[:SEEN], {"lists": {"DRUG": str(path)}}
    else:
        is_phrase = request.param == "phrase patterns"
        patterns = [word if is_phrase else [{"LOWER": word}] for word in DRUGS[:SEEN]]
        lines = [json.dumps({"label": "DRUG", "pattern": pattern}) for pattern in patterns]
        settings = {"patterns": str(path)}
    path.write_text("\n".join(lines))
    trained_with(feature("Gazetteer", **settings)).to_disk(folder / "pipeline")
    path.unlink()
    return folder / "pipeline"


def test_added_gazetteer_entries_change_predictions_and_are_saved(saved_with_gazetteer, tmp_path):
    nlp = spacy.load(saved_with_gazetteer)
    assert found(nlp(f"take {DRUGS[0]} daily")) == [(DRUGS[0], "DRUG")]
    assert unseen_drugs(nlp) == []
    phrase, token = DRUGS[SEEN : SEEN + 2]
    pipe(nlp).add_gazetteer_entries(
        [{"label": "DRUG", "pattern": phrase}, {"label": "DRUG", "pattern": [{"ORTH": token}]}]
    )
    nlp.to_disk(tmp_path)
    assert unseen_drugs(nlp) == unseen_drugs(spacy.load(tmp_path)) == [phrase, token]


def test_gazetteer_keeps_nothing_from_a_memory_zone(saved_with_gazetteer):
    nlp = spacy.load(saved_with_gazetteer)
    for _ in range(2):
        with nlp.memory_zone():
            doc = Doc(nlp.vocab, words=["take", DRUGS[0], "daily", "\n\n", "zzzunseen"])
            assert found(nlp(doc))[0] == (DRUGS[0], "DRUG")
    assert "zzzunseen" not in nlp.vocab.strings


@pytest.fixture
def two_gazetteers(tmp_path):
    (tmp_path / "list").write_text(DRUGS[0])
    gazetteer = feature("Gazetteer", lists={"DRUG": str(tmp_path / "list")})
    nlp = build(crfae({"a": gazetteer, "b": gazetteer, "c": {**gazetteer, "role": "target"}}))
    return pipe(initialize(nlp, examples(nlp)[:2]))


@pytest.mark.parametrize(
    ("entry", "name", "message"),
    [
        ({"label": "DRUG", "pattern": "x"}, None, r"\['a', 'b'\]"),
        ({"label": "DRUG", "pattern": "x"}, "c", "is an input"),
        ({"label": "NEW", "pattern": "x"}, "a", "needs training"),
        ({"label": "DRUG", "pattern": [{"COLOUR": 1}]}, "a", "not a valid token pattern"),
        ({"label": "DRUG", "pattern": [{"TEXT": {"REGEX": "("}}]}, "a", "not a valid token"),
        ("x", "a", "expected"),
    ],
)
def test_bad_gazetteer_entry_changes_nothing(two_gazetteers, entry, name, message):
    before = two_gazetteers.to_bytes()
    with pytest.raises(InputError, match=message):
        two_gazetteers.add_gazetteer_entries(
            [{"label": "DRUG", "pattern": "fine"}, entry], feature=name
        )
    assert two_gazetteers.to_bytes() == before

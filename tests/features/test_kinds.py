import pytest
import spacy
from spacy.strings import get_string_id
from spacy.tokens import Doc, Token

from spacy_crfae.errors import InputError
from spacy_crfae.features.kinds import (
    AttributeFeature,
    ExtensionFeature,
    FunctionFeature,
    GazetteerFeature,
)
from spacy_crfae.features.passage import Passage, without_whitespace
from spacy_crfae.features.tokens import Tokens

VOCAB = spacy.blank("en").vocab


@pytest.fixture
def passage():
    doc = Doc(
        VOCAB,
        words=["Ann", "\n", "saw", "Rome", "."],
        spaces=[False, False, True, False, True],
        ents=["B-PER", "O", "O", "B-LOC", "O"],
    )
    doc[2].norm_ = "see"
    visible = Tokens([doc]).visible
    return Passage(doc, visible, without_whitespace(doc, visible, VOCAB))


def ids(*values):
    return [get_string_id(value) for value in values]


def test_the_plain_doc_has_single_spaces_and_keeps_norms(passage):
    assert passage.plain.text == "Ann saw Rome."
    assert passage.plain[1].norm_ == "see"


@pytest.mark.parametrize(
    ("attr", "expected"),
    [
        ("SHAPE", ids("Xxx", "xxx", "Xxxx", ".")),
        ("suffix_", ids("Ann", "saw", "ome", ".")),
        ("IS_TITLE", [1, 0, 1, 0]),
        ("ENT_TYPE", ids("PER", "", "LOC", "")),
        ("text", ids("Ann", "saw", "Rome", ".")),
    ],
)
def test_an_attribute_gives_a_value_for_each_visible_token(passage, attr, expected):
    assert AttributeFeature(attr=attr).read(passage).tolist() == expected


@pytest.mark.parametrize(
    ("attr", "predicted", "reads_anything"),
    [
        ("tag_", "TAG", False),
        ("DEP", "DEP", False),
        ("SHAPE", None, False),
        ("ENT_IOB", None, True),
    ],
)
def test_an_attribute_says_what_must_run_before_it(attr, predicted, reads_anything):
    feature = AttributeFeature(attr=attr)
    assert (feature.predicted_attr, feature.reads_anything) == (predicted, reads_anything)


def test_an_extension_may_hold_values_of_any_type(passage, request):
    feature = ExtensionFeature(name="kinds_value")
    with pytest.raises(InputError, match="set_extension"):
        feature.read(passage)
    Token.set_extension("kinds_value", default=None)
    request.addfinalizer(lambda: Token.remove_extension("kinds_value"))
    passage.doc[0]._.kinds_value, passage.doc[3]._.kinds_value = 7, ("a", 1.5)
    assert feature.read(passage).tolist() == ids("7", "None", "('a', 1.5)", "None")


def test_a_function_sees_the_whole_doc_and_must_cover_it(passage):
    feature = FunctionFeature(function=lambda doc: (token.i for token in doc))
    assert feature.read(passage).tolist() == ids("0", "2", "3", "4")
    with pytest.raises(InputError, match="expected 5, got 1"):
        FunctionFeature(function=lambda doc: [0]).read(passage)


def test_a_gazetteer_joins_its_sources(tmp_path):
    (tmp_path / "drugs").write_text("aspirin\n")
    (tmp_path / "rules").write_text('{"label": "ORG", "pattern": [{"LOWER": "acme"}]}\n')
    lists = {"DRUG": str(tmp_path / "drugs")}
    feature = GazetteerFeature(builtin=True, lists=lists, patterns=str(tmp_path / "rules"))
    assert feature.load().labels == ("PER", "LOC", "DRUG", "ORG")
    assert GazetteerFeature(builtin=True).load().labels == ("PER", "LOC")


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        (AttributeFeature, {"attr": "COLOUR"}, "not a token attribute"),
        (AttributeFeature, {"attr": "nbor"}, "not a token attribute"),
        (AttributeFeature, {"attr": ""}, "not a token attribute"),
        (AttributeFeature, {"attr": "TAG", "weight": -1.0}, "cannot be negative"),
        (AttributeFeature, {"attr": "TAG", "width": -1}, "cannot be negative"),
        (GazetteerFeature, {"builtin": True, "dropout": 1.0}, "from 0 to below 1"),
        (GazetteerFeature, {"builtin": True, "match_weight": 0.0}, "must be above 0"),
    ],
)
def test_bad_settings_are_refused(kind, settings, message):
    with pytest.raises(InputError, match=message):
        kind(**settings)


def test_a_gazetteer_with_no_source_needs_one_to_inherit():
    inherited = GazetteerFeature(builtin=True).load()
    assert GazetteerFeature().load(inherited) is inherited
    with pytest.raises(InputError, match="needs `builtin = true`"):
        GazetteerFeature().load()

"""Features that an earlier component predicts."""

import pytest
import spacy
from spacy.language import Language
from spacy.training import Example

from spacy_crfae.errors import InputError

from .support import (
    DRIVER,
    ROAD,
    build,
    crfae,
    drills,
    feature,
    found,
    initialize,
    loss,
    pipe,
    scores,
    starter,
    train,
)

TAGS = {"tag": feature("Attribute", attr="TAG")}


class CaseTagger:
    def __init__(self):
        self.texts = []

    def __call__(self, doc):
        self.texts.append(doc.text)
        for token in doc:
            token.tag_ = "NNP" if token.is_title else "NN"
        return doc


Language.factory("case_tagger", assigns=["token.tag"], func=lambda nlp, name: CaseTagger())
Language.factory("undeclared_tagger", func=lambda nlp, name: CaseTagger())


def host(*names):
    nlp = spacy.blank("xx")
    for name in names:
        nlp.add_pipe(name)
    return nlp


@pytest.mark.parametrize(
    "features", [TAGS, {"type": feature("Attribute", attr="ENT_TYPE"), **TAGS}]
)
def test_tagger_runs_once_over_the_corpus(features):
    nlp = build(crfae(features), nlp=host("case_tagger"))
    examples = starter(nlp, "dev")[:10]
    train(nlp, examples, epochs=3)
    assert len(nlp.get_pipe("case_tagger").texts) == len(examples)
    assert not any(case.predicted.has_annotation("TAG") for case in examples)


def test_tagger_runs_once_on_a_text_without_extra_whitespace():
    nlp = build(crfae(TAGS), nlp=host("case_tagger"))
    initialize(nlp, drills(nlp))
    seen = nlp.get_pipe("case_tagger").texts
    seen.clear()
    list(nlp.pipe(["One two", "One\ntwo  three"]))
    assert seen == ["One two", "One\ntwo  three", "One two three"]


def test_tagger_may_be_disabled_in_training():
    nlp = build(crfae(), nlp=host("case_tagger"))
    with nlp.select_pipes(enable="crfae_ner"):
        train(nlp, drills(nlp), epochs=15)
    assert pipe(nlp).features == ("tag", "shape")
    assert found(nlp(DRIVER)) == [("Ingrid Haugland", "PER")]


def test_disabled_tagger_is_not_run_in_prediction():
    nlp = build(crfae(TAGS), nlp=host("case_tagger"))
    initialize(nlp, drills(nlp))
    nlp.add_pipe("case_tagger", name="spare", first=True)
    nlp.disable_pipe("spare")
    nlp(f" {ROAD}")
    assert nlp.get_pipe("spare").texts == []


def test_default_features_are_those_that_the_pipeline_supplies(tagged, capsys):
    assert pipe(tagged).features == ("tag", "shape", "gazetteer")
    nlp = build(crfae(), nlp=host("attribute_ruler"))
    nlp.get_pipe("attribute_ruler").add([[{"IS_TITLE": True}]], {"POS": "PROPN"})
    assert pipe(initialize(nlp, drills(nlp))).features == ("shape",)  # most tokens have no POS
    nlp.get_pipe("attribute_ruler").add([[{"IS_TITLE": False}]], {"POS": "X"})
    initialize(nlp, drills(nlp))
    assert "no word vectors; features: pos, shape" in capsys.readouterr().out


def test_gold_tags_are_never_used():
    nlp = build(crfae(TAGS))
    examples = drills(nlp)
    for case in examples:
        CaseTagger()(case.reference)
    with pytest.raises(InputError, match="no TAG annotation"):
        initialize(nlp, examples)


def test_default_features_ignore_tags_that_only_the_examples_have():
    nlp = build(crfae())
    examples = [Example(CaseTagger()(case.predicted), case.reference) for case in drills(nlp)]
    assert pipe(initialize(nlp, examples)).features == ("shape",)


def test_prediction_without_tags_says_so(tagged):
    with pytest.raises(InputError, match="no TAG annotation"):
        tagged(ROAD, disable=["tagger", "attribute_ruler"])


def test_prediction_with_a_disabled_tagger_says_so_despite_whitespace_rules(tagged):
    # The attribute ruler tags whitespace, so the Doc is not quite without tags.
    with pytest.raises(InputError, match="no TAG annotation"):
        tagged(ROAD.replace(" ", "\n"), disable=["tagger"])


def test_update_without_tags_says_so():
    nlp = build(crfae(TAGS), nlp=host("case_tagger"))
    initialize(nlp, drills(nlp)).remove_pipe("case_tagger")
    with pytest.raises(InputError, match="no TAG annotation"):
        loss(nlp, drills(nlp))


def test_untrained_tagger_is_refused():
    nlp = build(crfae(TAGS), nlp=host("tagger"))
    for tag in ("NN", "NNP"):
        nlp.get_pipe("tagger").add_label(tag)
    with pytest.raises(InputError, match="every token gets the same TAG"):
        nlp.initialize(lambda: drills(nlp))


def test_tags_that_no_component_declares_survive_extra_whitespace():
    nlp = host("undeclared_tagger", "attribute_ruler")
    nlp.get_pipe("attribute_ruler").add([[{"ORTH": "."}]], {"TAG": "."})
    examples = [Example(nlp(case.text), case.reference) for case in drills(nlp)]
    train(build(crfae(TAGS), nlp=nlp), examples, epochs=15)
    assert found(nlp(DRIVER)) == [("Ingrid Haugland", "PER")]
    assert scores(nlp(DRIVER.replace(" ", "\n"))) == scores(nlp(DRIVER))


def test_tags_as_a_mere_target_are_not_needed_in_prediction():
    features = {"tag": feature("Attribute", attr="TAG", role="target")}
    nlp = build(crfae(features), nlp=host("case_tagger"))
    train(nlp, drills(nlp), epochs=15).remove_pipe("case_tagger")
    assert found(nlp(DRIVER)) == [("Ingrid Haugland", "PER")]


@pytest.fixture(scope="module")
def english():
    return spacy.load("en_core_web_sm", exclude=["ner"])


def test_dependency_labels_and_lemmas_in_gazetteer_patterns(english, tmp_path):
    path = tmp_path / "patterns.jsonl"
    path.write_text('{"label": "VERB", "pattern": [{"LEMMA": "say"}]}')
    features = {
        "dep": feature("Attribute", attr="DEP"),
        "verbs": feature("Gazetteer", patterns=str(path)),
    }
    nlp = train(build(crfae(features), nlp=english), drills(english), epochs=15)
    try:
        assert found(nlp(DRIVER)) == [("Ingrid Haugland", "PER")]
    finally:
        english.remove_pipe("crfae_ner")


def test_sourced_into_en_core_web_sm(english, tagged, texts, tmp_path):
    english.add_pipe("crfae_ner", name="ner", source=tagged)
    try:
        spaced = ROAD.replace(" ", "  ")
        assert found(english(ROAD)) == [("Bergen", "LOC"), ("Voss", "LOC")]
        expected = [scores(english(text)) for text in (spaced, *texts)]
        english.to_disk(tmp_path)
    finally:
        english.remove_pipe("ner")
        pipe(tagged).name = "crfae_ner"
    reloaded = spacy.load(tmp_path)
    assert [scores(reloaded(text)) for text in (spaced, *texts)] == expected

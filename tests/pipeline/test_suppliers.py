"""Taggers that run blind, or that are not the one that training had."""

import pytest
import spacy
from spacy.language import Language

from spacy_crfae.errors import InputError

from .support import ROAD, build, crfae, feature, initialize, scores, starter

TEXTS = [ROAD, "Bergen", "Oh! She quickly gave us two of Ingrid's older books, didn't she?"]


class Universal:
    def __init__(self, labels):
        if labels:
            self.labels = ["PROPN", "NOUN", "VERB", "ADP", "DET", "."]

    def __call__(self, doc):
        for token in doc:
            by_length = ["NOUN", "VERB", "ADP", "DET"][len(token) % 4]
            token.tag_ = "." if token.is_punct else "PROPN" if token.is_title else by_length
        return doc


Language.factory(
    "universal_tagger",
    assigns=["token.tag"],
    default_config={"labels": True},
    func=lambda nlp, name, labels: Universal(labels),
)


@pytest.fixture(scope="module")
def listening():
    """Its tagger listens to a tok2vec. Even untrained, its scores depend on every tag."""
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "parser", "senter", "lemmatizer"])
    build(crfae({"tag": feature("Attribute", attr="TAG")}), nlp=nlp)
    with nlp.select_pipes(enable="crfae_ner"):
        initialize(nlp, starter(nlp, "dev"))
    return nlp


@pytest.fixture(scope="module")
def expected(listening):
    assert scores(listening(ROAD))
    return [pytest.approx(scores(listening(text)), abs=1e-5) for text in TEXTS]


def test_a_tagger_whose_tok2vec_is_disabled_is_run_again_with_it(listening, expected):
    assert len({token.tag for token in listening(ROAD, disable=["tok2vec"])}) == 1
    assert [scores(listening(text, disable=["tok2vec"])) for text in TEXTS] == expected
    with listening.select_pipes(disable="tok2vec"):
        assert list(map(scores, listening.pipe(TEXTS))) == expected


def test_a_tagger_whose_tok2vec_is_missing_is_refused(listening, tmp_path):
    listening.to_disk(tmp_path)
    with pytest.raises(InputError, match="tok2vec that is missing"):
        spacy.load(tmp_path, exclude=["tok2vec"])(ROAD)


@pytest.mark.parametrize("labels", [True, False])
def test_another_tag_set_is_put_right_after_source_and_refused_once_saved(
    listening, expected, tmp_path, labels
):
    nlp = spacy.blank("en")
    nlp.add_pipe("universal_tagger", config={"labels": labels})
    nlp.add_pipe("crfae_ner", source=listening)
    assert [scores(nlp(text)) for text in TEXTS] == expected
    nlp.to_disk(tmp_path)
    with pytest.raises(InputError, match="another tag set"):
        spacy.load(tmp_path)(TEXTS[-1])


def test_a_blind_tagger_is_put_right_after_source(tagged):
    nlp = spacy.load("en_core_web_sm", enable=["tagger"])
    nlp.add_pipe("crfae_ner", source=tagged)
    assert scores(nlp(ROAD)) == scores(tagged(ROAD))


def test_tags_that_training_never_met_are_no_fault(listening):
    doc = listening("Oh :) http://a.example # % ( whose ) $")
    known = listening.get_pipe("crfae_ner").model.attrs["extractor"].tables["tag"].known
    assert len({token.tag for token in doc}.difference(known.tolist())) >= 4

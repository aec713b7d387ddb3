import numpy as np
import spacy
from spacy.tokens import Doc, Span

from spacy_crfae.text.refining import refine
from spacy_crfae.text.retokenizing import cut_tokens

from .support import jumbles, words


def test_cutting_tokens_keeps_what_the_doc_knew(english):
    doc = Doc(
        english.vocab,
        words=["Ann", "Lee</b", "left", "Go"],
        tags=["NNP", "NNP", "VBD", "VB"],
        lemmas=["Ann", "lee</b", "leave", "go"],
        heads=[1, 2, 2, 3],
        deps=["compound", "nsubj", "ROOT", "ROOT"],
        ents=["O", "B-X", "O", "B-Y"],
        user_data={"source": 7},
    )
    doc.cats, doc.tensor = {"news": 1.0}, np.arange(4.0)[:, None]
    doc.spans["found"] = [Span(doc, 1, 3, "Z", kb_id="Q1", span_id="z")]
    doc.spans["found"].attrs["scores"] = [0.5]
    text, held = doc.text, doc[2]
    cut_tokens(doc, [7])
    assert (doc.text, words(doc)) == (text, ["Ann", "Lee", "</b", "left", "Go"])
    assert [token.tag_ for token in doc] == ["NNP", "NNP", "NNP", "VBD", "VB"]
    assert [token.lemma_ for token in doc] == ["Ann", "Lee", "</b", "leave", "go"]
    assert [token.head.i for token in doc] == [1, 3, 1, 3, 4]
    assert [sentence.text for sentence in doc.sents] == ["Ann Lee</b left", "Go"]
    assert [(entity.text, entity.label_) for entity in doc.ents] == [("Lee</b", "X"), ("Go", "Y")]
    (span,) = doc.spans["found"]
    assert (span.text, span.label_, span.kb_id_, span.id_) == ("Lee</b left", "Z", "Q1", "z")
    assert doc.spans["found"].attrs == {"scores": [0.5]}
    assert (doc.cats, doc.user_data) == ({"news": 1.0}, {"source": 7})
    assert doc.tensor[:, 0].tolist() == [0, 1, 1, 2, 3]
    assert held.text == "left"


def test_spacys_tokens_are_refined_to_ours_and_prose_is_left_alone(english):
    theirs = spacy.blank("en")
    for text in ["to Glasgow.[4] and Bogota\u0301.", "Jos&eacute; &amp; Carver(our"]:
        assert words(refine(theirs(text))) == words(english(text))
    doc = theirs("Mr. O'Neill (of AT&T) isn't at https://a.org/b=c :)")
    assert refine(doc) is doc
    assert all(refine(theirs(text)).text == text for text in jumbles(500))

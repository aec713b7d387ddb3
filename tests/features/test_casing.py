import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_crfae.features.casing import in_case, vary_case


def make_doc():
    words, ents = ["Ida", "left", "Gießen", "."], ["B-PER", "O", "B-LOC", "O"]
    return Doc(Vocab(), words, [True, True, False, False], ents=ents, sent_starts=[1, 0, 0, 1])


def test_only_the_case_changes_and_every_token_keeps_its_place():
    doc = in_case(make_doc(), str.upper)
    assert doc.text == "IDA LEFT Gießen."
    assert [(span.start, span.label_) for span in doc.ents] == [(0, "PER"), (2, "LOC")]
    assert [sentence.start for sentence in doc.sents] == [0, 3]


def test_about_the_asked_share_is_varied_and_the_originals_are_left_alone():
    np.random.seed(0)
    docs = [make_doc()] * 400
    texts = [doc.text for doc in vary_case(docs, 0.25)]
    assert 270 < texts.count(docs[0].text) < 330
    assert {"ida left gießen.", "Ida Left Gießen.", "IDA LEFT Gießen."} < set(texts)
    assert docs[0].text == "Ida left Gießen."

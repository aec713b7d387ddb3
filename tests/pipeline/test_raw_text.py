"""Learning from text with no annotation, or with a teacher's probabilities."""

import pytest
from spacy.tokens import Span, SpanGroup
from spacy.training import Example

from spacy_crfae.corpus.readers import create_corpus
from spacy_crfae.errors import InputError

from .support import (
    DRIVER,
    ROAD,
    STARTER,
    build,
    crfae,
    drills,
    feature,
    found,
    initialize,
    loss,
    train,
    update,
)


def unannotated(nlp, text):
    return Example(nlp.make_doc(text), nlp.make_doc(text))


def taught(nlp, scores):
    example = unannotated(nlp, "We met Jordan today.")
    doc = example.reference
    spans = [Span(doc, 2, 3, "PER"), Span(doc, 2, 3, "LOC")]
    doc.spans["soft"] = SpanGroup(doc, spans=spans, attrs={"scores": scores})
    return example


def test_a_student_takes_on_its_teachers_probabilities():
    nlp = build(soft_spans_key="soft", candidates_key="others", join_sentences=0.0)
    example = taught(nlp, [0.6, 0.3])
    update(initialize(nlp, [example], labels=["PER", "LOC"]), [example], epochs=60)
    doc = nlp(example.text)
    chances = {span.label_: span._.crfae_score for span in [*doc.ents, *doc.spans["others"]]}
    assert chances == pytest.approx({"PER": 0.6, "LOC": 0.3}, abs=0.05)


@pytest.mark.parametrize("scores", [[0.5], [0.5, 2.0]])
def test_soft_spans_need_probabilities(scores):
    nlp = build(soft_spans_key="soft")
    with pytest.raises(InputError, match="needs a probability"):
        loss(initialize(nlp, drills(nlp)), [taught(nlp, scores)])


def test_a_target_from_context_cannot_be_copied():
    def final_loss(from_context):
        word = feature("Attribute", attr="LOWER", weight=1.0, from_context=from_context)
        nlp = build(crfae({"word": word}))
        raw = [
            unannotated(nlp, f"it was {word} there") for word in ["hot", "cold", "wet", "dry"] * 2
        ]
        initialize(nlp, raw, labels=["PER"])
        return loss(update(nlp, raw, epochs=40), raw)

    assert final_loss(False) < 2 < final_loss(True)


def test_varied_case_teaches_what_the_data_never_shows():
    nlp = build(vary_case=0.6)
    train(nlp, drills(nlp), epochs=20)
    assert found(nlp(ROAD.upper())) == [("BERGEN", "LOC"), ("VOSS", "LOC")]
    assert found(nlp(DRIVER.lower())) == [("ingrid haugland", "PER")]


def test_the_corpus_gives_raw_text_about_half_of_the_words(tmp_path):
    (tmp_path / "raw.txt").write_text(f"{ROAD}\n\n" * 100)
    corpus = create_corpus(path=STARTER / "dev.conll", limit=2, raw_text=tmp_path / "raw.txt")
    examples = list(corpus(build()))
    raw = [example for example in examples if not example.reference.has_annotation("ENT_IOB")]
    assert len(raw) == 100
    assert 0.4 < sum(map(len, raw)) / sum(map(len, examples)) < 0.6

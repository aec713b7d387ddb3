import spacy
from spacy.tokens import Doc

from spacy_crfae.workflow.sources.teacher import mix
from spacy_crfae.workflow.sources.variation import Variation

VOCAB = spacy.blank("xx").vocab


def gold():
    return Doc(
        VOCAB,
        words=["Ida", "left", ".", "Oslo", "misses", "Ida", "!"],
        spaces=[True, False, True, True, True, False, False],
        ents=["B-PER", "O", "O", "B-LOC", None, "B-PER", "O"],
        sent_starts=[True, False, False, True, False, False, False],
    )


def labelled():
    words = ["Saw", "Jo", "-", "Ann", "in", "Cape", "\n", "Town"]
    spaces = [True, False, False, True, True, False, False, False]
    tags = ["O", "B-PER", "I-PER", "I-PER", "O", "B-LOC", "I-LOC", "I-LOC"]
    return Doc(VOCAB, words=words, spaces=spaces, ents=tags)


def test_names_are_swapped_within_their_label_and_all_else_stays():
    variation, seen = Variation([gold(), labelled()]), set()
    for _ in range(30):
        doc = variation.with_other_names(gold())
        name = doc.ents[0].text
        seen.add(name)
        assert [sentence.text for sentence in doc.sents] == [
            f"{name} left.",
            f"Oslo misses {name}!",
        ]
        assert [(e.text, e.label_) for e in doc.ents] == [
            (name, "PER"),
            ("Oslo", "LOC"),
            (name, "PER"),
        ]
        assert [token.text for token in doc if not token.ent_iob] == ["misses"]
    assert seen == {"Ida", "Jo-Ann"}


def test_the_mix_keeps_the_gold_and_varies_its_copies_the_same_way_each_time():
    def mixed():
        return mix([gold() for _ in range(20)], [labelled() for _ in range(200)], nested=False)

    texts = [doc.text for doc in mixed()]
    assert texts == [doc.text for doc in mixed()]
    assert len(texts) == 4 * 20 + 200
    assert set(texts[:20]) == {gold().text}
    assert "Jo-Ann left. Oslo misses Jo-Ann!" in texts[20:80]
    assert set(texts[80:]) == {labelled().text}
    assert {len(doc.ents) for doc in mixed()[80:]} == {2}


def test_gold_that_is_plentiful_is_only_repeated():
    docs = mix([gold() for _ in range(20)], [labelled() for _ in range(35)], nested=False)
    assert [doc.text for doc in docs] == [gold().text] * 40 + [labelled().text] * 35


def test_a_large_gold_corpus_is_only_repeated_however_much_text_there_is():
    many = 100_000 // (50 * len(gold())) + 1
    long_gold, long_labelled = (Doc.from_docs([make()] * 50) for make in (gold, labelled))
    docs = mix([long_gold] * many, [long_labelled] * 10 * many, nested=False)
    assert docs == [long_gold] * 4 * many + [long_labelled] * 10 * many

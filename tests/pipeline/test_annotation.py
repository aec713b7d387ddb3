"""What training makes of partial, misaligned and negative annotation."""

import math

import pytest
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_crfae.errors import InputError

from .support import ROAD, TINY, build, example, found, loss, pipe, starter, train, update

WORDS = "Voss met Bergen"
SINGLE_TAGS = ["O", "U-LOC", "U-MISC", "U-ORG", "U-PER"]


@pytest.fixture(scope="module")
def plain():
    """No auxiliary loss, so that a loss is a negative log-probability."""
    nlp = build(TINY, join_sentences=0.0, incorrect_spans_key="wrong")
    return train(nlp, starter(nlp, "train")[:24], epochs=2)


def probability(nlp, case):
    return math.exp(-loss(nlp, [case]))


def test_unknown_token_is_summed_over(plain):
    each = [probability(plain, example(plain, WORDS, f"U-PER O {tag}")) for tag in SINGLE_TAGS]
    unknown = probability(plain, example(plain, WORDS, "U-PER O -"))
    assert unknown == pytest.approx(sum(each), rel=1e-4)
    assert unknown > 1.01 * each[0]


def test_unannotated_doc_costs_nothing(plain):
    assert loss(plain, [Example(plain.make_doc(ROAD), plain.make_doc(ROAD))]) == 0


def test_blocked_gold_token_is_unknown(plain):
    case = example(plain, WORDS, "U-PER O O")
    case.reference.set_ents([], blocked=[case.reference[2:]], default="unmodified")
    assert loss(plain, [case]) == loss(plain, [example(plain, WORDS, "U-PER O -")])


def test_unmarked_names_are_not_learnt_as_o(load):
    def after_training_on(tag):
        nlp = load()
        case = example(nlp, ROAD.replace(".", " ."), f"O O O O O O O {tag} O U-LOC O O O O")
        return found(update(nlp, [case], epochs=25)(ROAD))

    assert after_training_on("-") == [("Bergen", "LOC"), ("Voss", "LOC")]
    assert after_training_on("O") == [("Voss", "LOC")]


@pytest.mark.parametrize(
    ("gold_words", "gold_tags", "words", "equivalent_tags"),
    [
        ("Jean-Luc left", "U-PER O", "Jean - Luc left", "B-PER I-PER L-PER O"),
        ("Jean - Luc left", "B-PER I-PER L-PER O", "Jean-Luc left", "U-PER O"),
        ("a New York -based firm", "O B-LOC L-LOC O O", "a New York-based firm", "O - - O"),
        ("do n't go", "O O O", "don't go", "O O"),
    ],
)
def test_misaligned_gold(plain, gold_words, gold_tags, words, equivalent_tags):
    reference = example(plain, gold_words, gold_tags).reference
    misaligned = Example(Doc(plain.vocab, words=words.split()), reference)
    assert loss(plain, [misaligned]) == loss(plain, [example(plain, words, equivalent_tags)])


@pytest.mark.parametrize("gold_has_whitespace", [False, True])
def test_whitespace_changes_no_loss(plain, gold_has_whitespace):
    clean = example(plain, "Ingrid Haugland left", "B-PER L-PER O")
    doc = plain.make_doc(" Ingrid  Haugland\nleft")
    spaced = Example.from_dict(doc, {"entities": [(1, 17, "PER")]})
    case = spaced if gold_has_whitespace else Example(spaced.predicted, clean.reference)
    assert loss(plain, [case]) == pytest.approx(loss(plain, [clean]))


@pytest.mark.parametrize("words", ["Go home Voss", "Gohome Voss"], ids=["aligned", "misaligned"])
def test_gold_sentences_are_segments(plain, words):
    reference = example(plain, "Go home Voss", "O O U-LOC").reference
    reference[2].is_sent_start = True
    whole = Example(Doc(plain.vocab, words=words.split()), reference)
    first = words.removesuffix(" Voss")
    parts = [example(plain, first, "O " * len(first.split())), example(plain, "Voss", "U-LOC")]
    assert loss(plain, [whole]) == pytest.approx(loss(plain, parts), abs=1e-4)


def test_join_sentences_ignores_sentence_starts(plain, monkeypatch):
    case = example(plain, WORDS, "U-PER O U-LOC")
    as_one_sentence = loss(plain, [case])
    case.reference[1].is_sent_start = True
    assert loss(plain, [case]) != as_one_sentence
    monkeypatch.setattr(pipe(plain), "join_sentences", 1.0)
    assert loss(plain, [case]) == as_one_sentence


def test_gold_entity_may_cross_a_sentence_start(plain):
    case = example(plain, "Ingrid Haugland", "B-PER L-PER")
    expected = loss(plain, [case])
    case.reference[1].is_sent_start = True
    assert loss(plain, [case]) == expected


@pytest.mark.parametrize("gold_words", ["Ingrid Haugland", "Ing rid Haugland"])
def test_incorrect_span_costs_its_probability(plain, gold_words):
    reference = Doc(plain.vocab, words=gold_words.split())
    reference.spans["wrong"] = [Span(reference, 0, len(reference), "PER")]
    case = Example(Doc(plain.vocab, words=["Ingrid", "Haugland"]), reference)
    of_span = probability(plain, example(plain, "Ingrid Haugland", "B-PER L-PER"))
    assert loss(plain, [case]) == pytest.approx(-math.log1p(-of_span), rel=1e-3)


@pytest.mark.parametrize("label", ["PER", "LOC", "NEVER_TRAINED"])
def test_incorrect_span_yields_to_the_gold_entities(plain, label):
    case = example(plain, WORDS, "U-PER O O")
    expected = loss(plain, [case])
    case.reference.spans["wrong"] = [Span(case.reference, 0, 1, label)]
    assert loss(plain, [case]) == pytest.approx(expected)


@pytest.mark.parametrize(("key", "remains"), [("wrong", False), (None, True)])
def test_incorrect_span_is_unlearnt(load, key, remains):
    nlp = load(incorrect_spans_key=key)
    reference = nlp.make_doc(ROAD)
    reference.set_ents([], missing=[reference[7:8]], default="outside")
    reference.set_ents([Span(reference, 9, 10, "LOC")], default="unmodified")
    reference.spans["wrong"] = [Span(reference, 7, 8, "LOC")]
    update(nlp, [Example(nlp.make_doc(ROAD), reference)], epochs=20)
    assert (("Bergen", "LOC") in found(nlp(ROAD))) == remains


def test_examples_with_nothing_to_read(plain):
    blanks = [Example.from_dict(plain.make_doc(text), {"entities": []}) for text in ("", " \n")]
    case = example(plain, WORDS, "U-PER O O")
    assert loss(plain, blanks) == 0
    assert loss(plain, [*blanks, case, *blanks]) == loss(plain, [case])


def test_unknown_label_names_the_remedy(plain):
    with pytest.raises(InputError, match=r"\['DRUG'\].*add_label"):
        loss(plain, [example(plain, WORDS, "U-DRUG O O")])

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from spacy_crfae.features.segments import MARGIN, WINDOW
from spacy_crfae.features.text import N_CHARACTERS, Text, character_ids
from spacy_crfae.features.tokens import Tokens

VOCAB = spacy.blank("en").vocab


def make_text(*documents, recase=True):
    """Each document is words between spaces, with " | " between its segments."""
    parts = [[part.split() for part in document.split("|")] for document in documents]
    docs = [Doc(VOCAB, words=[word for part in doc for word in part]) for doc in parts]
    starts = [i == 0 for doc in parts for part in doc for i in range(len(part))]
    return Text.from_tokens(Tokens(docs), np.array(starts), recase=recase)


def spelled(text):
    examples, words = text.distinct_words(np.arange(len(text.starts)))
    return " ".join(text.spell(examples[words]))


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("JAPAN WINS CUP | Japan wins", "Japan wins CUP Japan wins"),
        ("He wins | JAPAN WINS | said Japan", "He wins Japan wins said Japan"),
        ("APPLE | Apple sold an apple", "Apple Apple sold an apple"),  # the first spelling
        ("the US told us", "the US told us"),  # capitals among lower case are meant
        ("NATO MEETS | NATO met", "NATO MEETS NATO met"),
    ],
)
def test_a_headline_takes_the_spelling_of_the_rest_of_its_document(document, expected):
    assert spelled(make_text(document)) == expected


def test_recasing_does_not_look_at_other_documents():
    assert spelled(make_text("JAPAN", "", "Japan")) == "JAPAN Japan"


def test_recasing_can_be_switched_off():
    assert spelled(make_text("JAPAN | Japan", recase=False)) == "JAPAN Japan"


def test_a_word_echoes_in_any_case_but_only_within_its_document():
    text = make_text("Rome fell | rome", "Rome")
    first, other, second, foreign = text.lay_out(text.windows)[2]
    assert first == second
    assert len({first, other, foreign}) == 3


def test_margins_are_context_and_echo_nothing():
    length = WINDOW + 50
    text = make_text(" ".join(f"w{i}" for i in range(length)))
    sources, kept, echoes = text.lay_out(text.windows)
    assert len(sources) == length + 2 * MARGIN
    assert sources[kept].tolist() == list(range(length))
    assert sorted(echoes) == list(range(len(sources)))


def test_characters_are_cut_at_the_limit_and_padded_with_zeros():
    assert character_ids(["abcdef", "é", "Я!"], 3).tolist() == [
        [97, 98, 99],
        [233, 0, 0],
        [1071, 33, 0],
    ]


def test_any_character_gets_a_row_that_is_not_padding():
    ids = character_ids(["\0", "\U0001f600", "東", "\U0010ffff", "\u0500"], 20)
    assert ids.shape == (5, 1)
    assert ((ids > 0) & (ids < N_CHARACTERS)).all()

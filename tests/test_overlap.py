import spacy
from spacy.tokens import Doc

from spacy_crfae.overlap import seen_share, sentence_keys

NLP = spacy.blank("en")
SENTENCE = "Mr. Holm didn't take the night train to Oslo."


def test_a_sentence_is_known_under_any_tokens_quoting_and_case():
    seen = sentence_keys(
        [
            Doc(
                NLP.vocab,
                ["Mr.", "Holm", "did", "n't", "take", "the", "night", "train", "to", "Oslo", "."],
            )
        ]
    )
    assert seen_share([NLP(SENTENCE.upper().replace("MR", "Mr"))], seen) == 1
    assert 0.5 < seen_share([NLP(f"On Monday she wrote:\n> {SENTENCE}")], seen) < 0.8
    assert seen_share([NLP(SENTENCE.replace("Oslo", "Lima"))], seen) == 0


def test_a_short_sentence_with_no_entity_shows_nothing():
    assert seen_share([NLP(f"Thank you. {SENTENCE}")], sentence_keys([NLP("Thank you.")])) == 0

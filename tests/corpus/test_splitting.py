import pytest
from spacy.tokens import Doc, Span

from spacy_crfae.corpus.splitting import split_doc


@pytest.fixture
def doc(english):
    """Four sentences of two tokens. An entity joins the last two."""
    tags = ["B-X", "O", "", "O", "O", "B-Y", "I-Y", "O"]
    return Doc(english.vocab, words=list("abcdefgh"), sent_starts=[True, False] * 4, ents=tags)


@pytest.mark.parametrize(
    ("max_length", "lengths"), [(0, [8]), (8, [8]), (7, [4, 4]), (3, [2, 2, 4]), (1, [2, 2, 4])]
)
def test_no_sentence_or_entity_is_cut(doc, max_length, lengths):
    pieces = split_doc(doc, max_length)
    assert [len(piece) for piece in pieces] == lengths

    def annotation(tokens):
        return [(t.text_with_ws, t.is_sent_start, t.ent_iob_, t.ent_type_) for t in tokens]

    assert annotation(token for piece in pieces for token in piece) == annotation(doc)


def test_span_groups_move_with_their_tokens(doc):
    doc.spans["wrong"] = [Span(doc, 1, 3, "X"), Span(doc, 7, 8, "Y")]
    pieces = split_doc(doc, 2)
    groups = [piece.spans["wrong"] for piece in pieces]
    assert [[(span.text, span.label_) for span in group] for group in groups] == [
        [("b c", "X")],
        [("h", "Y")],
    ]

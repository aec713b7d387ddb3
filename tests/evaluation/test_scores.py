import pytest
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_crfae.evaluation.scores import surface_f


def example(text, found, gold):
    vocab = Vocab()
    return Example(*(Doc(vocab, text.split(), ents=tags.split()) for tags in (found, gold)))


def test_surface_f_counts_each_pair_of_words_and_label_once():
    examples = [
        example("Oslo Oslo Oslo oslo", "B-LOC B-LOC O O", "B-LOC B-LOC B-LOC B-LOC"),
        example("Ada Holm in Oslo", "B-PER O O B-ORG", "B-PER I-PER O B-LOC"),
    ]
    # One is right, of three found (Oslo twice, Ada) and three gold (Oslo, oslo, Ada Holm).
    assert surface_f(examples) == pytest.approx(1 / 3)


def test_surface_f_is_zero_without_entities():
    assert surface_f([example("nothing here", "O O", "O O")]) == 0

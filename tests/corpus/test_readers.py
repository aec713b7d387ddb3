import pytest
import spacy
from spacy.util import load_config_from_str, registry

from spacy_crfae.corpus.readers import create_corpus, make_example
from spacy_crfae.errors import InputError

DOCUMENT = "-DOCSTART- O\n\nMira B-PER\nre-rows O\n\nShe O\nwins O\n\n"


@pytest.fixture
def examples(write, english):
    def examples(content, name="a.conll", **arguments):
        return list(create_corpus(path=write(name, content), **arguments)(english))

    return examples


def test_a_config_names_the_reader_and_its_options(write, english):
    config = load_config_from_str(
        """
        [corpus]
        @readers = "spacy-crfae.Corpus.v1"
        path = null
        format = "columns"
        word_column = 2
        tag_column = 1
        labels = ["O", "B-PER"]
        encoding = "cp1252"
        """,
        overrides={"corpus.path": str(write("a.json", "1 Zoë\n0 rows\n".encode("cp1252")))},
    )
    corpus = registry.resolve(config)["corpus"]
    for _epoch in range(2):
        (example,) = corpus(english)
        assert example.get_aligned_ner() == ["U-PER", "O"]
        assert example.predicted.text == "Zoë rows "
        assert not example.predicted.has_annotation("ENT_IOB")


def test_limit_counts_documents_and_max_length_cuts_them(examples):
    assert [len(example) for example in examples(DOCUMENT * 3, limit=2)] == [4, 4]
    assert [len(example) for example in examples(DOCUMENT * 3, limit=2, max_length=3)] == [2] * 4


@pytest.mark.parametrize(("share", "count"), [(0, 0), (0.5, 2), (1, 4)])
def test_retokenize_is_a_share_of_the_documents(examples, share, count):
    found = examples(DOCUMENT * 4, retokenize=share)
    assert sum(len(example.predicted) != len(example.reference) for example in found) == count


def test_sentence_bounds_are_given_away_only_without_real_text_or_on_request(examples):
    treebank = "# newdoc\n" + "1\ta\t_\t_\t_\t_\t_\t_\t_\tNE=B-X|SpaceAfter=No\n\n" * 2
    (columns,) = examples(DOCUMENT)
    (hidden,) = examples(treebank)
    (requested,) = examples(treebank, gold_sentences=True)
    assert columns.predicted[2].is_sent_start
    assert hidden.predicted[1].is_sent_start is None
    assert requested.predicted[1].is_sent_start


def test_the_augmenter_replaces_each_example(examples):
    assert len(examples(DOCUMENT, augmenter=lambda nlp, example: [example] * 3)) == 3


def test_repairs_are_logged_once_or_refused(write, english, caplog):
    path = write("a.conll", "a B-X\nb O\nc I-X\n")
    corpus = create_corpus(path=path)
    for _epoch in range(2):
        list(corpus(english))
    assert caplog.text.count("Repaired 1: entity with no start tag") == 1
    with pytest.raises(InputError, match="line 3"):
        list(create_corpus(path=path, strict=True)(english))


def test_a_missing_path_matters_only_once_it_is_read(english):
    corpus = create_corpus(path=None)
    with pytest.raises(InputError, match=r"--paths\.train"):
        list(corpus(english))


@pytest.mark.parametrize("argument", ["retokenize", "limit", "max_length"])
def test_negative_arguments_are_refused(argument):
    with pytest.raises(InputError, match=argument):
        create_corpus(path=None, **{argument: -1})


def test_the_doc_to_predict_on_has_the_pipelines_own_vocabulary(english):
    nlp = spacy.blank("en")
    assert make_example(nlp, english("Read elsewhere")).predicted.vocab is nlp.vocab

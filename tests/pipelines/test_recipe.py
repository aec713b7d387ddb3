import gzip

import pytest
import spacy
import torch
from pipelines.recipe.quantising import QuantisedLinear
from spacy.tokens import Doc

from pipelines.recipe import labels, scoring
from pipelines.recipe.publishing import PACKAGE, publish
from pipelines.recipe.test_sets import AnnotatedSet
from pipelines.recipe.text import Piece, from_offsets, to_doc
from pipelines.recipe.training import train_student
from pipelines.recipe.variation import Variation

NAMES = {
    **{"Ida Berg": "PERSON", "Tomas": "PERSON", "Acme": "ORG", "Oslo": "GPE", "Danish": "NORP"},
    **{"Lake Ree": "LOC", "Gate Bridge": "FAC", "Expo": "EVENT", "Hamlet": "WORK_OF_ART"},
    **{"1999": "DATE", "5%": "PERCENT"},
}
PASSAGES = [f"Note {'x' * n}\nWe saw {', '.join(NAMES)} here." for n in range(1, 31)]


def ruler(names):
    nlp = spacy.blank("en")
    patterns = [{"label": label, "pattern": name} for name, label in names.items()]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    return nlp


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipe")
    (folder / "a.txt").write_text("\n\n".join(PASSAGES))
    parts = labels.unlabelled_parts(folder, folder / "labels", spacy.load("en_crfae_core"))
    labels.label_parts(ruler(NAMES), parts, folder / "labels", int8=False)
    return folder


@pytest.fixture(scope="module")
def texts(folder):
    return labels.labelled_texts(folder, folder / "labels")["a"]


def test_labels_come_back_onto_their_text_and_are_kept_without_it(folder, texts):
    assert ["".join(piece.text for piece in text) for text in texts] == PASSAGES
    assert [piece for piece in texts[0] if piece.label] == list(NAMES.items())
    assert labels.unlabelled_parts(folder, folder / "labels", spacy.load("en_crfae_core")) == []
    (part,) = (folder / "labels").iterdir()
    assert b"Oslo" not in gzip.decompress(part.read_bytes())


def test_the_most_doubtful_passages_are_labelled_first(tmp_path):
    plain, doubtful = "it was a cold and wet day.", "Ask Zorvex Tal at Quillon about Brennic."
    (tmp_path / "a.txt").write_text(f"{plain}\n\n{doubtful}")
    parts = labels.unlabelled_parts(tmp_path, tmp_path / "labels", spacy.load("en_crfae_core"))
    assert parts == [[doubtful, plain]]


def test_a_quantised_layer_agrees_with_the_plain_one_despite_a_huge_column():
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(64, 32), torch.randn(2, 50, 64)
    inputs[..., 7] = 300 + 5 * inputs[..., 7]
    assert (QuantisedLinear(linear)(inputs) - linear(inputs)).abs().max() < 0.1


def test_the_committed_labels_open_and_their_hash_stays():
    kept = labels.read_labels(PACKAGE / "labels")
    assert len({label for entities in kept.values() for *_, label in entities}) == 18
    assert labels.passage_hash("abc") == "ba7816bf8f01cfea"


def test_variation_is_seeded_and_keeps_each_label_on_a_name(texts):
    varied = list(Variation(texts * 20, seed=1).copy_of_all())
    assert varied == list(Variation(texts * 20, seed=1).copy_of_all())
    assert len(varied) > 20 * len(texts)
    for text in varied[: 20 * len(texts)]:
        assert [piece.label for piece in text if piece.label] == list(NAMES.values())
    places = {
        piece.text.replace("\n", " ") for text in varied for piece in text if piece.label == "GPE"
    }
    assert places == {"Oslo", "oslo", "OSLO"}
    assert not any("{" in piece.text for text in varied for piece in text)


def test_an_entity_that_cuts_a_token_leaves_it_unannotated():
    doc = to_doc(
        [*from_offsets("To Oslo or ", [(3, 7, "GPE")]), Piece("Li", "GPE"), Piece("ma")],
        spacy.blank("en"),
    )
    assert [token.ent_iob_ for token in doc] == ["O", "B", "O", ""]


def test_labels_are_mapped_and_articles_and_possessives_are_trimmed():
    nlp = ruler({"the Nile": "LOC", "Ida's": "PERSON", "Oslo": "ORG", "May": "DATE"})
    words, tags = "the Nile Ida 's Oslo May", "O B-LOC B-PER O B-LOC B-MISC"
    gold = Doc(nlp.vocab, words=words.split(), ents=tags.split())
    annotated = AnnotatedSet([gold], {"LOC": "LOC", "PERSON": "PER", "ORG": "ORG"})
    assert scoring.f_scores(nlp, annotated) == {"All": 66.67, "LOC": 66.67, "ORG": 0, "PER": 100}


def test_a_student_is_trained_calibrated_and_published(texts, tmp_path):
    (tmp_path / "words.txt").write_text("Oslo 1 0\nAcme 0 1\n")
    train_student(texts, tmp_path, vectors=str(tmp_path / "words.txt"), copies=1, steps=40, seed=0)
    student = spacy.load(tmp_path / "model-best")
    gold = to_doc(texts[0], spacy.blank("en"))
    sets = {
        "right": AnnotatedSet([gold], {"GPE": "GPE"}),
        "wrong": AnnotatedSet([gold], {"GPE": "ORG"}),
    }
    errors = scoring.calibrate(student, sets)[1]
    assert errors["wrong"] > 0.3  # since it is judged at the temperature that suits the other
    publish(student, tmp_path)
    published = spacy.load(tmp_path / "en_crfae_core" / "en_crfae_core-0.1.0")
    assert published(PASSAGES[0]).to_json()["ents"] == student(PASSAGES[0]).to_json()["ents"] != []
    assert not any(published.config["paths"].values())

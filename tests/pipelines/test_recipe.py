import gzip

import pytest
import spacy
from spacy.tokens import Doc

from pipelines.recipe import labels, scoring
from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.publishing import publish, shrink
from pipelines.recipe.selection import choose_passages, read_passages
from pipelines.recipe.spacy_teacher import by_doubt
from pipelines.recipe.targets import BaseTargets
from pipelines.recipe.test_sets import AnnotatedSet
from pipelines.recipe.text import Piece, carry_targets, from_offsets, offsets_of, to_doc
from pipelines.recipe.training import Teaching
from pipelines.recipe.variation import Variation
from spacy_crfae import pretrain
from spacy_crfae.features.precomputed import attach_targets, targets_of
from spacy_crfae.workflow.pretraining.cache import TargetCache

ENGLISH = ReadyPipeline.of("en")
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
    teacher = ruler(NAMES)

    def label(batch):
        return [offsets_of(doc.ents) for doc in teacher.pipe(batch)]

    labels.label_parts(label, labels.in_parts(PASSAGES), folder / "labels", teacher="rules")
    return folder


@pytest.fixture(scope="module")
def texts(folder):
    return labels.labelled_texts(PASSAGES, folder / "labels")


def test_labels_come_back_onto_their_text_and_are_kept_without_it(folder, texts):
    assert ["".join(piece.text for piece in text) for text in texts] == PASSAGES
    assert [piece[:2] for piece in texts[0] if piece.label] == list(NAMES.items())
    assert labels.unlabelled([*PASSAGES, "New."], folder / "labels") == ["New."]
    (part,) = (folder / "labels").iterdir()
    assert b"Oslo" not in gzip.decompress(part.read_bytes())


def test_the_most_doubtful_passages_are_labelled_first():
    plain, doubtful = "it was a cold and wet day.", "Ask Zorvex Tal at Quillon about Brennic."
    assert by_doubt([plain, doubtful], spacy.load("en_crfae_core")) == [doubtful, plain]


def test_the_committed_labels_open_and_their_hash_stays():
    kept = labels.read_labels(ENGLISH.labels)
    assert len({label for entities in kept.values() for *_, label in entities}) == 18
    assert labels.passage_hash("abc") == "ba7816bf8f01cfea"


def test_variation_is_seeded_and_keeps_each_label_on_a_name(texts):
    varied, again = (
        [*map(one.varied, texts * 20), *one.made_up(texts * 400)]
        for one in (Variation(ENGLISH, texts), Variation(ENGLISH, texts))
    )
    assert varied == again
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
    annotated = AnnotatedSet([gold], {"LOC": "LOC", "PERSON": "PER", "ORG": "ORG"}, ENGLISH)
    assert scoring.f_scores(nlp, annotated) == {"All": 66.67, "LOC": 66.67, "ORG": 0, "PER": 100}


def test_a_varied_passage_keeps_the_targets_of_the_words_that_it_keeps(texts):
    nlp, variation, n_unknown = spacy.blank("en"), Variation(ENGLISH, texts), 0
    original = to_doc(texts[0], nlp)
    attach_targets(original, {"lower": original.to_array("LOWER")})
    for text in map(variation.varied, [texts[0]] * 200):
        carry_targets(original, text, doc := to_doc(text, nlp))
        carried = targets_of(doc)["lower"]
        assert ((carried == doc.to_array("LOWER")) | (carried == 0)).all()
        assert (carried > 0).sum() > len(original) / 2
        n_unknown += (carried == 0).sum()
    assert n_unknown


def test_pretraining_has_the_labelled_passages_and_as_much_of_each_file(tmp_path):
    for name, count in {"a": 50, "b": 500, "c": 2}.items():
        (tmp_path / f"{name}.txt").write_text("".join(f"{name}{i}\n\n" for i in range(count)))
    chosen = choose_passages(
        read_passages(tmp_path), labelled={labels.passage_hash("b7")}, words=23
    )
    assert "b7" in chosen
    assert [sum(one[0] == name for one in chosen) for name in "abc"] == [10, 11, 2]


def test_cut_passages_keep_every_line_and_do_not_depend_on_other_text(tmp_path):
    lines = [f"Line {number}." for number in range(90)]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    (tmp_path / "b.txt").write_text("\n".join(["Another start.", *lines]))
    first, second = read_passages(tmp_path, cut=True)
    assert sorted(line for passage in first for line in passage.split("\n")) == sorted(lines)
    assert 15 < len(first) < 45
    assert len(set(first) - set(second)) <= 1


@pytest.mark.parametrize("lang", ["de", "fi"])
def test_variation_needs_no_phrases_and_no_name_of_any_label(texts, lang):
    variation = Variation(ReadyPipeline.of(lang), [[Piece("Nothing.")]])
    made = list(variation.made_up(texts * 400))
    assert bool(made) == (lang == "de")
    for text in [*made, *map(variation.varied, texts * 10)]:
        assert all(piece.text for piece in text if piece.label)
        assert not any("{" in piece.text for piece in text)


def test_a_student_is_taught_calibrated_and_published(texts, tiny_encoder, tmp_path):
    (tmp_path / "words.txt").write_text("Oslo 1 0\nAcme 0 1\n")
    (types := tmp_path / "types").mkdir()
    (types / "a.conll").write_text("We\tO\nsaw\tO\nOslo\tB-city\n\n" * 8)
    sizes = {
        f"components.crfae_ner.model.base.{one}": 32 for one in ("width", "word_encoder_width")
    }
    options = {"encoder": tiny_encoder, "tagger": "none", "overrides": sizes}
    pretrain(
        PASSAGES,
        output=tmp_path / "base",
        vectors=tmp_path / "words.txt",
        cache=tmp_path / "cache",
        **options,
    )
    # There is no such encoder, so the states must come from the cache.
    cache = TargetCache(tmp_path / "cache", gigabytes=1)
    targets = BaseTargets(str(tmp_path / "base"), encoder="gone", tagger=None, cache=cache)
    student, _ = Teaching(ready=ENGLISH, texts=texts, targets=targets, fine_types=types).run(
        tmp_path
    )
    student.to_disk(tmp_path / "model-best")
    student = spacy.load(tmp_path / "model-best")
    gold = to_doc(texts[0], spacy.blank("en"))
    sets = {
        "right": AnnotatedSet([gold], {"GPE": "GPE"}, ENGLISH),
        "wrong": AnnotatedSet([gold], {"GPE": "ORG"}, ENGLISH),
    }
    errors = scoring.errors_left_out(student, sets)
    assert errors["wrong"] > 0.3  # since it is judged at the temperature that suits the other
    expected, size = (
        student(PASSAGES[0]).to_json()["ents"],
        (student.path / "crfae_ner/model").stat().st_size,
    )
    shrink(student)
    publish(student, ENGLISH, tmp_path)
    published = spacy.load(tmp_path / "en_crfae_core" / "en_crfae_core-0.2.0")
    assert published(PASSAGES[0]).to_json()["ents"] == expected != []
    assert published.get_pipe("crfae_ner").features == ("gap", "shape", "states")
    assert (published.path / "crfae_ner" / "model").stat().st_size < 0.52 * size
    assert not any(published.config["paths"].values())

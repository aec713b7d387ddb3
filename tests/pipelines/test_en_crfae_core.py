"""The installed ready pipeline."""

import sys
from pathlib import Path

import pytest
import spacy
from spacy.training import Example

from benchmarks import ready_pipeline
from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.scoring import f_scores
from pipelines.recipe.test_sets import AnnotatedSet
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.features.casing import in_case
from spacy_crfae.hashing import digest_path
from spacy_crfae.workflow.recipe import installed_vectors

from ..cli.conftest import columns, crfae

__all__ = ["columns", "crfae"]

ROOT = Path(__file__).parents[2]
TEXT = "Angela Merkel met Siemens executives in Munich on Tuesday to discuss a $2 billion plant."
ENTITIES = [
    ("Angela Merkel", "PERSON"),
    ("Siemens", "ORG"),
    ("Munich", "GPE"),
    ("Tuesday", "DATE"),
    ("$2 billion", "MONEY"),
]


@pytest.fixture(scope="module")
def nlp():
    return spacy.load("en_crfae_core")


def found(doc):
    return [(entity.text, entity.label_) for entity in doc.ents]


@pytest.mark.parametrize("recase", [str, str.lower, str.upper, str.title])
def test_it_reads_any_case(nlp, recase):
    assert found(nlp(recase(TEXT))) == [(recase(text), label) for text, label in ENTITIES]


@pytest.mark.parametrize(("recase", "floor"), [(str, 89), (str.lower, 84)])
def test_its_f1_on_model_labelled_text_stays_above_a_floor(nlp, recase, floor):
    """The pipeline never saw the starter corpus. The floors are about 3 points below its scores."""
    files = (ROOT / "assets" / "starter" / f"{split}.conll" for split in ("dev", "test"))
    docs = [in_case(doc, recase) for file in files for doc in read_docs(file, nlp)]
    labels = {"PERSON": "PER", "ORG": "ORG", **dict.fromkeys(["GPE", "LOC", "FAC"], "LOC")}
    assert f_scores(nlp, AnnotatedSet(docs, labels, ReadyPipeline.of("en")))["All"] > floor


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Danone Trims Forecast As Milk Prices Rise", [("Danone", "ORG")]),
        ("THE WINDOWS ARE STUCK AND THE FLOOR IS WET", []),
        ("It was sent on 03/11/2019. Ring 415-555-0199.", [("03/11/2019", "DATE")]),
    ],
)
def test_it_reads_headlines_capitals_and_numbers(nlp, text, expected):
    assert found(nlp(text)) == expected


def test_the_package_is_under_35_megabytes(nlp):
    assert sum(path.stat().st_size for path in nlp.path.parent.rglob("*") if path.is_file()) < 35e6


def test_it_reads_lists_and_posts(nlp):
    names = ["Maria Lopez", "Kenji Tanaka", "Peter Novak"]
    assert found(nlp("\n".join(names))) == [(name, "PERSON") for name in names]
    assert found(nlp("@bob_77 back in #Berlin lol https://example.com/a1")) == [("Berlin", "GPE")]


@pytest.mark.parametrize(
    "text",
    [
        '{"customer":"Maria Lopez","city":"Munich"}',
        "<td>Maria Lopez</td><td>Munich</td>",
        "Maria Lopez[7] moved to [Munich](https://example.org/a).[8]",
        "17,Maria Lopez,Munich,active",
        'level=info user="Maria Lopez" city=Munich',
    ],
)
def test_it_reads_markup_with_its_own_tokenizer_and_with_spacys(nlp, text):
    host = spacy.blank("en")
    host.add_pipe("crfae_ner", source=nlp)
    assert type(nlp.tokenizer) is not type(host.tokenizer)
    for pipeline in (nlp, host):
        assert {("Maria Lopez", "PERSON"), ("Munich", "GPE")} <= set(found(pipeline(text)))


def test_it_takes_the_place_of_ner_with_the_same_labels(nlp):
    host = spacy.load("en_core_web_sm")
    labels = host.remove_pipe("ner")[1].labels
    assert sorted(host.add_pipe("crfae_ner", source=nlp).labels) == sorted(labels)
    assert found(host(TEXT)) == ENTITIES
    assert all(0.5 < entity._.crfae_score < 1 for entity in host(TEXT).ents)


def test_without_either_distribution_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy_crfae", None)
    with pytest.raises(ImportError, match="spacy-crfae-slim"):
        spacy.load("en_crfae_core")


def test_it_can_be_updated():
    nlp = spacy.load("en_crfae_core")
    examples = [Example.from_dict(nlp.make_doc("We run Zorblat."), {"entities": [(7, 14, "LAW")]})]
    for _ in range(25):
        nlp.update(examples)
    assert found(nlp("We run Zorblat.")) == [("Zorblat", "LAW")]


def test_commands_adapt_a_copy_and_never_the_package(crfae, columns, nlp, tmp_path):
    data, before = tmp_path / "data.conll", digest_path(nlp.path)
    data.write_text(columns(40, ["DISH"]))
    crfae("teach", "en_crfae_core", data, "--annotates", "DISH", "-o", tmp_path / "a")
    assert ("ramen", "DISH") in found(
        spacy.load(tmp_path / "a" / "model-best")("Tomas cooks ramen")
    )
    data.write_text(columns(40, ["PER"]).replace("-PER", "-PERSON"))
    crfae("calibrate", "en_crfae_core", data, "--annotates", "PERSON", "-o", tmp_path / "b")
    temperatures = {
        one.get_pipe("crfae_ner").temperature for one in (nlp, spacy.load(tmp_path / "b"))
    }
    assert len(temperatures) == 2
    for model in ("en_crfae_core", nlp.path):
        assert "Give --output" in crfae("calibrate", model, data, status=1).stderr
    assert "installed" in crfae("convert", data, nlp.path / "data.spacy", status=1).stderr
    assert digest_path(nlp.path) == before


def test_its_vectors_serve_a_first_training(crfae, columns, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "spacy.util.get_installed_models", lambda: ["en_core_web_sm", "en_crfae_core"]
    )
    assert (installed_vectors("en"), installed_vectors("de")) == ("en_crfae_core", None)
    (tmp_path / "data.conll").write_text(columns(40))
    options = ["--steps", 1, "-o", tmp_path / "out", "--preset", "baseline"]
    printed = crfae("train", tmp_path / "data.conll", *options).output
    assert "Preset: baseline. Word vectors: en_crfae_core." in printed
    assert (tmp_path / "out" / "model-best" / "crfae_ner" / "vectors").stat().st_size < 31e6


def test_presidio_gets_what_redact_hides_and_keeps_its_context_words():
    from presidio_analyzer import AnalyzerEngine

    from spacy_crfae.presidio import CrfaeEngine

    analyzer = AnalyzerEngine(nlp_engine=CrfaeEngine())
    text = "Angela Merkel lives on Baker Street. See notes_merkel.txt"
    # Only these, because the recogniser of email addresses would download a list.
    results = analyzer.analyze(text, "en", entities=["PERSON", "LOCATION"])
    assert {text[one.start : one.end]: one.entity_type for one in results} == {
        "Angela Merkel": "PERSON",
        "Baker Street": "LOCATION",
        "notes_merkel.txt": "PERSON",
    }
    assert all(0.85 < one.score <= 1 for one in results)
    bare, named = (
        analyzer.analyze(f"My {word} is 212-555-0143", "en", entities=["PHONE_NUMBER"])[0].score
        for word in ("thing", "phone")
    )
    assert named > bare


def test_the_readme_and_the_card_give_the_recorded_figures():
    for path, content in ready_pipeline.updated_pages().items():
        assert path.read_text(encoding="utf-8") == content
        assert "| `en_crfae_core` |" in content

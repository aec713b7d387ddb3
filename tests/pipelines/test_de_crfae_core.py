"""The installed German pipeline."""

import subprocess
from pathlib import Path

import pytest
import spacy
from spacy.lang.de.examples import sentences

from benchmarks import languages
from pipelines.recipe.gold import LABELS
from spacy_crfae.evaluation.fairness import Seen

from ..cli.conftest import columns, crfae

__all__ = ["columns", "crfae"]

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def nlp():
    return spacy.load("de_crfae_core")


def found(doc):
    return [(entity.text, entity.label_) for entity in doc.ents]


def test_it_has_the_labels_of_the_english_one(nlp):
    english = spacy.load("en_crfae_core")
    assert list(nlp.pipe_labels["crfae_ner"]) == sorted(english.pipe_labels["crfae_ner"]) == LABELS


@pytest.mark.parametrize("recase", [str, str.lower, str.upper])
def test_it_finds_names_dates_and_amounts_without_their_articles(nlp, recase):
    text = "Seit dem 3. Mai 2021 leitet Jana Brückner die Deutsche Bundesbank in der Schweiz."
    expected = {
        "3. Mai 2021": "DATE",
        "Jana Brückner": "PERSON",
        "Deutsche Bundesbank": "ORG",
        "Schweiz": "GPE",
        "zwei Millionen Euro": "MONEY",
    }
    doc = nlp(recase(f"{text} Sie verdient zwei Millionen Euro."))
    assert found(doc) == [(recase(name), label) for name, label in expected.items()]
    assert all(0.3 < entity._.crfae_score <= 1 for entity in doc.ents)


@pytest.mark.parametrize("date", ["12. März 2019", "12.03.2019", "2019"])
def test_a_sentences_period_is_no_part_of_a_date(nlp, date):
    assert found(nlp(f"Der Vertrag läuft bis {date}. Dann sehen wir weiter.")) == [(date, "DATE")]


def test_its_rule_for_years_keeps_the_tokenizers_fast_path_and_agrees_with_spacys(nlp):
    plain = spacy.blank("de")
    plain.tokenizer.suffix_search = nlp.tokenizer.suffix_search
    assert nlp.tokenizer._literals
    for text in [
        "Am 3. 19. 201. 2019. 1848. 12.03. 12.03.2019. 20199. B2019. km. Haus.",
        *sentences,
    ]:
        assert [one.text for one in nlp.make_doc(text)] == [one.text for one in plain(text)]


def test_it_reads_an_invoice_in_markup(nlp):
    doc = nlp(
        "<p>Frau <b>Ostermann</b> zahlte am 14.02.2023 genau 49,90 €.</p><p>Tel. 0711 4455667</p>"
    )
    assert found(doc) == [("Ostermann", "PERSON"), ("14.02.2023", "DATE"), ("49,90 €", "MONEY")]


def test_it_keeps_a_record_of_the_gold_sentences_that_it_has_learnt(nlp):
    (record,) = Seen.by(nlp).records
    assert record.is_complete
    assert 20_000 < len(record.digests) < 30_000


@pytest.mark.parametrize("options", [[], ["--nested"]])
def test_german_training_starts_from_it(crfae, columns, tmp_path, options):
    (tmp_path / "data.conll").write_text(columns(40))
    options = ["--lang", "de", "--steps", 1, "-o", tmp_path / "out", *options]
    result = crfae("train", tmp_path / "data.conll", *options)
    assert "Base: de_crfae_core." in result.output
    assert "may be too high" not in result.output


def test_it_is_under_20_megabytes(nlp):
    assert sum(path.stat().st_size for path in nlp.path.parent.rglob("*") if path.is_file()) < 20e6


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a checkout")
def test_the_checkout_is_under_60_megabytes():
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")
    assert sum((ROOT / name).stat().st_size for name in names if (ROOT / name).is_file()) < 60e6


def test_the_card_gives_the_recorded_figures():
    assert languages.CARD.read_text(encoding="utf-8") == languages.updated_card()

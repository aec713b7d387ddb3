from pathlib import Path

import pytest
from spacy.cli import app
from typer.testing import CliRunner

import spacy_crfae.cli  # noqa: F401  (adds the commands)

STARTER = Path(__file__).parents[2] / "assets" / "starter"


@pytest.fixture(autouse=True)
def _in_folder_with_corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.conll").write_text("Mira B-PER\nHolm I-PER\nrows O\n")


def check(*arguments):
    return CliRunner().invoke(app, ["crfae", "check", *map(str, arguments)], catch_exceptions=False)


def test_the_starter_corpus_passes():
    result = check(STARTER / "train.conll", STARTER / "dev.conll")
    assert result.exit_code == 0
    assert result.stdout.endswith("Found nothing that would ruin training.\n")


def test_warnings_do_not_fail():
    result = check("train.conll")
    assert result.exit_code == 0
    assert "Warning: rare labels" in result.stdout


@pytest.mark.parametrize(
    ("dev", "message"),
    [
        ("Mira B-PER\nHolm I-PER\nrows O\n", "Error: 1 sentence of dev (100.0% of its text)"),
        ("Ada B-PERSON\nswims O\n", "Error: labels only in dev"),
        ("Ada O\nswims O\n", "Error: dev has no entities"),
        ("Ada B-PER\nswims\n", "Error: dev.conll, line 2"),
    ],
)
def test_ruinous_faults_fail(dev, message):
    Path("dev.conll").write_text(dev)
    result = check("train.conll", "dev.conll")
    assert result.exit_code == 1
    assert message in result.output


def test_vector_coverage():
    Path("vectors.txt").write_text("mira 0.1 0.2\nrows 0.3 0.4\n")
    assert "Vectors cover 50.0%" in check("train.conll", "--vectors", "vectors.txt").stdout


def test_reading_flags_apply():
    Path("rows.jsonl").write_text('{"tokens": ["Mira", "rows"], "ner_tags": [1, 0]}')
    assert check("rows.jsonl").exit_code == 1
    assert check("rows.jsonl", "--labels", "O,B-PER").exit_code == 0

import hashlib
from pathlib import Path

import prepare_corpus
import pytest
from spacy.tokens import DocBin
from typer.testing import CliRunner

SENTENCES = "".join(f"Ida\tB-PER\n{i}\tO\n\n" for i in range(20))


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()


def run(*arguments, status=0):
    result = CliRunner().invoke(prepare_corpus.app, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.mark.parametrize(
    ("corpus", "files", "sizes"),
    [
        ("conll2003", ["eng.train", "eng.testa", "eng.testb"], [20, 20, 20]),
        ("conll2003", ["train.txt", "valid.txt", "test.txt"], [20, 20, 20]),
        ("wnut17", [name for name, _ in prepare_corpus.WNUT17_FILES.values()], [20, 20, 20]),
        ("mine", ["x_training.tsv", "x_eval.tsv", "README.md"], [17, 20, 3]),
        ("mine", ["export.tsv"], [14, 3, 3]),
    ],
)
def test_splits_are_found_by_name_or_set_aside(corpus, files, sizes):
    for name in files:
        Path("data", name).write_text(SENTENCES)
    run("convert", corpus, "--data-dir=data")
    splits = [DocBin().from_disk(f"corpus/{corpus}/{s}.spacy") for s in ("train", "dev", "test")]
    assert list(map(len, splits)) == sizes


@pytest.mark.parametrize(
    ("corpus", "files", "message"),
    [
        ("conll2003", ["eng.train"], "eng.testa and eng.testb in data"),
        ("ontonotes", [], "train, development and test"),
        ("wnut17", [], "Put wnut17train.conll"),
        ("mine", ["a.train", "b.train"], "both a.train and b.train"),
        ("mine", ["dev.tsv"], "none with 'train'"),
        ("my-corpus", [], "letters, digits"),
    ],
)
def test_what_is_missing_or_ambiguous_is_named(corpus, files, message):
    for name in files:
        Path("data", name).write_text(SENTENCES)
    assert message in run("fetch", corpus, "--data-dir=data", status=1)


def test_a_download_is_kept_only_with_the_right_checksum(monkeypatch):
    checksum = hashlib.sha256(SENTENCES.encode()).hexdigest()
    monkeypatch.setattr(prepare_corpus, "WNUT17_URL", Path("data").resolve().as_uri())
    monkeypatch.setattr(prepare_corpus, "WNUT17_FILES", {"train": ("a.conll", checksum)})
    assert "download failed" in run("fetch", "wnut17", status=1)
    Path("data/a.conll").write_text(SENTENCES[:-9])
    assert "wrong checksum" in run("fetch", "wnut17", status=1)
    assert not Path("assets/wnut17/a.conll").exists()
    Path("data/a.conll").write_text(SENTENCES)
    run("fetch", "wnut17")
    assert Path("assets/wnut17/a.conll").read_text() == SENTENCES

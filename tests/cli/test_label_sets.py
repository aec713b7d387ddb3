"""Files that each mark other labels."""

import json

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_crfae.corpus.readers import create_corpus
from spacy_crfae.coverage import annotates

LABELS = ["DISH", "LOC", "PER"]


@pytest.fixture
def write(tmp_path, columns, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()

    def write_files(**labels):
        for seed, (name, own) in enumerate(labels.items()):
            (tmp_path / "data" / f"{name}.conll").write_text(columns(50, own, seed=seed))

    return write_files


def coverage(docs):
    return {tuple(label for label in LABELS if annotates(doc, label)) for doc in docs}


def converted(crfae, *options):
    crfae("convert", "data", "all.spacy", *options)
    return coverage(DocBin().from_disk("all.spacy").get_docs(spacy.blank("xx").vocab))


def test_each_file_teaches_its_own_labels_and_unteaches_no_other(crfae, write, columns, tmp_path):
    write(people=["PER"], places=["LOC"], dishes=["DISH"])
    options = ["--preset", "baseline", "--vectors", "none", "--lang", "xx", "--steps", 100]
    assert "people.conll marks only PER" in crfae("train", "data", "-o", "out", *options).output
    assert json.loads((tmp_path / "out/metrics.json").read_text())["ents_p"] > 0.8
    (tmp_path / "test.conll").write_text(columns(40, seed=9))
    crfae("evaluate", "out/model-best", "test.conll", "-o", "scores.json")
    assert json.loads((tmp_path / "scores.json").read_text())["ents_r"] > 0.9


def test_unmarked_names_show_which_label_a_file_lacks_also_to_spacy_train(crfae, write):
    write(whole=LABELS, early=["LOC", "PER"])
    examples = create_corpus(path="data")(spacy.blank("xx"))
    expected = {("DISH", "LOC", "PER"), ("LOC", "PER")}
    assert converted(crfae) == coverage(example.reference for example in examples) == expected


def test_files_that_lack_a_label_by_chance_are_complete(crfae, write, columns, tmp_path):
    for seed in range(30):
        (tmp_path / "data" / f"{seed}.conll").write_text(columns(2, seed=seed))
    assert converted(crfae) == {tuple(LABELS)}


def test_an_unclear_file_is_refused_until_its_labels_are_listed(crfae, write, tmp_path):
    write(whole=LABELS)
    rows = (f"Ida\tB-PER\nrows\tO\n{number}\tO\n\n" for number in range(50))
    (tmp_path / "data" / "rowing.conll").write_text("".join(rows))
    assert "--annotates rowing.conll=PER" in crfae("train", "data", "-o", "out", status=1).stderr
    assert converted(crfae, "--annotates", "rowing.conll=PER") == {tuple(LABELS), ("PER",)}
    assert converted(crfae, "--annotates", "DISH,LOC,PER") == {tuple(LABELS)}
    wrong = crfae("convert", "data", "all.spacy", "--annotates", "absent.conll=PER", status=1)
    assert "not in the data" in wrong.stderr

"""Each page's Python examples are run in order, in a folder with the files that they name."""

import functools
import shutil

import pytest
import spacy
import srsly

import spacy_crfae
from spacy_crfae.corpus.reading import read_docs

from ..cli.conftest import crfae
from .pages import PAGES, ROOT, blocks, name

__all__ = ["crfae"]

STEPS = 3


@pytest.fixture(scope="module")
def annotations(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "annotations.jsonl"
    docs = read_docs(ROOT / "assets" / "starter" / "dev.conll", spacy.blank("en"))
    records = (
        {
            "text": doc.text,
            "label": [[one.start_char, one.end_char, one.label_] for one in doc.ents],
        }
        for doc in docs
    )
    srsly.write_jsonl(path, records)
    return path


@pytest.fixture(scope="module")
def my_model(crfae, annotations, tmp_path_factory):
    output = tmp_path_factory.mktemp("trained") / "my_model"
    options = ["--preset", "baseline", "--vectors", "none", "--steps", STEPS]
    crfae("train", annotations, "--output", output, *options)
    return output


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=name)
def test_every_python_example_runs(page, annotations, my_model, tmp_path, monkeypatch):
    examples = blocks(page, "python")
    monkeypatch.chdir(tmp_path)
    shutil.copy(annotations, tmp_path)
    if any("spacy_crfae.train(" in code for _, code in examples):
        monkeypatch.setattr(spacy_crfae, "train", functools.partial(spacy_crfae.train, steps=STEPS))
    else:
        shutil.copytree(my_model, tmp_path / my_model.name)
    names = {"__name__": "example"}
    for line, code in examples:
        # The padding makes a traceback give the page's own line.
        exec(compile("\n" * (line - 1) + code, page, "exec"), names)

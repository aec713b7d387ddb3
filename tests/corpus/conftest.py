import json

import pytest
import spacy

from spacy_crfae.corpus.reading import ReadOptions, Report, read_docs
from spacy_crfae.errors import InputError


class Reading:
    """What came of reading a path."""

    def __init__(self, path, nlp, options):
        self.report = Report()
        self.docs = list(read_docs(path, nlp, ReadOptions(**options), self.report))
        self.entities = [(entity.text, entity.label_) for doc in self.docs for entity in doc.ents]
        tokens = [token for doc in self.docs for token in doc]
        self.words = [token.text for token in tokens]
        self.unannotated = [token.text for token in tokens if not token.ent_iob]
        self.repairs = {kind: len(places) for kind, places in self.report.repairs.items()}
        self.said = "\n".join(self.report.lines())

    @property
    def sentences(self):
        return [" ".join(token.text for token in s) for doc in self.docs for s in doc.sents]


@pytest.fixture(scope="session")
def english():
    return spacy.blank("en")


@pytest.fixture
def write(tmp_path):
    """Save bytes or text as they are, and a list of records as JSON or JSON Lines."""

    def write(name, content):
        if isinstance(content, list | dict):
            records = content if name.endswith(".jsonl") else [content]
            content = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read_path(english):
    return lambda path, **options: Reading(path, english, options)


@pytest.fixture
def read(write, read_path):
    return lambda name, content, **options: read_path(write(name, content), **options)


@pytest.fixture
def refusal(read, tmp_path):
    """The message with which a file is refused."""

    def refusal(name, content, **options):
        with pytest.raises(InputError) as caught:
            read(name, content, **options)
        # The folder is named after the test, and could satisfy an assertion by itself.
        return str(caught.value).replace(str(tmp_path), "")

    return refusal

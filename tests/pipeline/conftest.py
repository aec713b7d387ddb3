import pytest
import spacy

from .support import build, crfae, drills, feature, starter, train


@pytest.fixture(scope="session")
def trained():
    """No tagger and no vectors. Shared: a test that changes a pipeline uses `load`."""
    nlp = build(crfae({"shape": feature("Attribute", attr="SHAPE")}))
    return train(nlp, starter(nlp, "train") + drills(nlp), epochs=8)


@pytest.fixture(scope="session")
def saved(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("trained")
    trained.to_disk(path)
    return path


@pytest.fixture
def load(saved):
    """Gives a copy of `trained` with other settings."""
    return lambda **settings: spacy.load(saved, config={"components": {"crfae_ner": settings}})


@pytest.fixture(scope="session")
def tagged():
    """The default features, behind a real tagger that listens to a tok2vec."""
    host = spacy.load("en_core_web_sm", exclude=["ner", "parser", "senter", "lemmatizer"])
    nlp = build(crfae(), nlp=host)
    return train(nlp, starter(nlp, "train")[:80] + drills(nlp), epochs=10)


@pytest.fixture(scope="session")
def builtin():
    others = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
    return spacy.load("en_core_web_sm", exclude=others)


@pytest.fixture(params=["trained", "builtin"], ids=["crfae_ner", "ner"])
def either(request):
    """For behaviour in which we must agree with spaCy's `ner`."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def texts():
    """Paragraphs that training has not seen."""
    return [example.reference.text.strip() for example in starter(spacy.blank("xx"), "dev")[:12]]

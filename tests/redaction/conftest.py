import numpy as np
import pytest
import spacy

from spacy_crfae.pipeline.token_probabilities import TokenProbabilities
from spacy_crfae.redaction.redactor import Redactor


@pytest.fixture(scope="session")
def nlp():
    return spacy.load("en_crfae_core")


@pytest.fixture(scope="session")
def finding(nlp):
    """What is hidden if a model finds only each name's first mention, as LABEL or (LABEL, p)."""

    def find(text, names, *, threshold=None, **options):
        redactor, doc = Redactor(nlp, **options), nlp.make_doc(text)
        labels = redactor.component.labels
        starts, ends = np.array([(t.idx, t.idx + len(t)) for t in doc]).T
        values = np.zeros((len(doc), len(labels)), np.float32)
        for name, given in names.items():
            label, probability = (given, 0.9) if isinstance(given, str) else given
            first = text.index(name)
            values[(starts >= first) & (ends <= first + len(name)), labels.index(label)] = (
                probability
            )
        return redactor.found_in(text, TokenProbabilities(starts, ends, values), (), threshold)

    return find

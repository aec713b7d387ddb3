import numpy as np
import pytest
from spacy.tokens import DocBin

from spacy_crfae.pipeline import component

from .support import ROAD


@pytest.fixture
def asked(load):
    return load(token_probabilities=True, candidates_key="all", candidates_threshold=1e-7)


def test_a_tokens_probability_is_the_sum_over_the_spans_that_cover_it(asked, texts):
    for doc in asked.pipe([ROAD, f"<p>{ROAD}</p>  <a title='Oslo'>Voss</a>", texts[0][:200]]):
        expected = {label: np.zeros(len(doc)) for label in asked.pipe_labels["crfae_ner"]}
        for span in (*doc.ents, *doc.spans["all"]):
            expected[span.label_][span.start : span.end] += span._.crfae_score
        is_read = sum(doc._.crfae_probabilities.values()) > 0
        assert is_read[[token.is_alpha and len(token) > 5 for token in doc]].all()
        for label, found in doc._.crfae_probabilities.items():
            assert found[is_read] == pytest.approx(expected[label][is_read], abs=1e-3)


def test_they_outlast_saving_and_merging(asked):
    doc = asked(ROAD)
    before = doc._.crfae_probabilities["LOC"]
    docs = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (doc,) = DocBin(store_user_data=True).from_bytes(docs).get_docs(asked.vocab)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[6:9])
    assert list(doc._.crfae_probabilities["LOC"]) == [*before[:6], before[6:9].max(), *before[9:]]
    assert asked(" ")._.crfae_probabilities["LOC"].tolist() == [0]


def test_nothing_is_worked_out_unless_it_is_asked_for(trained, monkeypatch):
    monkeypatch.delattr(component, "decode_tokens")
    assert trained(ROAD)._.crfae_probabilities is None

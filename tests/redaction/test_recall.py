import numpy as np
import pytest
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_crfae.errors import InputError
from spacy_crfae.redaction.recall import RecallCurve, ScoredDoc


def curve_of(rows):
    return RecallCurve([ScoredDoc(None, row, np.ones(len(row), bool), {"A"}, []) for row in rows])


def drawn(random):
    """A document's words are alike, so it is documents that are exchangeable."""
    return random.beta(random.uniform(0.5, 6), 1, random.integers(1, 12)).round(2) + 0.001


@pytest.mark.parametrize("seed", range(10))
def test_the_threshold_is_the_highest_that_the_bound_allows(seed):
    random = np.random.default_rng(seed)
    rows, recall = [drawn(random) for _ in range(30)], random.choice([0.7, 0.9, 0.95])
    allowed = [
        threshold
        for threshold in np.concatenate(rows)
        if (sum((row < threshold).mean() for row in rows) + 1) / 31 <= 1 - recall + 1e-12
    ]
    assert curve_of(rows).threshold_for(recall) == pytest.approx(max(allowed), rel=2e-3)


def test_a_new_documents_mean_recall_reaches_the_target():
    random, recalls = np.random.default_rng(0), []
    for _ in range(300):
        threshold = curve_of([drawn(random) for _ in range(25)]).threshold_for(0.9)
        recalls += [(drawn(random) >= threshold).mean() for _ in range(10)]
    assert 0.9 <= np.mean(recalls) < 0.96


def test_too_few_documents_are_refused_with_the_number_needed():
    assert curve_of([np.array([0.5])] * 19).threshold_for(0.95) == 0.4999
    with pytest.raises(InputError, match=r"at least 19 documents.* has 18.* 94\.7%"):
        curve_of([np.array([0.5])] * 18).threshold_for(0.95)


def test_recall_by_word_by_person_and_by_document():
    first = Doc(Vocab(), words=["Ann", "Lee", ",", "or", "Annie", "met", "Bob"])
    first.ents = [
        Span(first, 0, 2, "PER", span_id="a"),
        Span(first, 4, 5, "PER", span_id="a"),
        Span(first, 6, 7, "PER"),
    ]
    second = Doc(Vocab(), words=["In", "Oslo"], ents=["O", "B-LOC"])
    shown = "### ### ,#or ####e ### ### ", "## #### "
    scored = [
        ScoredDoc.of(doc, np.array([c == "#" for c in one], float))
        for doc, one in zip((first, second), shown, strict=True)
    ]
    assert RecallCurve(scored).at(0.5)._asdict() == {
        "threshold": 0.5,
        "hidden": 6 / 8,
        "by_word": 4 / 5,
        "by_document": (3 / 4 + 1) / 2,
        "by_person": 1 / 2,
        "whole_documents": 1 / 2,
        "worst_document": 3 / 4,
    }

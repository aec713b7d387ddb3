import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_crfae.evaluation import findings
from spacy_crfae.evaluation.findings import Tally
from spacy_crfae.evaluation.significance import Bootstrap, Estimate, paired_p_value

VOCAB = spacy.blank("en").vocab


def doc(tags):
    """Upper case starts an entity, lower case goes on with it, and ? is unannotated."""
    iob = {".": "O", "?": ""}
    ents = [iob.get(tag, f"{'BI'[tag.islower()]}-{tag.upper()}") for tag in tags]
    return Doc(VOCAB, [f"w{i}" for i in range(len(tags))], ents=ents)


def compare(gold, predicted):
    return findings.compare([Example(doc(predicted), doc(gold))])


@pytest.fixture(scope="module")
def found():
    return compare("AAa.Aaa.B.?.", "ABb.A.B..BAA")


def test_overlapping_entities_make_one_error_and_unannotated_ones_none(found):
    assert [(one.kind, one.start, one.end) for one in found] == [
        ("right", 0, 1),
        ("wrong label", 1, 3),
        ("wrong bounds", 4, 7),
        ("missed", 8, 9),
        ("spurious", 9, 10),
        ("spurious", 11, 12),
    ]


def test_breakdowns(found):
    assert findings.confusion(found) == {
        **{("A", "A"): 1, ("A", "B"): 1, ("A", ""): 1, ("B", ""): 1},
        **{("", "A"): 2, ("", "B"): 2},
    }
    assert findings.by_length(found) == {
        "1": Tally(1, 5, 2),
        "2": Tally(0, 1, 1),
        "3": Tally(0, 0, 1),
    }
    assert findings.by_novelty(found, [doc("B...B")]) == {
        "Seen": Tally(1, 2, 1),
        "Unseen": Tally(0, 4, 3),
    }


def test_entities_of_a_pipeline_that_merges_tokens_are_moved_to_the_gold_ones():
    merged = spacy.pipeline.merge_entities(doc("Aa.Bb"))
    found = findings.compare([Example(merged, doc("Aa.Bb"))])
    assert [(one.kind, one.start, one.end) for one in found] == [("right", 0, 2), ("right", 3, 5)]


def test_the_bootstrap_matches_the_binomial_and_pairs_its_systems():
    gold = [doc("A") for _ in range(400)]
    bootstrap = Bootstrap(gold, ["A"])

    def recall(hits):
        predicted = [doc("A" if index < hits else ".") for index in range(len(gold))]
        return bootstrap.scores(findings.compare(map(Example, predicted, gold)))[-1, 1]

    margin = 1.96 * np.sqrt(0.25 / 400)
    estimate = Estimate.of(recall(200))
    assert estimate.value == 0.5
    assert (estimate.low, estimate.high) == pytest.approx((0.5 - margin, 0.5 + margin), abs=0.008)
    # Far inside that interval, but never a loss on any document.
    assert paired_p_value(recall(208) - recall(200)) < 0.01
    assert paired_p_value(recall(200) - recall(200)) == 1


def test_few_documents_are_resampled_by_sentence():
    one = Doc(VOCAB, ["a", "b", "c"], sent_starts=[True, False, True])
    bootstrap = Bootstrap([one, one], [])
    assert (bootstrap.unit, bootstrap.n_units) == ("sentences", 4)

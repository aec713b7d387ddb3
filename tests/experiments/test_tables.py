import pytest

from spacy_crfae.evaluation.significance import t_test
from spacy_crfae.experiments.plans import BASELINE, PLANS, SAC
from spacy_crfae.experiments.record import RunRecord
from spacy_crfae.experiments.tables import tables


def test_a_row_has_the_mean_deviation_gain_and_the_papers_figure():
    def records(*scores):
        return [RunRecord(variant="", seed=0, dev_f=0.5, test_f=score) for score in scores]

    results = {BASELINE: records(0.90, 0.91, 0.92), SAC: records(0.93, 0.94, 0.95)}
    heading, _, _, row = tables(PLANS["xiao-sac"], results, "ontonotes").splitlines()
    assert "Paper, OntoNotes" in heading
    assert [cell.strip() for cell in row.split("|")[1:-1]] == [
        *["SAC", "3", "50.00 ± 0.00", "+0.00", "94.00 ± 1.00"],
        "+3.00 (p = 0.021)",  # t = 3.674 with 4 degrees of freedom
        "87.24 ± 0.07",
    ]


def test_a_corpus_that_the_paper_did_not_use_gets_none_of_its_figures():
    results = {BASELINE: [RunRecord(variant="baseline", seed=0, test_f=0.5)]}
    assert "Paper" not in tables(PLANS["xiao-sac"], results, "ncbi_disease")


def test_the_t_test_allows_unequal_variances_and_needs_two_runs():
    # t = 3 with 1 degree of freedom, where the distribution is Cauchy's.
    assert t_test([1, 1, 1], [3, 5]) == pytest.approx(0.2048, abs=1e-4)
    assert t_test([1], [3, 5]) is None

import numpy as np

from spacy_crfae.annotation import selection
from spacy_crfae.annotation.selection import Candidate, select


def candidate(name, words, doubt):
    return Candidate(name, np.array(words, np.uint64), np.full(len(words), doubt, np.float32))


def random_pool(size):
    rng = np.random.default_rng(0)
    return [candidate(i, rng.integers(1, 300, size=8), rng.random() ** 4) for i in range(size)]


def test_a_near_copy_loses_to_a_less_doubtful_passage_that_is_new():
    pool = [
        candidate("first", [1, 2, 3, 4, 5], 0.5),
        candidate("near copy", [1, 2, 3, 4, 6], 0.49),
        candidate("new", [7, 8, 9, 10, 11], 0.1),
    ]
    assert [one.item for one in select(pool, 3)] == ["first", "new", "near copy"]


def test_a_word_that_is_often_in_doubt_comes_before_a_rare_one():
    pool = [candidate("rare", [1, 2], 0.5), candidate("common", [3, 4], 0.45)]
    others = [candidate(i, [3, 10 + i], 0.1) for i in range(20)]
    assert [select(some, 1)[0].item for some in (pool, pool + others)] == ["rare", "common"]


def test_the_lazy_choice_is_the_plain_greedy_one():
    pool, expected = random_pool(60), []
    totals = sum(np.bincount(one.words.astype(int), one.doubts, 300) for one in pool)
    coverage = selection._Coverage(totals)
    for _ in range(20):
        expected.append(max((one for one in pool if one not in expected), key=coverage.worth))
        coverage.add(expected[-1])
    assert select(pool, 20) == expected


def test_a_stream_is_pruned_as_it_goes_and_keeps_the_best(monkeypatch):
    pool, sizes = random_pool(1000), []
    expected, best_first = select(pool, 5), selection._best_first
    monkeypatch.setattr(selection, "_SMALLEST_POOL", 30)
    monkeypatch.setattr(
        selection, "_best_first", lambda *given: sizes.append(len(given[0])) or best_first(*given)
    )
    assert select(iter(pool), 5) == expected
    assert max(sizes) == 120

import itertools

import numpy as np
import pytest

from spacy_crfae.crf import layers
from spacy_crfae.nesting import CROSSES, by_depth, depths, with_innermost_repeated
from spacy_crfae.tags import Spans


@pytest.mark.parametrize(
    ("repeats", "join"), [(True, max), (False, lambda some: 1 - np.prod(1 - np.array(some)))]
)
def test_a_spans_probability_is_that_of_being_in_any_chain(
    random_chain, enumerate_paths, repeats, join
):
    chains = [random_chain(seed) for seed in range(3)]
    by_chain = [enumerate_paths(chain).spans for chain in chains]
    expected = {span: join([one[span] for one in by_chain]) for span in by_chain[0]}
    spans, probabilities = layers.likely_in_any(chains, 0.2, repeats_innermost=repeats)
    found = dict(zip(zip(*spans, strict=True), probabilities, strict=True))
    assert found == pytest.approx({span: p for span, p in expected.items() if p >= 0.2}, abs=1e-5)


def cross(a, b):
    return a[0] < b[0] < a[1] < b[1] or b[0] < a[0] < b[1] < a[1]


def holds(a, b):
    return a[0] <= b[0] and b[1] <= a[1]


def random_layer(rng, share):
    cuts = itertools.pairwise(np.flatnonzero(rng.random(30) < 0.45).tolist())
    return [(a, b, int(rng.integers(2))) for a, b in cuts if rng.random() < share]


@pytest.mark.parametrize("seed", range(20))
def test_the_union_agrees_with_comparing_every_pair(seed):
    rng = np.random.default_rng(seed)
    fixed, *given = (random_layer(rng, share) for share in (0.2, 0.6, 0.6, 0.6))
    kept = []
    for span in itertools.chain(*given):
        clashes = any(span == other or cross(span, other) for other in kept + fixed)
        if not (clashes or any(holds(span, one) and span[:2] != one[:2] for one in fixed)):
            kept.append(span)
    kept.sort(key=lambda span: (span[0], -span[1]))
    joined = layers.union(list(map(Spans.from_triples, given)), Spans.from_triples(fixed))
    assert list(zip(*joined, strict=True)) == kept
    is_inner = [
        any(holds(other, span) for other in kept[:i] + fixed) for i, span in enumerate(kept)
    ]
    assert layers.is_inner(joined, Spans.from_triples(fixed)).tolist() == is_inner


@pytest.mark.parametrize("seed", range(10))
def test_innermost_spans_are_repeated_and_held_as_comparing_every_pair_says(seed):
    rng = np.random.default_rng(seed)
    given = [random_layer(rng, 0.5) for _ in range(4)]
    by_own = by_depth(itertools.chain(*given), 4)
    for depth, layer in enumerate(with_innermost_repeated(by_own)):
        innermost = [
            span
            for above, deeper in itertools.pairwise(by_own[: depth + 1])
            for span in above
            if not any(holds(span, other) for other in deeper)
        ]
        assert layer == sorted(by_own[depth] + innermost)
    spans, *holders = map(Spans.from_triples, given[:3])
    held = [one for one in given[0] if any(holds(other, one) for other in given[1] + given[2])]
    assert list(zip(*layers.inside_any(spans, holders), strict=True)) == held


def test_depths():
    spans = [(1, 2, "A"), (0, 4, "A"), (1, 3, "B"), (1, 3, "A"), (3, 6, "A"), (4, 5, "B")]
    assert depths(spans) == [3, 0, 2, 1, CROSSES, 0]
    assert by_depth(spans, 2) == [[(0, 4, "A"), (4, 5, "B")], [(1, 3, "A")]]

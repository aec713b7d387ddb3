import itertools
import re

import numpy as np
import pytest

from spacy_crfae import tags
from spacy_crfae.tags import Spans

NAMES = ["O", "Ba", "Ia", "La", "Ua", "Bb", "Ib", "Lb", "Ub"]
ENTITY = re.compile(r"U(.)|B(.)(?:I\2)*L\2")


def all_paths(longest):
    for length in range(1, longest + 1):
        yield from itertools.product(range(len(NAMES)), repeat=length)


def is_well_formed(path):
    return set(ENTITY.sub("O", "".join(NAMES[tag] for tag in path))) == {"O"}


def test_tag_order_is_that_of_saved_models():
    positions = {"B": tags.BEGIN, "I": tags.INSIDE, "L": tags.LAST, "U": tags.UNIT}
    ids = [tags.tag_id("ab".index(label), positions[position]) for position, label in NAMES[1:]]
    assert [tags.OUTSIDE, *ids] == list(range(tags.count_tags(2)))


def test_legal_transitions_admit_exactly_the_well_formed_paths():
    legal = tags.legal_transitions(2)
    for path in all_paths(4):
        assert legal[[-1, *path], [*path, -1]].all() == is_well_formed(path), path


def test_without_labels_only_outside_exists():
    assert tags.legal_transitions(0).tolist() == [[True, True], [True, True]]


def test_every_legal_path_survives_a_round_trip_through_spans():
    for path in filter(is_well_formed, all_paths(4)):
        spans = tags.path_to_spans(np.array(path))
        owner, tokens, positions = tags.spans_to_tokens(spans)
        rebuilt = np.full(len(path), tags.OUTSIDE)
        rebuilt[tokens] = tags.tag_id(spans.labels[owner], positions)
        assert tuple(rebuilt) == path


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("O O", []),
        ("Ua Ua", [(0, 1, 0), (1, 2, 0)]),
        ("O Bb Ib Lb Ba La", [(1, 4, 1), (4, 6, 0)]),
    ],
)
def test_path_to_spans(names, expected):
    path = np.array([NAMES.index(name) for name in names.split()])
    assert list(zip(*tags.path_to_spans(path), strict=True)) == expected


def test_overlapping_spans_each_get_their_own_tokens():
    owner, tokens, positions = tags.spans_to_tokens(Spans.from_triples([(2, 5, 0), (3, 4, 1)]))
    assert owner.tolist() == [0, 0, 0, 1]
    assert tokens.tolist() == [2, 3, 4, 3]
    assert positions.tolist() == [tags.BEGIN, tags.INSIDE, tags.LAST, tags.UNIT]

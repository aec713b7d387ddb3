import random

import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_crfae.workflow.holdout import hold_out


def document(numbers, label="PER"):
    words = [word for number in numbers for word in ("Ida", str(number), ".")]
    return Doc(
        Vocab(),
        words,
        sent_starts=[True, False, False] * len(numbers),
        ents=[f"B-{label}", "O", "O"] * len(numbers),
    )


def test_documents_stay_whole():
    rest, held = hold_out([document([i, i + 0.5]) for i in range(20)], 0.2)
    assert (list(map(len, rest)), list(map(len, held))) == ([6] * 16, [6] * 4)


def test_a_single_document_is_split_by_sentence():
    rest, held = hold_out([document(range(20))], 0.2)
    assert (list(map(len, rest)), list(map(len, held))) == ([3] * 16, [3] * 4)


@pytest.mark.parametrize("seed", range(10))
def test_copies_stay_together_and_training_keeps_every_label(seed):
    rng = random.Random(seed)
    docs = [document([rng.randrange(12)]) for _ in range(30)]
    docs += [document([100 + i], f"RARE{i}") for i in range(5)]
    rng.shuffle(docs)
    rest, held = hold_out(docs, 0.4)
    assert len(rest) + len(held) == len(docs)
    assert not {doc.text for doc in rest} & {doc.text for doc in held}
    assert {doc.ents[0].label_ for doc in held} == {"PER"}
    assert hold_out(docs, 0.4) == (rest, held)

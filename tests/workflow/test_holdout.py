import random

import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_crfae.overlap import sentence_keys
from spacy_crfae.workflow.holdout import hold_out, unseen_part

VOCAB = Vocab()


def document(numbers, label="PER"):
    words = [word for number in numbers for word in ("Ida", f"n{number}", ".")]
    return Doc(VOCAB, words, ents=[f"B-{label}", "O", "O"] * len(numbers))


def numbers(docs):
    return {int(token.text[1:]) for doc in docs for token in list(doc)[1::3]}


def test_documents_stay_whole():
    rest, held = hold_out([document([i, i + 100]) for i in range(20)], 0.2)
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


def test_a_thread_stays_on_one_side_though_all_mails_share_a_signature():
    threads = [range(10 * i, 10 * i + 3) for i in range(20)]
    mails = [document([*thread[:n], 999]) for thread in threads for n in (1, 2, 3)]
    rest, held = map(numbers, hold_out(mails))
    assert not rest & held
    assert len(held - {999}) == 15
    assert all(set(thread) <= rest or set(thread) <= held for thread in threads)


def test_a_sliding_window_is_cut_apart_and_loses_no_sentence():
    rest, held = map(numbers, hold_out([document(range(i, i + 3)) for i in range(98)]))
    assert not rest & held
    assert rest | held == set(range(100))
    plain = numbers(hold_out([document([i]) for i in range(100)])[1])
    assert len(held ^ plain) <= 4  # the first window's three sentences go together


def test_a_corpus_that_grows_or_is_reordered_keeps_its_split():
    def held(order):
        return numbers(hold_out([document([i]) for i in order])[1])

    assert held(range(100)) == held(range(99, -1, -1))
    assert len(held(range(100)) & held(range(110))) >= 18


@pytest.mark.parametrize(("seen", "fair"), [(1, 50), (30, 20), (45, 0)])
def test_what_was_seen_leaves_dev_unless_it_is_chance_and_a_scrap_is_no_dev(seen, fair):
    keys = sentence_keys([document(range(seen))])
    assert len(numbers(unseen_part([document(range(50))], keys)[0])) == fair

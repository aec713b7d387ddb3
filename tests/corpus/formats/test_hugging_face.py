import pytest


def test_integer_tags_are_never_assumed(read, refusal):
    rows = [{"tokens": ["Mira", "rows", "far"], "pos_tags": [1, 1, 1], "ner_tags": [0, 1, -100]}]
    assert "--labels" in refusal("a.jsonl", rows)
    reading = read("a.jsonl", rows, labels=["B-PER", "O"])
    assert (reading.entities, reading.unannotated) == ([("Mira", "PER")], ["far"])


def test_other_keys_can_be_named(read):
    rows = [{"pieces": ["Mira"], "fine": ["B-ROWER"], "coarse": ["B-PER"]}]
    reading = read("a.jsonl", rows, word_column="pieces", tag_column="fine")
    assert reading.entities == [("Mira", "ROWER")]


def test_a_docstart_row_starts_a_document(read):
    rows = [{"tokens": [word], "ner_tags": ["O"]} for word in ["a", "-DOCSTART-", "b", "c"]]
    assert [doc.text.split() for doc in read("a.jsonl", rows).docs] == [["a"], ["b", "c"]]


@pytest.mark.parametrize(
    ("tokens", "message"),
    [(["a", "b"], '"tokens" has 2 items, but "ner_tags" has 1'), ([""], "'' is not a token")],
)
def test_refusals(refusal, tokens, message):
    assert f"line 1: {message}" in refusal("a.jsonl", [{"tokens": tokens, "ner_tags": ["O"]}])

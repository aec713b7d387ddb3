import pytest

WORDS = ["Ivo", "Lund", "left", "Oslo"]
IVO, OSLO = ("Ivo Lund", "PER"), ("Oslo", "LOC")


@pytest.mark.parametrize(
    ("record", "entities"),
    [
        ({"tokenized_text": WORDS, "ner": [[0, 1, "PER"]]}, [IVO]),
        ({"tokenized_text": WORDS, "ner": [[0, 2, "PER"], [3, 4, "LOC"]]}, [IVO, OSLO]),
        ({"tokens": WORDS, "ner": [[0, 1, "PER"], [3, 3, "LOC"]]}, [IVO, OSLO]),
        ({"tokens": WORDS, "entities": [{"type": "PER", "start": 0, "end": 2}]}, [IVO]),
        (
            {"words": WORDS, "spans": [{"label": "PER", "start": 0, "end": 1, "text": "Ivo Lund"}]},
            [IVO],
        ),
    ],
)
def test_the_file_shows_whether_ends_are_inclusive(read, record, entities):
    reading = read("a.json", [record], strict=True)
    assert (reading.words, reading.entities) == (WORDS, entities)
    assert reading.docs[0].has_unknown_spaces


def test_character_offsets_are_not_taken_for_tokens(refusal):
    message = refusal("a.jsonl", [{"tokens": WORDS, "ner": [[0, 8, "PER"]]}])
    assert "line 1: the PER span from 0 to 8" in message


@pytest.mark.parametrize("second", [[3, 3, "LOC"], [0, 0, "LOC"]], ids=["document", "sentence"])
def test_a_list_of_spans_for_each_sentence(read, second):
    record = {
        "sentences": [WORDS[:3], ["Oslo", "slept"], ["So"]],
        "ner": [[[0, 1, "PER"]], [second], []],
    }
    reading = read("a.jsonl", [record], strict=True)
    assert (reading.sentences, reading.entities) == (
        ["Ivo Lund left", "Oslo slept", "So"],
        [IVO, OSLO],
    )
    assert not reading.unannotated

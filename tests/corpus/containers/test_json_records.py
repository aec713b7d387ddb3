import json

import pytest

TEXT, TRIPLE = "Mira rows", [0, 4, "A PERSON"]
OBJECT = {"id": 1, "start_offset": 0, "end_offset": 4, "label": "A PERSON"}
PAIR = [TEXT, {"entities": [TRIPLE]}]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("doccano", {"text": TEXT, "label": [TRIPLE]}),
        ("doccano", {"data": TEXT, "labels": [TRIPLE]}),
        ("doccano", {"text": TEXT, "label": [], "entities": [OBJECT], "relations": []}),
        ("doccano", [{"text": TEXT, "label": [[0.0, "4", "A PERSON"]]}]),
        ("tuples", PAIR),
        ("tuples", [PAIR]),
        ("tuples", [[TEXT, [TRIPLE]]]),
        ("tuples", {"classes": ["A PERSON"], "annotations": [None, PAIR, ["", {"entities": []}]]}),
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_shapes_are_told_by_content(read, name, value, indent):
    reading = read("a.txt", json.dumps(value, indent=indent), strict=True)
    assert (reading.words, reading.entities) == (["Mira", "rows"], [("Mira", "A PERSON")])
    assert f"as {name}" in reading.said


@pytest.mark.parametrize("bracket", "[{")
def test_a_column_file_may_start_with_a_bracket(read, bracket):
    assert read("a.txt", f"{bracket} O\nMira B-PER\n").words == [bracket, "Mira"]


def test_other_keys_must_be_named(read, refusal):
    records = [{"body": TEXT, "marks": [TRIPLE]}]
    assert "--tag-column" in refusal("a.jsonl", records)
    assert len(read("a.jsonl", records, word_column="body", tag_column="marks").entities) == 1


@pytest.mark.parametrize(
    ("record", "options", "message"),
    [
        ({"text": TEXT, "label": [TRIPLE]}, {"format": "prodigy"}, 'spans are under "label"'),
        ({"text": TEXT, "spans": [], "entities": [OBJECT]}, {}, 'spans are under "entities"'),
        ([TEXT, {"marks": [TRIPLE]}], {}, 'spans are under "marks"'),
        ({"text": TEXT, "label": [TRIPLE]}, {"tag_column": "lable"}, "lable is in no record"),
    ],
)
def test_spans_are_not_lost_under_another_key(refusal, record, options, message):
    assert message in refusal("a.jsonl", [record], **options)


def test_suggestions_beside_an_empty_list_are_not_gold(read):
    assert read("a.jsonl", [{"text": TEXT, "spans": [], "suggested": [TRIPLE]}]).entities == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a", "label": [],}', "this is not valid JSON"),
        ('{"text": "a', "this is not valid JSON"),
        ("7", "expected a JSON object"),
        ('{"text": "a", "label": ["sport"]}', "'sport' is not a span"),
        ('{"text": "a", "label": [[0, 1, 3]]}', "the tag 3 is a number"),
        ('{"text": "\\ud83d", "label": []}', "'\\ud83d' has half of a character"),
        ('{"tokens": ["a"], "ner_tags": ["O"]}', "this record is in the huggingface format"),
    ],
)
def test_a_broken_record_is_refused_with_its_line(refusal, line, message):
    content = f'{{"text": "a", "label": []}}\n\n{line}\n'
    assert f"a.jsonl, line 3: {message}" in refusal("a.jsonl", content)


def test_an_array_that_was_cut_short_is_refused(refusal):
    assert "not valid JSON" in refusal("a.json", json.dumps([PAIR, PAIR])[:-1])

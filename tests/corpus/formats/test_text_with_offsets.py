import pytest
from spacy.tokens import Doc, Span

TEXT = "🙂 Ivo left A"


def dataturks(*spans):
    points = [
        {"label": labels, "points": [{"start": start, "end": end, "text": quote}]}
        for labels, start, end, quote in spans
    ]
    return {"content": TEXT, "annotation": points or None, "extras": None}


@pytest.mark.parametrize(
    "record",
    [
        dataturks((["PER"], 2, 4, "Ivo"), ("LOC", 11, 11, "A")),
        dataturks((["PER"], 3, 5, "Ivo"), (["LOC"], 12, 12, "A")),
        {"text": TEXT, "label": {"PER": {"Ivo": [[2, 4]]}, "LOC": {"A": [[11, 11]]}}},
        {"text": TEXT, "label": {"PER": {"Ivo": [[2, 5]]}, "LOC": {"A": [[11, 12]]}}},
        {"text": TEXT, "label": {"PER": [[2, 5]], "LOC": [[11, 12]]}},
        {"sentence": TEXT, "entities": [{"begin": 2, "end": 5, "type": "PER"}, [11, 12, "LOC"]]},
    ],
)
def test_quotes_show_where_spans_end(read, record):
    assert read("a.json", record, strict=True).entities == [("Ivo", "PER"), ("A", "LOC")]


def test_what_dataturks_leaves_without_a_label_is_unannotated(read):
    reading = read("a.jsonl", [dataturks(), dataturks(([], 2, 4, "Ivo"))])
    assert (reading.entities, reading.unannotated) == ([], [*TEXT.split(), "Ivo"])


def test_a_wrong_quote_is_named_and_not_its_neighbours(refusal):
    record = dataturks((["PER"], 2, 4, "Ivo"), (["LOC"], 6, 9, "Oslo"))
    assert "the LOC span from 6 to 9 covers 'left'" in refusal("a.json", record)


def test_doc_to_json_keeps_its_tokens_and_sentences(read, english):
    doc = Doc(
        english.vocab,
        words=["Mira", "s", " ", "boat", "It sank."],
        spaces=[False, True, False, True, False],
        sent_starts=[True, False, False, False, True],
        ents=["B-PER", "O", "O", "O", "O"],
    )
    doc.spans["incorrect_spans"] = [Span(doc, 3, 4, "LOC")]
    raw = english("No entities were sought")
    reading = read("a.jsonl", [doc.to_json(), raw.to_json()], strict=True)
    assert [one.to_json() for one in reading.docs] == [doc.to_json(), raw.to_json()]


MENTION = {"span_text": "Ivo", "entity_type": "PER", "start_offset": 3, "end_offset": 6}


@pytest.mark.parametrize(
    "fields",
    [
        {"entities": [{"category": "PER", "offset": 3, "length": 3}]},
        {"Entities": [{"Type": "PER", "Text": "Ivo", "BeginOffset": 3, "EndOffset": 6}]},
        {"spans": [{"entity_type": "PER", "start_position": 3, "end_position": 6}]},
        {"entities": [{"entity": "PER", "value": "so", "start": 3, "end": 6}]},
        {"entities": [{"entity_group": "PER", "word": "so", "start": 3, "end": 6}]},
        {"mentions": [{"name": "Ivo Lund", "class": "PER", "span": [3, 6]}]},
        {"entities": [["PER", 3, 6]]},
        {"entities": [["Ivo", "PER", 3, 6]]},
        {"entities": [MENTION | {"identifier_type": "DIRECT", "entity_id": "e1"}]},
        {"annotations": {"a1": {"entity_mentions": [MENTION]}, "a2": {"entity_mentions": []}}},
    ],
)
@pytest.mark.parametrize("text_key", ["text", "full_text", "Text"])
def test_other_names_for_the_keys(read, text_key, fields):
    reading = read("a.json", [{text_key: "so Ivo left", **fields}], strict=True)
    assert (reading.entities, reading.unannotated) == ([("Ivo", "PER")], [])


def test_a_quote_under_another_name_is_checked_too(refusal):
    record = {"text": "Then Ivo left", "entities": [MENTION]}
    assert "covers 'n I', but is quoted as 'Ivo'" in refusal("a.json", [record])


def test_the_full_name_of_what_a_span_refers_to_is_no_quote(read):
    span = {"start": 10, "end": 14, "label": "PER", "name": "Ivo Lund"}
    reading = read("a.json", [{"text": "Ivo Lund? Lund left", "entities": [span]}])
    assert reading.entities == [("Lund", "PER")]


@pytest.mark.parametrize("start", [None, "n/a", float("nan")])
@pytest.mark.parametrize("has_annotators", [False, True])
def test_a_spoilt_offset_in_the_first_record_is_refused(refusal, start, has_annotators):
    spans = [{"start": start, "end": 6, "label": "PER", "text": "Ivo"}]
    fields = (
        {"annotations": {"a1": {"entity_mentions": spans}}}
        if has_annotators
        else {"entities": spans}
    )
    assert "a.jsonl, line 1" in refusal("a.jsonl", [{"text": "so Ivo left", **fields}])

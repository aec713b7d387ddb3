import pytest

# The text, its spans, the fault, and then the entities and unannotated words that result.
FAULTS = [
    ("Ask Mira now", [[3, 9, "X"]], "span with whitespace at its edge", [("Mira", "X")], []),
    ("Ask Mira now", [[3, 4, "X"]], "span with no text", [], []),
    ("Ask Mira now", [[4, 8, "X"]] * 2, "span given twice", [("Mira", "X")], []),
    ("Ask MiraHolm now", [[4, 8, "X"]], "span that cuts through a token", [], ["MiraHolm"]),
    (
        "Turku Boat Club won",
        [[11, 19, "Y"], [0, 15, "X"]],
        "span that overlaps another",
        [("Turku Boat Club", "X")],
        ["won"],
    ),
]


@pytest.mark.parametrize(("text", "spans", "fault", "entities", "unannotated"), FAULTS)
def test_repairs_are_named_or_refused(read, refusal, text, spans, fault, entities, unannotated):
    records = [{"text": "Fine", "label": []}, {"text": text, "label": spans}]
    reading = read("a.jsonl", records)
    assert (reading.entities, reading.unannotated) == (entities, unannotated)
    ((kind, (incident,)),) = reading.report.repairs.items()
    assert kind.startswith(fault)
    assert incident.place.line == 2
    assert f"a.jsonl, line 2: {fault}" in refusal("a.jsonl", records, strict=True)


@pytest.mark.parametrize(
    "text", ["<b>Mira</b>", "to Mira.[4]", '{"a":"Mira"}', "7,Mira(our", "a&nbsp;Mira\\nb"]
)
def test_a_name_that_spacy_glues_to_markup_is_kept(read, text):
    start = text.index("Mira")
    reading = read("a.jsonl", [{"text": text, "label": [[start, start + 4, "X"]]}])
    assert (reading.entities, reading.unannotated, reading.repairs) == ([("Mira", "X")], [], {})


@pytest.mark.parametrize(("start", "end"), [(-1, 2), (0, 5), (3, 2)])
def test_offsets_outside_the_text_are_refused(refusal, start, end):
    records = [{"text": "Mira", "label": [[start, end, "PER"]]}]
    assert f"line 1: the PER span from {start} to {end} does not lie" in refusal("a.jsonl", records)


def test_the_text_is_kept_exactly(read):
    text = " Mira\xa0Holm\r\n\r\nrows  far "
    assert read("a.jsonl", [{"text": text, "label": [[1, 10, "PER"]]}]).docs[0].text == text


def test_records_with_no_text_make_no_docs(read):
    records = [{"text": text, "label": [[0, len(text), "X"]]} for text in ("", " ", "a")]
    reading = read("a.jsonl", records)
    assert [doc.text for doc in reading.docs] == ["a"]
    assert reading.repairs == {"span with no text, left out": 2}

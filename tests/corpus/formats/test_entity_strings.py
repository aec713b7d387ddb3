import csv
import io
import json

import pytest

TEXT = "Ivo Lund left Acme, Inc. for Oslo with Mia"
ENTITIES = [("Ivo Lund", "PER"), ("Acme, Inc.", "ORG"), ("Oslo", "LOC"), ("Mia", "PER")]
OBJECTS = [{"text": string, "label": label} for string, label in ENTITIES]
BY_LABEL = {"PER": ["Ivo Lund", "Mia"], "ORG": ["Acme, Inc."], "LOC": ["Oslo"], "DATE": []}


def tagged(pattern):
    text = TEXT
    for string, label in ENTITIES:
        text = text.replace(string, pattern.format(string=string, label=label))
    return text


def lines(pattern):
    numbered = enumerate(ENTITIES, start=1)
    return "\n".join(pattern.format(n=n, string=one, label=label) for n, (one, label) in numbered)


def sheet(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


INLINE = [
    "<{label}>{string}</{label}>",
    '<entity type="{label}">{string}</entity>',
    "[{string}]({label})",
    "[{label} {string}]",
    "[{label}: {string}]",
    "[{string} | {label}]",
    "[{string}]{label}",
]
ANSWERS = [
    OBJECTS,
    [{"entity": string, "type": label, "confidence": 0.9} for string, label in ENTITIES],
    [{"Name": string, "Category": label} for string, label in ENTITIES],
    [{"word": string, "entity": label} for string, label in ENTITIES],
    [{"extraction_text": string, "extraction_class": label} for string, label in ENTITIES],
    [{label: string} for string, label in ENTITIES],
    [{"type": label, "names": strings} for label, strings in BY_LABEL.items()],
    [f"{label}: {string}" for string, label in ENTITIES],
    ENTITIES,
    [pair[::-1] for pair in ENTITIES],
    dict(ENTITIES),
    [*ENTITIES, ("left", "O")],
    BY_LABEL | {"LOC": ["Oslo."]},
    BY_LABEL,
    {
        "PER": "Ivo Lund, Mia",
        "ORG": "Acme, Inc.",
        "LOC": [{"text": "Oslo"}],
        "DATE": None,
        "X": "N/A",
    },
    {"reasoning": "Ivo Lund is a name", "entities": OBJECTS},
    {"text": [string for string, _ in ENTITIES], "label": [label for _, label in ENTITIES]},
    repr(ENTITIES),
    "\n".join(map(json.dumps, OBJECTS)),
    f"```json\n{json.dumps(BY_LABEL, indent=2)}\n```",
    f"Here you are:\n\n```\n{json.dumps(OBJECTS)}\n```\nAsk [again] for more.",
    f"<think>Is it ['Oslo']?</think>\nEntities: {json.dumps({'entities': OBJECTS})}",
    json.dumps([one | {"start": 1, "end": 2} for one in OBJECTS[:1]] + OBJECTS[1:]),
    "PER: Ivo Lund, Mia\nORG: Acme, Inc.\nLOC: Oslo\nDATE: None",
    'PER: ["Ivo Lund", "Mia"]\nORG: ["Acme, Inc."]\nLOC: ["Oslo"]\nDATE: []',
    "**PER:**\n- Ivo Lund\n- Mia\n\n**ORG:**\n- Acme, Inc.\n\n**LOC:**\n- Oslo",
    "The entities in this text are as follows:\n" + lines("- {string} ({label})"),
    lines("{n}. {string} - {label}"),
    lines("{string} ({label})").replace("\n", ", "),
    "| Entity | Type |\n|---|---|\n" + lines("| {string} | {label} |"),
    lines("{n}. {string} | True | {label} | is one") + "\n5. left | False | ==NONE== | a verb",
    *map(tagged, INLINE),
    "Sure:\n<output>" + tagged("<{label}> {string} </{label}>") + "</output>",
    tagged(INLINE[0]).replace(" left ", " has now left "),
]


@pytest.mark.parametrize("answer", ANSWERS)
def test_each_shape_of_answer_in_json_and_in_a_sheet(read, answer):
    records = [
        {"id": 1, "text": "It rained", "output": []},
        {"id": 2, "text": TEXT, "output": answer},
    ]
    cell = answer if isinstance(answer, str) else json.dumps(answer)
    rows = [["id", "text", "output"], [1, "It rained", "[]"], [2, TEXT, cell]]
    has_visible_offsets = '"start"' in cell
    for name, content in [("a.jsonl", records), ("a.csv", sheet(rows))][: 2 - has_visible_offsets]:
        reading = read(name, content, strict=True)
        assert [doc.text for doc in reading.docs] == ["It rained", TEXT]
        assert (reading.entities, reading.unannotated) == (ENTITIES, [])


@pytest.mark.parametrize(
    "record",
    [
        {"sentence": TEXT, "Entities": OBJECTS},
        {"text": TEXT, "spans": OBJECTS},
        {"text": TEXT, "label": BY_LABEL},
        {"text": TEXT, "label": "news", "gpt4_entities": BY_LABEL, "output_tokens": 40},
        {"instruction": "List the entities.", "input": TEXT, "output": json.dumps(BY_LABEL)},
        {"review": TEXT, "prompt": "List the entities.", "response": BY_LABEL},
        {"text": TEXT, **BY_LABEL},
        {"text": TEXT, "entities": [s for s, _ in ENTITIES], "labels": [k for _, k in ENTITIES]},
        {"text": tagged(INLINE[0])},
        {"id": 1, "tagged_text": tagged(INLINE[2])},
        [TEXT, {"entities": ENTITIES}],
    ],
)
def test_each_shape_of_record(read, record):
    reading = read("a.json", [record], strict=True)
    assert (reading.docs[0].text, reading.entities, reading.unannotated) == (TEXT, ENTITIES, [])


RECORDS = json.dumps([{"text": TEXT, "entities": OBJECTS}], indent=2)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", f"```json\n{RECORDS}\n```\n"),
        ("a.txt", f"Here is the data (one record):\n\n```json\n{RECORDS}\n```\n\nIs that all?"),
        ("a.json", f'{{"model": "m", "data": {RECORDS}}}'),
        ("a.csv", sheet([["text", *BY_LABEL], [TEXT, *map("; ".join, BY_LABEL.values())]])),
        ("a.csv", "```csv\n" + sheet([["text", "entities"], [TEXT, OBJECTS]]) + "```"),
        ("a.csv", sheet([["id", "text"], [1, tagged(INLINE[0])]])),
        *(("a.txt", tagged(pattern) + "\n\n") for pattern in INLINE),
    ],
)
def test_each_shape_of_file(read, name, content):
    reading = read(name, content, strict=True)
    assert [doc.text for doc in reading.docs] == [TEXT]
    assert (reading.entities, reading.unannotated) == (ENTITIES, [])


def test_lists_by_label_in_parquet(read_path, tmp_path):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    table = pyarrow.Table.from_pylist([{"text": TEXT, "entities": BY_LABEL}])
    parquet.write_table(table, tmp_path / "a.parquet")
    assert read_path(tmp_path / "a.parquet", strict=True).entities == ENTITIES


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("repeats_text", [True, False])
@pytest.mark.parametrize(
    "header",
    [
        ["sentence", "entity", "label"],
        ["Text", "Entity Text", "Entity Type"],
        ["sentence", "text", "type"],
        ["text", "entity", "label", "start", "end"],
    ],
)
def test_an_entity_to_a_row(read, header, repeats_text, delimiter):
    rows = [
        [TEXT * (repeats_text or not number), one, label, at := TEXT.index(one), at + len(one)]
        for number, (one, label) in enumerate(ENTITIES)
    ]
    rows = [["Our data"], header, ["It rained"], *(row[: len(header)] for row in rows)]
    reading = read("a.csv", sheet(rows, delimiter=delimiter), strict=True)
    assert [doc.text for doc in reading.docs] == ["It rained", TEXT]
    assert (reading.entities, reading.unannotated) == (ENTITIES, [])


def test_rows_with_offsets_mark_only_their_own_occurrence(read):
    record = {"text": "May left in May", "label": "PER", "start": 0, "end": 3}
    assert read("a.jsonl", [record]).entities == [("May", "PER")]


def test_a_passages_own_offsets_make_no_row(read):
    record = {"text": "Ivo ran", "type": "body", "start": 4, "end": 7, "spans": [[0, 3, "PER"]]}
    assert read("a.jsonl", [record]).entities == [("Ivo", "PER")]


def test_tokens_beside_their_sentence_are_not_entities(read):
    content = "sentence,word,tag\nIvo ran,Ivo,B-PER\nIvo ran,ran,O\n"
    assert "as csv" in read("a.csv", content).said


@pytest.mark.parametrize(
    "answer",
    [
        None,
        "",
        "I cannot help with that.",
        "Error: rate limit reached",
        {"error": "timeout"},
        '[{"text": "Mia", "label": "PER"}, {"text": "O',
        'PER: ["Mia"]\nLOC: ["Os',
        "<PER>Mia</PER> left <LOC>Os",
        '{"text": "Mia", "label": "PER"}\n{"text": "O',
    ],
)
def test_a_failed_answer_leaves_its_text_unannotated(read, answer):
    records = [{"text": "Mia left Oslo", "output": answer}, {"text": TEXT, "output": OBJECTS}]
    reading = read("a.jsonl", records)
    assert (reading.entities, reading.unannotated) == (ENTITIES, ["Mia", "left", "Oslo"])


@pytest.mark.parametrize(
    "answer", [{}, "None", "No entities found.", "```json\n[]\n```", {"PER": ["None"]}, "It rained"]
)
def test_an_empty_answer_means_no_entities(read, answer):
    records = [{"text": "It rained", "output": answer}, {"text": TEXT, "output": OBJECTS}]
    reading = read("a.jsonl", records, strict=True)
    assert (len(reading.docs), reading.entities, reading.unannotated) == (2, ENTITIES, [])


def test_inline_tags_mark_only_their_own_occurrence(read):
    record = {"text": "May left in May", "output": "<PER>May</PER> left in <DATE>May</DATE>"}
    assert read("a.jsonl", [record]).entities == [("May", "PER"), ("May", "DATE")]


def test_labels_that_differ_in_case_are_one(read):
    record = {"text": "Ivo, Mia, Bo", "entities": {"PERSON": ["Ivo", "Mia"], "Person": ["Bo"]}}
    assert {label for _, label in read("a.jsonl", [record]).entities} == {"PERSON"}


def test_strings_with_no_label(read):
    bare = {"text": "Ivo ran", "entities": ["Ivo"]}
    assert read("a.jsonl", [bare]).entities == [("Ivo", "ENTITY")]
    assert read("a.jsonl", [bare, {"text": TEXT, "entities": OBJECTS}]).unannotated == ["Ivo"]


def test_miscounted_offsets_are_refused_with_a_remedy_that_works(read, refusal):
    records = [{"text": TEXT, "entities": [one | {"start": 2, "end": 5} for one in OBJECTS]}]
    assert "--format strings" in refusal("a.jsonl", records)
    assert read("a.jsonl", records, format="strings").entities == ENTITIES


def test_offsets_by_people_win_over_a_models_strings(read):
    record = {"text": TEXT, "spans": [[0, 3, "PER"]], "llm_output": BY_LABEL}
    assert read("a.jsonl", [record]).entities == [("Ivo", "PER")]
    assert read("a.jsonl", [record], tag_column="llm_output").entities == ENTITIES


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", [{"text": TEXT, "a_output": OBJECTS, "b_output": OBJECTS}], "--tag-column a_"),
        ("a.txt", "<PER>Ivo</PER> ran\n<PER>Mia ran\n", "line 2: the tags in"),
        ("a.jsonl", [{"text": "<td>Ivo</td> <span>ran</span>"}], "found no entity annotation"),
        ("a.jsonl", [{"text": "See [this](link)"}] + [{"text": "a"}] * 9, "found no entity"),
        ("a.jsonl", [{"text": "In Oslo", "location": "Oslo", "date": "May"}], "found no entity"),
        ("a.jsonl", [{"text": "I love sport", "labels": ["sport"]}], "is not a span"),
        ("a.jsonl", [{"text": "Ivo ran", "meta": {"author": "Ivo"}}], "found no entity"),
    ],
)
def test_refusals(refusal, name, content, message):
    assert message in refusal(name, content)


def test_the_name_of_who_answered_is_no_label(read):
    answer = {"first": {"entities": [{"text": "Ivo", "label": "PER"}]}}
    reading = read("a.jsonl", [{"text": "so Ivo left", "annotations": answer}])
    assert reading.entities == [("Ivo", "PER")]

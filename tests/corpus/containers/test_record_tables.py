import csv
import io
import json

import pytest

WORDS = [["Ivo", "Lund", "left", ","], ["Mia"], ['"', "Ja", "'s"]]
TAGS = [["B-PER", "I-PER", "O", "O"], ["B-PER"], ["O", "O", "O"]]
ENTITIES = [("Ivo Lund", "PER"), ("Mia", "PER")]


def table(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def as_numpy(items):
    return "[" + "\n ".join(map(repr, items)) + "]"


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("spell", [" ".join, repr, json.dumps, as_numpy])
@pytest.mark.parametrize("above", [[], [["My data"], [], ["", "utterance", "kinds"]]])
def test_sentences_with_their_tags(read, delimiter, spell, above):
    pairs = enumerate(zip(WORDS, TAGS, strict=True))
    rows = [[number, spell(words), spell(tags)] for number, (words, tags) in pairs]
    reading = read("a.csv", table(above + rows, delimiter=delimiter), strict=True)
    assert (reading.sentences, reading.entities) == (list(map(" ".join, WORDS)), ENTITIES)


def test_quotation_marks_are_words_in_a_plain_tab_file(read):
    reading = read("a.tsv", 'Mia\tB-PER\n" Ivo " ran\tO B-PER O O\nIt did\tO O\n')
    assert reading.sentences == ["Mia", '" Ivo " ran', "It did"]


def test_the_column_of_entities_is_chosen_by_name_or_by_option(read):
    content = "tokens,ner_tags,pos_tags\n\"['Ivo' 'ran']\",[1 0],[0 1]\n"
    assert read("a.csv", content, labels=["O", "B-X"]).entities == [("Ivo", "X")]
    assert read("a.csv", content, labels=["O", "B-X"], tag_column=3).entities == [("ran", "X")]


@pytest.mark.parametrize("spans", [[(1, 4, "PER")], {"entities": [(1, 4, "PER")]}])
def test_offsets_count_a_cells_leading_space(read, spans):
    rows = [["body", "marks"], [" Ivo\nran", spans], ["It did", []], ["Mia", ""]]
    reading = read("a.csv", table(rows), strict=True)
    assert (reading.entities, reading.unannotated) == ([("Ivo", "PER")], ["Mia"])


@pytest.mark.parametrize("delimiter", ",\t")
def test_label_studios_export(read, refusal, delimiter):
    region = json.dumps([{"start": 0, "end": 3, "text": "Ivo", "labels": ["PER"]}])
    rows = [
        ["annotation_id", "annotator", "id", "label", "lead_time", "story"],
        ["", "", 1, "", "", "Nobody saw this"],
        [1, "1", 2, "", 0.5, "It rained"],
        [2, "1", 3, region, 4.5, "Ivo ran"],
        [3, "2", 3, region, 1.5, "Ivo ran"],
    ]
    content = table(rows, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
    reading = read("a.csv", content, strict=True)
    assert [doc.text for doc in reading.docs] == ["It rained", "Ivo ran"]
    assert (reading.entities, reading.unannotated) == ([("Ivo", "PER")], [])
    rows[0] = [name.replace("_", " ").title() for name in rows[0]]
    assert read("a.csv", table(rows, delimiter=delimiter)).words == reading.words
    rows[-1][3] = "#NAME?"
    assert "line 5: '#NAME?' is not a whole list" in refusal("a.csv", table(rows))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Mia ran far,B-PER O", '"text" has 3 items, but "tags" has 2'),
        ("Mia , ran,B-PER O O", "expected 2 columns, but found 3"),
        ("Mia ran,['B-PER' ...", "\"['B-PER' ...\" is not a whole list"),
    ],
)
def test_a_broken_row_is_refused_with_its_line(refusal, row, message):
    assert f"line 4: {message}" in refusal("a.csv", f"text,tags\na b,O O\nc d,O O\n{row}\n")

import pytest


@pytest.fixture
def mark(read):
    def mark(text, entities, **options):
        return read("a.jsonl", [{"text": text, "entities": entities}], format="strings", **options)

    return mark


def test_every_occurrence_as_whole_words(mark):
    reading = mark("Ann met Anna, Joann and Ann's son", {"PER": ["Ann", "Ann"]}, strict=True)
    assert [(one.start, one.end) for one in reading.docs[0].ents] == [(0, 1), (6, 7)]
    assert not reading.unannotated


@pytest.mark.parametrize(
    ("text", "string", "found"),
    [
        ("To NEW  YORK we go", "New York", "NEW  YORK"),
        ("To New\u00a0York", " new york ", "New\u00a0York"),
        ("At Acme , Inc . now", "Acme, Inc.", "Acme , Inc ."),
        ("See O\u2019Neill", "O'Neill", "O\u2019Neill"),
        ("See Zoe\u0308 now", "Zo\u00eb", "Zoe\u0308"),
        ("We use C++ (v2)", "C++", "C++"),
    ],
)
def test_case_spacing_and_typography_may_differ(mark, text, string, found):
    assert mark(text, {"X": [string]}, strict=True).entities == [(found, "X")]


def test_another_case_beside_the_strings_own_is_unannotated(mark):
    reading = mark("The US told us", {"LOC": ["US"]})
    assert (reading.entities, reading.unannotated) == ([("US", "LOC")], ["us"])


@pytest.mark.parametrize(
    ("text", "entities", "unannotated", "fault"),
    [
        (
            "Jordan saw Jordan",
            {"PER": ["Jordan"], "LOC": ["Jordan"]},
            ["Jordan"] * 2,
            "several labels",
        ),
        ("Apple ate an apple", {"ORG": ["APPLE"]}, ["Apple", "apple"], "several spellings"),
        (
            "At New York Times",
            {"A": ["New York"], "B": ["York Times"]},
            ["New", "York", "Times"],
            "crosses",
        ),
        ("Ivo Lund left", {"PER": ["Ivo Lundt"]}, ["Ivo"], "not in the text"),
        ("In Oslos port", {"LOC": ["Oslo"]}, ["Oslos"], "not in the text"),
        ("It rained", {"LOC": ["Oslo"]}, [], "not in the text"),
    ],
)
def test_what_is_in_doubt_is_reported_and_left_unannotated(
    mark, text, entities, unannotated, fault
):
    reading = mark(text, entities)
    assert (reading.entities, reading.unannotated) == ([], unannotated)
    assert [fault in kind for kind in reading.repairs] == [True]


def test_labels_that_are_mapped_together_do_not_conflict(mark):
    reading = mark("Oslo", {"GPE": ["Oslo"], "LOC": ["Oslo"]}, map_labels={"GPE": "LOC"})
    assert reading.entities == [("Oslo", "LOC")]


def test_a_string_within_a_longer_one(mark):
    text = "Ivo Lund of Oslo Opera left Oslo , said Ivo"
    entities = {"PER": ["Ivo", "Ivo Lund"], "LOC": ["Oslo"], "ORG": ["Oslo Opera"]}
    outer = ["Ivo Lund", "Oslo Opera", "Oslo", "Ivo"]
    assert [one for one, _ in mark(text, entities, strict=True).entities] == outer
    (doc,) = mark(text, entities, nested=True, strict=True).docs
    assert [span.text for span in doc.spans["sc"]] == [*outer[:2], "Oslo", *outer[2:]]

import pytest


def rows(tags):
    return "".join(f"{word}\t{tag}\n" for word, tag in zip("abcdefg", tags.split(), strict=False))


@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("IOB1", "I-X I-X I-X B-X O"),
        ("IOB2", "B-X I-X I-X B-X O"),
        ("IOB2", "b-X i-X i-X b-X o"),
        ("IOB2", "X-B X-I X-I X-B O"),
        ("IOBES", "B-X I-X E-X S-X O"),
        ("BILOU", "B_X I_X L_X U_X O"),
        ("BMES", "B-X M-X E-X S-X O"),
    ],
)
def test_schemes_need_no_repair(read, name, tags):
    reading = read("a.tsv", rows(tags), strict=True)
    assert reading.entities == [("a b c", "X"), ("d", "X")]
    assert f"{name} tags" in reading.said


@pytest.mark.parametrize(
    ("tags", "entities"),
    [
        ("I-X I-X I-Y O", [("a b", "X"), ("c", "Y")]),
        ("CITY CITY O E-MAIL", [("a b", "CITY"), ("d", "E-MAIL")]),
        ("B-work-of-art I-work-of-art O", [("a b", "work-of-art")]),
        ("CITY OTHER OTHER", [("a", "CITY")]),
        ("B-CITY Other B-OTHER", [("a", "CITY"), ("c", "OTHER")]),
        ("CITY O OTHER", [("a", "CITY"), ("c", "OTHER")]),
        ("B I O", [("a b", "ENTITY")]),
    ],
)
def test_labels(read, tags, entities):
    assert read("a.tsv", rows(tags), strict=True).entities == entities


def test_a_dash_or_underscore_is_not_outside(read):
    assert read("a.tsv", rows("B-X - O _")).unannotated == ["b", "d"]


@pytest.mark.parametrize(
    ("tags", "fault", "line", "entities"),
    [
        ("B-X O I-X", "entity with no start tag", 3, [("a", "X"), ("c", "X")]),
        ("B-X I-Y O", "entity with no start tag", 2, [("a", "X"), ("b", "Y")]),
        ("S-X B-X I-X O", "entity with no end tag", 3, [("a", "X"), ("b c", "X")]),
    ],
)
def test_slips_are_repaired_unless_strict(read, refusal, tags, fault, line, entities):
    reading = read("a.tsv", rows(tags))
    assert reading.entities == entities
    assert f"Repaired 1: {fault}" in reading.said
    assert f"a.tsv, line {line}" in reading.said
    assert f"a.tsv, line {line}: {fault}" in refusal("a.tsv", rows(tags), strict=True)


@pytest.mark.parametrize("tag", ["0", "PER", "Z-PER", "B-ORG|B-LOC"])
def test_an_odd_tag_is_refused(refusal, tag):
    assert f"line 3: '{tag}' is " in refusal("a.tsv", rows(f"B-PER O {tag} O"))


def test_integer_tags_need_their_names(read, refusal):
    content = rows("0 2 -100")
    assert "--labels" in refusal("a.tsv", content)
    assert "line 2: the tag 2 has no name" in refusal("a.tsv", content, labels=["O", "B-X"])
    reading = read("a.tsv", content, labels=["B-X", "I-X", "O"])
    assert (reading.entities, reading.unannotated) == ([("a", "X")], ["c"])


@pytest.mark.parametrize("tags", ["B-PER I I O B_LOC", "B-PER I E O S-LOC", "I-PER I I O I-LOC"])
def test_a_tag_with_no_label_continues_the_entity_before_it(read, tags):
    rows = zip(["Ana", "de", "Ruiz", "left", "Oslo"], tags.split(), strict=True)
    reading = read("a.tsv", "".join(f"{word}\t{tag}\n" for word, tag in rows), strict=True)
    assert reading.entities == [("Ana de Ruiz", "PER"), ("Oslo", "LOC")]


@pytest.mark.parametrize("tag", "IB")
def test_a_tag_with_no_label_cannot_start_an_entity_among_labelled_ones(refusal, tag):
    message = refusal("a.tsv", f"Ana\tB-PER\nleft\tO\nOslo\t{tag}\n")
    assert f"line 3: the tag {tag} has no label" in message

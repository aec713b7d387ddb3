import pytest


@pytest.fixture
def read_pair(write, read):
    def read_pair(text, annotations):
        write("a.txt", text)
        return read("a.ann", annotations)

    return read_pair


def test_other_kinds_of_line_are_not_entities(read_pair):
    others = "R1\tKnows Arg1:T1 Arg2:T1\nA1\tSure T1\n#1\tAnnotatorNotes T1\tok\n*\tEquiv T1 T1\n"
    assert read_pair("Mira rows", f"T1\tPER 0 4\tMira\n{others}").entities == [("Mira", "PER")]


@pytest.mark.parametrize(
    ("text", "start"),
    [
        pytest.param("Hi\r\nMira rows", 4, id="as saved"),
        pytest.param("Hi\r\nMira rows", 3, id="text since given Windows line ends"),
        pytest.param("Hi\nMira rows", 4, id="text since given Unix line ends"),
        pytest.param("\ufeffHi\nMira rows", 4, id="byte-order mark counted"),
        pytest.param("\ufeffHi\nMira rows", 3, id="byte-order mark not counted"),
    ],
)
def test_offsets_are_counted_as_the_quotes_show(read_pair, text, start):
    reading = read_pair(text, f"T1\tPER {start} {start + 4}\tMira\r\n")
    assert (reading.entities, reading.repairs) == ([("Mira", "PER")], {})


def test_a_quote_may_spell_an_accent_in_two_characters(read_pair):
    assert read_pair("Zo\xeb rows", "T1\tPER 0 3\tZoe\u0308\n").entities == [("Zo\xeb", "PER")]


def test_a_discontinuous_span_is_left_unannotated(read_pair):
    reading = read_pair("North and South Island", "T1\tLOC 0 5;16 22\tNorth Island\n")
    assert (reading.entities, reading.unannotated) == ([], ["North", "Island"])
    assert reading.repairs == {"discontinuous span, left unannotated": 1}


def test_a_span_across_a_line_break_is_one_entity(read_pair):
    reading = read_pair("Mira\nHolm", "T1\tPER 0 4;5 9\tMira Holm\n")
    assert reading.entities == [("Mira\nHolm", "PER")]


@pytest.mark.parametrize(("text", "annotations"), [("a.txt", "a.ann"), ("A.TXT", "A.ANN")])
def test_either_file_or_the_folder_names_the_pair(write, read_path, text, annotations):
    paths = [write(text, "Mira rows"), write(annotations, "T1\tPER 0 4\tMira\n")]
    for path in [*paths, paths[0].parent]:
        assert read_path(path).entities == [("Mira", "PER")]


def test_refusals(write, refusal):
    assert "brat needs a.txt" in refusal("a.ann", "T1\tPER 0 4\tMira\n")
    write("a.txt", "Mira rows")
    assert "a.ann, line 2: 'T1 PER' is not brat" in refusal("a.ann", "\nT1 PER\n")
    assert "a.ann, line 1: the PER span" in refusal("a.ann", "T1\tPER 2 6\tMira\n")

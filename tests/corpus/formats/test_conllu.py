import pytest


def row(number, word, misc="_"):
    return f"{number}\t{word}\t_\tX\t_\t_\t0\troot\t_\t{misc}\n"


@pytest.mark.parametrize("key", ["NE", "NER", "name", "Tag"])
def test_entities_and_spacing_come_from_misc(read, key):
    content = row(1, "Mira", f"{key}=B-PER") + row(2, "Holm", f"SpaceAfter=No|{key}=I-PER")
    reading = read("a.conllu", f"# text = Mira Holm!\n{content}{row(3, '!', f'{key}=O')}")
    assert (reading.docs[0].text, reading.entities) == ("Mira Holm! ", [("Mira Holm", "PER")])


def test_ranges_and_decimals_are_not_tokens(read):
    content = row("1-2", "zum") + row(1, "zu") + row(2, "dem") + row(2.1, "_")
    assert read("a.conllu", content + row(3, "Rhein", "NE=B-LOC")).words == ["zu", "dem", "Rhein"]


def test_a_missing_tag_is_outside_only_if_no_token_is_tagged_so(read):
    content = row(1, "a", "NE=B-X") + row(2, "b") + row(3, "c", "NE=_")
    assert read("a.conllu", content).unannotated == ["c"]
    assert "taken as O" in read("a.conllu", content).said
    assert read("a.conllu", content + row(4, "d", "NE=O")).unannotated == ["b", "c"]


def test_sentences_and_documents(read):
    token = row(1, "a", "NE=B-X")
    reading = read("a.conllu", f"# newdoc\n{token}\n{token}{token}\n# newdoc\n{token}")
    assert [len(list(doc.sents)) for doc in reading.docs] == [3, 1]


def test_conllu_plus_names_its_columns(read):
    reading = read("a.conllup", "# global.columns = FORM MY:NE\n#turku\tB-LOC\nis\t*\nfar\t_\n")
    assert (reading.entities, reading.unannotated) == ([("#turku", "LOC")], ["far"])


def test_another_key_must_be_named(read, refusal):
    content = row(1, "Mira", "Kind=B-PER")
    assert "--tag-column" in refusal("a.conllu", content)
    assert read("a.conllu", content, tag_column="Kind").entities == [("Mira", "PER")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (row(1, "a", "NE=O") + "2\tb\n", "line 2: expected 10 columns"),
        (row("1-2", "du", "NE=B-LOC") + row(1, "de"), "line 2: the tag B-LOC is on a multi-word"),
    ],
)
def test_refusals(refusal, content, message):
    assert message in refusal("a.conllu", content)

import pytest

from spacy_crfae.corpus.reading import ReadOptions, write_docs
from spacy_crfae.errors import InputError


def test_encodings_are_named_and_never_guessed(read, refusal):
    content = "a O\n" * 5_000 + "Zoë B-PER\n"
    message = refusal("a.conll", content.encode("cp1252"))
    assert "a.conll, line 5001: this is not utf-8 text" in message
    assert "--encoding" in message
    assert read("a.conll", content.encode("cp1252"), encoding="cp1252").entities == [("Zoë", "PER")]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_utf16(read, refusal, encoding):
    content = "Mira\tB-PER\r\n".encode(encoding)
    assert "--encoding" in refusal("a.txt", content)
    assert read("a.txt", content, encoding=encoding).entities == [("Mira", "PER")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.conll", "", "there is no annotated text"),
        ("a.conll", "\n-DOCSTART- O\n\n# note\n", "there is no annotated text"),
        ("a.csv", "word,tag\n", "there is no annotated text"),
        ("a.json", "[]", "there is no annotated text"),
        ("a.xlsx", "PK", ".xlsx files cannot be read. Save the sheet as CSV"),
        ("a.spacy", "a O\n", "this is not a whole DocBin"),
    ],
)
def test_files_with_nothing_to_read(refusal, name, content, message):
    assert f"{name}: {message}" in refusal(name, content)


@pytest.mark.parametrize("options", [{"format": "xml"}, {"encoding": "utf-9"}])
def test_unknown_options(options):
    with pytest.raises(InputError, match="is unknown"):
        ReadOptions(**options)


def test_format_overrides_the_suffix(read):
    assert read("a.json", "Mira B-PER\n", format="columns").entities == [("Mira", "PER")]


def test_a_folder_is_read_in_order_of_name_and_in_any_mix_of_formats(write, read_path, tmp_path):
    write("z.conll", "last B-X\n")
    write("license-plates.conll", "third B-X\n")
    write("b/one.txt", "second")
    write("b/one.ann", "T1\tX 0 6\tsecond\n")
    write("a.jsonl", [{"text": "first", "label": [[0, 5, "X"]]}])
    for name in (
        "README.md",
        "LICENSE",
        "b/annotation.conf",
        "b/to-do.txt",
        ".git/HEAD",
        "~$a.csv",
    ):
        write(name, "Not annotation")
    write("empty.conll", "")
    reading = read_path(tmp_path)
    assert reading.words == ["first", "second", "third", "last"]
    assert {reason: len(files) for reason, files in reading.report.skipped.items()} == {
        "file that is not annotation": 3,
        "brat text with no .ann file": 1,
        "file with no annotated text": 1,
    }


def test_a_docbin_keeps_all_that_was_read(read, read_path, tmp_path):
    span = {"start": 0, "end": 4, "label": "ORG"}
    task = {"text": "Mira  rows", "spans": [span], "answer": "reject", "_is_binary": True}
    docs = read("a.jsonl", [task]).docs + read("a.conll", "# newdoc\na B-X\nb -\n\nc O\n").docs
    write_docs(docs, tmp_path / "out.spacy")
    again = read_path(tmp_path / "out.spacy")
    assert [doc.to_json() for doc in again.docs] == [doc.to_json() for doc in docs]
    assert again.unannotated == ["Mira", " ", "rows", "b"]
    assert [doc.has_unknown_spaces for doc in again.docs] == [False, True]


def test_a_linked_folder_is_read_once_and_a_broken_link_is_refused(tmp_path, read_path):
    for folder in ("data", "elsewhere"):
        (tmp_path / folder).mkdir()
    (tmp_path / "elsewhere" / "a.conll").write_text("Mira\tB-PER\nrows\tO\n")
    (tmp_path / "data" / "linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "data" / "loop").symlink_to(tmp_path / "data")
    assert read_path(tmp_path / "data").entities == [("Mira", "PER")]
    (tmp_path / "data" / "b.conll").symlink_to(tmp_path / "absent")
    with pytest.raises(InputError, match="broken link"):
        read_path(tmp_path / "data")

import pytest

from spacy_crfae.corpus.raw_text import read_texts
from spacy_crfae.errors import InputError

TEXTS = ["One line,\nwrapped.", "Zoë's turn."]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "One line,\nwrapped.\n\nZoë's turn.\n"),
        ("a.txt", "\ufeff\r\nOne line, \r\n  wrapped.\r\n \r\n\r\nZoë's turn."),
        ("a.jsonl", '{"text": "One line,\\nwrapped."}\r\n\r\n{"id": 2, "text": "Zoë\'s turn."}'),
    ],
)
def test_documents(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_texts(tmp_path / name) == read_texts(tmp_path) == TEXTS


def test_text_with_no_blank_lines_is_cut_between_lines(tmp_path):
    lines = [f"Sentence number {i}." for i in range(1000)]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    texts = read_texts(tmp_path / "a.txt")
    assert max(map(len, texts)) <= 5_000
    assert "\n".join(texts).split("\n") == lines


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b'{"text": "a"}\n{"body": "b"}\n', 'line 2.*"text"'),
        ("a.txt", b"fine\nZo\xeb\n", "line 2.*--encoding"),
        ("a.txt", b" \n", "no text"),
    ],
)
def test_refusals(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_texts(tmp_path / name)

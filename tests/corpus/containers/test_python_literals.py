import pytest

from spacy_crfae.corpus.containers import python_literals

PAIR = """("Ivo's boat", {'entities': [(0, 3, 'PER')]})"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"[{PAIR}, {PAIR}]"),
        ("a.txt", f"{PAIR},\n{PAIR},\n"),
        ("a.json", f"[\n  {PAIR},\n  {PAIR},\n]"),
        ("a.txt", f"TRAIN_DATA = [\n  {PAIR},  # the first\n  {PAIR}]"),
        ("a.py", f'"""Our data."""\nimport os\nDATA: list = ({PAIR}, {PAIR})'),
        ("a.jsonl", "{'text': 'Ivo', 'label': [(0, 3, 'PER')], 'seen': True}\n" * 2),
    ],
)
def test_records_as_python_writes_them(read, name, content):
    assert read(name, content, strict=True).entities == [("Ivo", "PER")] * 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("open('a', 'w')]", "only strings, numbers"),
        ("('a', {]", "this is not valid JSON or Python"),
    ],
)
def test_code_and_slips_are_refused_with_their_line(refusal, line, message):
    assert f"a.txt, line 2: {message}" in refusal("a.txt", f"[{PAIR},\n{line}")


def test_the_limit_on_length(refusal, monkeypatch):
    monkeypatch.setattr(python_literals, "MAX_PYTHON_LENGTH", 100)
    assert "line 3: Python literals are limited to 100" in refusal("a.txt", f"{PAIR}\n" * 9)

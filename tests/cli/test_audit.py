import json

import pytest

SPOILED = {
    "Tomas flew to Kyoto at 1 .": "B-PER O O B-PER O O O",
    "nobody saw Ines Varga at 2 .": "O O B-PER O O O O",
    "the Lima office shut <script> 3 .": "O O O O O O O",
}


@pytest.fixture
def data(tmp_path, columns, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = (zip(text.split(), tags.split(), strict=True) for text, tags in SPOILED.items())
    spoiled = "".join("".join(f"{word}\t{tag}\n" for word, tag in row) + "\n" for row in rows)
    (tmp_path / "data.conll").write_text(spoiled + columns(60, ["PER", "LOC"], seed=3))
    return tmp_path / "data.conll"


def records(path):
    return list(map(json.loads, path.read_text().splitlines()))


def test_every_sentence_is_listed_and_the_spoiled_ones_lead(crfae, trained, data):
    before = data.read_bytes()
    crfae("audit", data, "--model", trained[0] / "model-best", "-o", "audit.jsonl")
    found = records(data.with_name("audit.jsonl"))
    assert len(found) == 63
    assert {one["text"].strip() for one in found[:3]} == set(SPOILED)
    assert [one["score"] for one in found] == sorted((one["score"] for one in found), reverse=True)
    (bound,) = (one for one in found if one["line"] == 9)
    assert bound["annotated"] == [{"start": 11, "end": 15, "label": "PER", "text": "Ines"}]
    assert [one["text"] for one in bound["proposed"]] == ["Ines Varga"]
    assert data.read_bytes() == before


def test_the_page_and_the_tasks_hold_only_disagreements(crfae, trained, data):
    model = ["--model", trained[0] / "model-best"]
    crfae("audit", data, *model, "-o", "audit.html")
    page = data.with_name("audit.html").read_text()
    assert page.count('class="pair"') == 3
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    crfae("audit", data, *model, "-o", "tasks.jsonl", "--to", "doccano")
    tasks = {one["text"].strip(): one["label"] for one in records(data.with_name("tasks.jsonl"))}
    assert tasks["Tomas flew to Kyoto at 1 ."] == [[0, 5, "PER"], [14, 19, "LOC"]]


def test_without_a_model_it_cross_validates(crfae, data):
    crfae("audit", data, "-o", "audit.jsonl", "--folds", 2, "--steps", 20)
    assert {one["text"].strip() for one in records(data.with_name("audit.jsonl"))[:3]} == set(
        SPOILED
    )


def test_labels_that_the_data_does_not_mark_are_no_errors(crfae, trained, data):
    options = ["--model", trained[0] / "model-best", "--map-labels", "LOC=O"]
    assert "with 2 of 63" not in crfae("audit", data, "-o", "all.jsonl", *options[:2]).output
    assert "with 2 of 63" in crfae("audit", data, "-o", "audit.jsonl", *options).output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "data.conll"], "which is an input"),
        (["-o", "audit.txt"], ".jsonl or .html"),
        (["-o", "a.jsonl", "--folds", 99], "too few to cross-validate"),
        (
            ["-o", "a.jsonl", "--model", "en_crfae_core", "--map-labels", "LOC=X"],
            "lacks the labels",
        ),
    ],
)
def test_refusals(crfae, data, options, message):
    assert message in crfae("audit", data, *options, status=1).stderr

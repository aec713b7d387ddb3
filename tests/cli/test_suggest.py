import json

import pytest
import spacy

from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.errors import InputError

EMOJI = "😀😀 so Ines Varga flew to Cape Town at 9 ."


@pytest.fixture
def suggest(crfae, trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(lines, *options, output="tasks.jsonl", status=0):
        (tmp_path / "raw.txt").write_text("\n".join(lines), encoding="utf-8")
        result = crfae(
            "suggest", trained[0] / "model-best", "raw.txt", "-o", output, *options, status=status
        )
        if status:
            return result.stderr
        text = (tmp_path / output).read_text(encoding="utf-8")
        return (
            json.loads(text)
            if output.endswith(".json")
            else list(map(json.loads, text.splitlines()))
        )

    return run


def test_doubtful_passages_come_first_and_none_twice(suggest):
    known, doubtful = "Tomas flew to Oslo at 5 .", "Zorblax Quux met Wibble near Frob"
    tasks = suggest([known, "", doubtful, doubtful, "nobody saw Oduya at 7 ."], "--limit", 9)
    assert len(tasks) == 3
    assert (tasks[0]["text"], tasks[0]["meta"]["source"]) == (doubtful, "raw.txt, line 3")


@pytest.mark.parametrize("tool", ["prodigy", "label-studio", "doccano"])
def test_accepted_tasks_read_back_with_their_emoji_and_are_then_excluded(suggest, tmp_path, tool):
    name = "tasks.json" if tool == "label-studio" else "tasks.jsonl"
    (task,) = suggest([EMOJI], "--to", tool, output=name)
    if tool == "label-studio":
        task["annotations"] = task["predictions"]
    task |= {"prodigy": {"answer": "accept"}, "doccano": {"is_confirmed": True}}.get(tool, {})
    (tmp_path / "export.json").write_text(json.dumps([task]))
    (doc,) = read_docs(tmp_path / "export.json", spacy.blank("en"))
    assert doc.text == EMOJI
    assert [(e.text, e.label_) for e in doc.ents][-2:] == [
        ("Ines Varga", "PER"),
        ("Cape Town", "LOC"),
    ]
    for seen in (name, "export.json"):
        (left,) = suggest([EMOJI, "Other"], "--exclude", seen, output="next.jsonl")
        assert left["text"] == "Other"


@pytest.mark.parametrize("tool", ["prodigy", "label-studio", "doccano"])
def test_a_json_file_is_one_array_whose_guesses_are_not_annotation(suggest, tmp_path, tool):
    tasks = suggest([EMOJI, "Tomas flew to Oslo"], "--to", tool, output="tasks.json")
    assert len(tasks) == 2
    with pytest.raises(InputError, match="no annotated text"):
        list(read_docs(tmp_path / "tasks.json", spacy.blank("en")))


def test_guesses_are_read_once_they_are_said_to_be_reviewed(suggest, crfae):
    suggest(["Tomas flew to Oslo"], "--to", "doccano")
    assert "--reviewed" in crfae("convert", "tasks.jsonl", "a.spacy", status=1).stderr
    assert "2 entities" in crfae("convert", "tasks.jsonl", "a.spacy", "--reviewed").output


def test_long_text_is_cut_and_tokenised_annotation_excludes_its_sentences(suggest, tmp_path):
    (tmp_path / "done.conll").write_text("Oslo\tB-LOC\nrained\tO\n.\tO\n")
    long = " ".join(f"Tomas flew {i} times." for i in range(50))
    tasks = suggest([long, "Oslo rained."], "--exclude", "done.conll")
    assert sorted(len(task["tokens"]) for task in tasks) == [100, 150]


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ([" "], [], "there is no text"),
        (["a"], ["--exclude", "raw.txt"], "every passage"),
        (["a"], ["--to", "brat"], "--to must be"),
        (["a"], ["--to", "label-studio"], "ends in .json"),
        (["{}"], ["--input-format", "jsonl"], 'line 1: there is no "text"'),
    ],
)
def test_refusals(suggest, tmp_path, lines, options, message):
    assert message in suggest(lines, *options, status=1)
    assert not (tmp_path / "tasks.jsonl").exists()


def test_explain_lists_entities_runners_up_and_words(crfae, trained):
    model = trained[0] / "model-best"
    entities, others, words = crfae(
        "explain", model, "Tomas flew to Oslo", "--threshold", 1e-6
    ).output.split("\n\n")
    assert [line.split()[:2] for line in entities.splitlines()[2:]] == [
        ["Tomas", "PER"],
        ["Oslo", "LOC"],
    ]
    assert ["Oslo", "PER"] in [line.split()[:2] for line in others.splitlines()]
    assert words.splitlines()[-1].split() == ["Oslo", "no", "LOC"]
    assert "no words" in crfae("explain", model, " ", status=1).stderr

import pytest

from spacy_crfae.corpus.containers import json_records
from spacy_crfae.corpus.symbol_runs import MAX_PUNCTUATION_RUN
from spacy_crfae.lines import MAX_LINE_LENGTH


def test_line_length(read, refusal):
    word = "a" * (MAX_LINE_LENGTH - len(" O"))
    assert read("a.conll", f"b B-X\r\n{word} O\r\n").words == ["b", word]
    assert "line 2: the line is longer than the limit" in refusal("a.conll", f"b B-X\n{word}a O\n")


def test_json_has_its_own_line_length(read, refusal, monkeypatch):
    records = [{"text": "a", "label": [], "meta": "a" * MAX_LINE_LENGTH}]
    assert read("a.jsonl", records).words == ["a"]
    monkeypatch.setattr(json_records, "MAX_JSON_LINE_LENGTH", 1_000)
    assert "line 1: the line is longer than the limit of 1,000" in refusal("a.jsonl", records)


def nested(depth):
    return '{"text": "a", "label": [], "meta": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


def test_nesting_up_to_the_limit_is_read(read):
    assert read("a.jsonl", nested(json_records.MAX_NESTING)).words == ["a"]


@pytest.mark.parametrize("depth", [json_records.MAX_NESTING + 1, 200_000])
def test_deeper_nesting_is_refused(refusal, depth):
    assert "line 1: the JSON is nested beyond the limit" in refusal("a.jsonl", nested(depth))


def test_text_length(refusal, english):
    records = [{"text": "a" * (english.max_length + 1), "label": []}]
    assert "line 1: the text is longer than spaCy's limit" in refusal("a.jsonl", records)


@pytest.mark.parametrize("mark", "(_")
def test_punctuation_runs(refusal, mark):
    records = [{"text": mark * (MAX_PUNCTUATION_RUN + 1), "label": []}]
    assert "punctuation marks or symbols in a row" in refusal("a.jsonl", records)

import gzip
import re

import pytest


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("101|t|Notes.\n101|a|Give Tomas more\n101\t12\t17\tTomas\tPATIENT\tX1\n", "PubTator"),
        ('<DOC>\n<ENAMEX TYPE="PERSON">Ivo</ENAMEX> left\n</DOC>\n', "XML"),
        ("I met <b>Ivo</b> there\n", "XML"),
        ('<?xml version="1.0"?><xmi:XMI/>', "XML"),
        ("<!DOCTYPE html>\n<p>Ivo", "HTML"),
        ("# Ours\nnlu:\n- intent: travel\n  examples: |\n    - to [Oslo](city)\n", "YAML"),
    ],
)
def test_a_format_that_cannot_be_read_is_named(refusal, content, name):
    assert f"a.txt: this is {name}" in refusal("a.txt", content)


def test_tokens_may_look_like_markup(read):
    assert read("a.txt", "<s>\tO\nIvo</b>\tB-PER\n").words == ["<s>", "Ivo</b>"]


def test_label_studios_html_regions_are_refused(refusal):
    value = {"start": "/p[1]", "startOffset": 0, "text": "Oslo", "hypertextlabels": ["LOC"]}
    task = {"data": {"html": "<p>Oslo</p>"}, "annotations": [{"result": [{"value": value}]}]}
    for record in (task, {"html": "<p>Oslo</p>", "ner": [value]}):
        assert "record 1: the spans point into HTML" in refusal("a.json", [record])


def test_gzip_is_unpacked(read):
    content = gzip.compress(b'{"text": "Ivo", "label": [[0, 3, "PER"]]}')
    assert read("a.jsonl.gz", content).entities == [("Ivo", "PER")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "Ivo\tPER\n" + "ran\tAUTRE\nfar\tAUTRE\n" * 2),
        ("a.jsonl", [{"body": "Ivo ran", "marks": [[0, 3, "PER"]]}]),
        ("a.jsonl", [{"text": "Ivo ran", "found": {"PER": ["Ivo"]}}]),
        ("a.jsonl", [{"pieces": ["Ivo", "ran"], "kinds": ["B-PER", "O"]}]),
    ],
)
def test_following_the_advice_reads_the_file(read, refusal, name, content):
    options = {}
    for _ in range(2 if "body" in content[0] else 1):
        advice = re.findall(r"--(\w+)-column (\w+)", refusal(name, content, **options))
        options |= {f"{kind}_column": value for kind, value in advice}
    assert read(name, content, **options).entities[0] == ("Ivo", "PER")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "I went home\nI saw Mira\n"),
        ("a.csv", "text,label\nI loved it,good\nIt was dull,bad\n"),
        ("a.csv", "I loved it,good\nIt was fine,good\n"),
        ("a.jsonl", [{"text": "I loved it", "label": "good"}]),
    ],
)
def test_no_option_is_advised_where_none_would_work(refusal, name, content):
    assert "--" not in refusal(name, content)


def test_the_refusal_lists_the_keys_that_it_saw(refusal):
    message = refusal("a.jsonl", [{"uid": 1, "text": "Ivo ran"}, {"text": "Mia", "topic": "x"}])
    assert "found no entity annotation in records with the keys 'uid', 'text', 'topic'" in message


@pytest.mark.parametrize(
    ("record", "name"),
    [
        ({"messages": [{"role": "user", "content": "Tag this: Ivo ran"}]}, "chat"),
        ({"conversations": [{"from": "human", "value": "Passage: Ivo ran"}]}, "chat"),
        ({"custom_id": "1", "response": {"body": {"choices": []}}, "error": None}, "chat"),
        ({"projectFileVersion": "2022-05-01", "assets": {"documents": []}}, "Azure"),
        ({"id": 0, "paragraphs": []}, "spacy convert"),
    ],
)
def test_records_that_cannot_be_read_are_named(refusal, record, name):
    assert name in refusal("a.jsonl", [record])

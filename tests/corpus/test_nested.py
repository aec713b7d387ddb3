import json

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

from spacy_crfae.corpus.reading import ReadOptions, Report, read_docs

WORDS = ["The", "University", "of", "Oslo", "won"]
TEXT = " ".join(WORDS)
ROWS = [("O", "O"), ("B-ORG", "O"), ("I-ORG", "O"), ("I-ORG", "B-LOC"), ("O", "O")]
OFFSETS = [[18, 22, "LOC"], [4, 22, "ORG"]]
NLP = spacy.blank("en")


def table(row):
    return (
        "".join(row(word, *tags) + "\n" for word, tags in zip(WORDS, ROWS, strict=True)) + "\n"
    ) * 3


def grouped(key):
    doc = Doc(NLP.vocab, WORDS)
    doc.spans[key] = [Span(doc, 3, 4, "LOC"), Span(doc, 1, 4, "ORG")]
    return doc


def lines(record):
    return (json.dumps(record) + "\n") * 3


FILES = {
    "offsets.jsonl": lines({"text": TEXT, "label": OFFSETS}),
    "tokens.jsonl": lines({"tokenized_text": WORDS, "ner": [[1, 3, "ORG"], [3, 3, "LOC"]]}),
    "doc.jsonl": lines(grouped("sc").to_json()),
    "columns.tsv": table(lambda *cells: "\t".join(cells)),
    "ragged.tsv": table(lambda *cells: "\t".join(cells).removesuffix("\tO")),
    "stacked.tsv": table(lambda word, a, b: f"{word}\t{a}|{b}".removesuffix("|O")),
    "group.spacy": DocBin(docs=[grouped("sc")] * 3).to_bytes(),
    "other_group.spacy": DocBin(docs=[grouped("mine")] * 3).to_bytes(),
}


def read(path, **options):
    report = Report()
    return list(read_docs(path, NLP, ReadOptions(**options), report)), "\n".join(report.lines())


def save(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def listed(spans):
    return [(span.text, span.label_) for span in spans]


@pytest.mark.parametrize("name", FILES)
def test_every_format_keeps_the_inner_span(tmp_path, name):
    (doc, *_), said = read(save(tmp_path / name, FILES[name]), nested=True)
    assert listed(doc.spans["sc"]) == [("University of Oslo", "ORG"), ("Oslo", "LOC")]
    assert [token.ent_iob_ for token in doc] == list("OBIIO")
    assert "6 entities, 3 of them inside others" in said
    assert "Repaired" not in said


@pytest.mark.parametrize("name", sorted(FILES.keys() - {"stacked.tsv", "other_group.spacy"}))
def test_without_the_option_a_line_names_it(tmp_path, name):
    assert "--nested" in read(save(tmp_path / name, FILES[name]))[1]


def test_crossing_and_discontinuous_spans_are_counted_and_not_taught_as_o(tmp_path):
    save(tmp_path / "a.txt", TEXT)
    entries = [
        "ORG 4 22\tUniversity of Oslo",
        "FAC 4 22\tUniversity of Oslo",
        "X 18 26\tOslo won",
        "X 0 3;23 26\tThe won",
    ]
    path = save(tmp_path / "a.ann", "".join(f"T{i}\t{one}\n" for i, one in enumerate(entries)))
    (doc,), said = read(path, nested=True)
    assert listed(doc.spans["sc"]) == [("University of Oslo", "FAC"), ("University of Oslo", "ORG")]
    assert [token.ent_iob_ for token in doc] == ["", "B", "I", "I", ""]
    assert "Repaired 1: span that crosses another, left out" in said
    assert "Repaired 1: discontinuous span" in said


@pytest.mark.parametrize("name", ["offsets.jsonl", "columns.tsv", "group.spacy"])
def test_dropping_an_outer_label_uncovers_the_inner_span(tmp_path, name):
    (doc, *_), _ = read(save(tmp_path / name, FILES[name]), nested=True, map_labels={"ORG": "O"})
    assert listed(doc.ents) == listed(doc.spans["sc"]) == [("Oslo", "LOC")]
    assert doc.has_annotation("ENT_IOB", require_complete=True)

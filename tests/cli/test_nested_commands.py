import json
import random

import pyarrow.parquet as pq
import pytest
import spacy

PLACES = ["Oslo", "Lima", "Kyoto", "Accra"]
TEXT = "we joined the Bank of Lima in Oslo at 9 ."


def rows(count):
    rng = random.Random(0)
    for _ in range(count):
        kind, inner, outer = rng.choice(["Bank", "Museum"]), *rng.sample(PLACES, 2)
        yield from (f"{word}\tO\tO" for word in ["we", rng.choice(["joined", "left"]), "the"])
        yield from [f"{kind}\tB-ORG\tO", "of\tI-ORG\tO", f"{inner}\tI-ORG\tB-LOC", "in\tO\tO"]
        yield from [f"{outer}\tB-LOC\tO", "at\tO\tO", f"{rng.randrange(999)}\tO\tO", ".\tO\tO", ""]


@pytest.fixture(scope="module")
def folder(crfae, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nested")
    lines = list(rows(30))
    (folder / "gold.tsv").write_text("\n".join(lines))
    (folder / "spoiled.tsv").write_text("\n".join(lines).replace("I-ORG\tB-LOC", "I-ORG\tO", 1))
    (folder / "raw.txt").write_text(TEXT)
    options = ["--nested", "--steps", 70, "--vectors", "none", "--preset", "baseline"]
    assert "\nInner " in crfae("train", folder / "gold.tsv", "-o", folder, *options).output
    return folder


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_the_pipeline_is_nested_and_calibrated():
    nlp = spacy.load("model-best")
    doc = nlp(TEXT)
    assert [span.text for span in doc.spans["sc"]] == ["Bank of Lima", "Lima", "Oslo"]
    assert nlp.meta["performance"]["spans_sc_f"] == 1
    assert nlp.get_pipe("crfae_ner").temperature != 1


def test_evaluate_and_score_count_all_outer_and_inner_spans(crfae, folder):
    crfae("evaluate", "model-best", "spoiled.tsv", "-o", "scores.json")
    evaluated = json.loads((folder / "scores.json").read_text())
    scored = json.loads(crfae("score", "spoiled.tsv", "gold.tsv", "--nested", "--json").stdout)
    pairs = zip(
        *((folder / n).read_text().split("\n") for n in ("spoiled.tsv", "gold.tsv")), strict=True
    )
    (folder / "both.tsv").write_text(
        "\n".join(a and f"{a}\t{b.split(maxsplit=1)[1]}" for a, b in pairs)
    )
    in_one_file = json.loads(crfae("score", "both.tsv", "--nested", "--json").stdout)
    for scores in (evaluated, scored, in_one_file):
        assert (scores["spans_sc_p"], scores["spans_sc_r"]) == pytest.approx((89 / 90, 1))
        assert scores["spans_sc_outer"] == pytest.approx({"p": 1, "r": 1, "f": 1, "gold": 60})
        assert (scores["spans_sc_inner"]["p"], scores["spans_sc_inner"]["gold"]) == pytest.approx(
            (29 / 30, 29)
        )


def test_audit_and_the_report_show_a_missed_inner_span(crfae, folder):
    crfae("audit", "spoiled.tsv", "--model", "model-best", "-o", "audit.jsonl")
    first = json.loads((folder / "audit.jsonl").read_text().splitlines()[0])
    assert (first["line"], len(first["annotated"]), len(first["proposed"])) == (1, 2, 3)
    crfae("report", "model-best", "spoiled.tsv")
    page = (folder / "report.html").read_text()
    assert "Spurious: 1" in page
    assert page.partition("Spurious: 1")[2].partition("</details>")[0].count('class="spans"') == 2
    assert ">Inner<" in page


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_annotate_keeps_its_guesses_apart_from_peoples_spans(crfae, tmp_path, format):
    spans = [{"start": 0, "end": 2, "label": "US", "token_start": 0}]
    records = [{"text": TEXT}, {"text": TEXT, "spans": spans}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    options = ["--format", format, "--part-size", 1]
    said = crfae("annotate", "model-best", tmp_path / "in.jsonl", tmp_path / "out", *options).stdout
    found = [
        json.loads(part.read_text()) if format == "jsonl" else pq.read_table(part).to_pylist()[0]
        for part in sorted(tmp_path.glob("out/part-*"))
    ]
    assert [record.get("spans") for record in found] == [None, spans]
    assert [len(record["nested_ents"]) for record in found] == [3, 3]
    assert "nested_ents" in said


def test_annotate_and_suggest_write_the_inner_spans(crfae, folder):
    crfae("annotate", "model-best", "raw.txt", "tagged")
    (part,) = (folder / "tagged").glob("part*.jsonl")
    record = json.loads(part.read_text())
    assert [len(record[key]) for key in ("ents", "spans")] == [2, 3]
    crfae("suggest", "model-best", "raw.txt", "--to", "doccano", "-o", "tasks.jsonl")
    task = json.loads((folder / "tasks.jsonl").read_text())
    assert task["label"] == [[14, 26, "ORG"], [22, 26, "LOC"], [30, 34, "LOC"]]

"""`redact`, and `calibrate`, `evaluate` and `report` for it."""

import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spacy
import srsly
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_crfae.corpus.reading import ReadOptions, read_docs

READY, NAME = "en_crfae_core", "Maria Lopez"
TEXT = f"{NAME} rang from 212-555-0143."
REDACTED = "[PERSON] rang from [PHONE]."


def everything_in(folder):
    return "".join(
        f"{path} {path.read_bytes() if path.is_file() else ''}" for path in folder.rglob("*")
    )


def test_a_folder_gives_a_file_for_each_document_and_no_name_leaves(crfae, tmp_path):
    source, output, index = tmp_path / "in", tmp_path / "out", tmp_path / "index.jsonl"
    (source / NAME).mkdir(parents=True)
    files = {
        f"{NAME}/cv.md": f"\ufeff# {NAME}\r\n\r\n{TEXT}\r\n".encode(),
        "a lopez.json": json.dumps({"note": TEXT}).encode(),
        "b lopez.json": f'{{"note": "{TEXT}'.encode(),
        "c lopez.pdf": TEXT.encode(),
        "d lopez.txt": f"{TEXT} é".encode("cp1252"),
        "e lopez.csv": f"{NAME},age\n{NAME},3\n".encode(),
    }
    for name, content in files.items():
        (source / name).write_bytes(content)
    result = crfae("redact", READY, source, output, "--index", index, status=3)
    assert {path.name: path.read_bytes().decode() for path in output.glob("doc*")} == {
        "document-000001.md": f"# [PERSON]\r\n\r\n{REDACTED}\r\n",
        "document-000002.json": json.dumps({"note": REDACTED}),
    }
    assert [one["file"] for one in srsly.read_jsonl(output / "rejects.jsonl")] == [
        f"file {n}" for n in range(3, 7)
    ]
    assert "Nothing is guaranteed" in result.stderr
    assert "lopez" not in (everything_in(output) + result.output).lower()
    assert [one["name"] for one in srsly.read_jsonl(index)] == list(files)
    assert (
        "outside"
        in crfae("redact", READY, source, output, "--index", output / "i", status=1).stderr
    )


@pytest.mark.parametrize("format", ["jsonl", "parquet", "docbin"])
def test_only_the_text_and_the_kept_fields_of_a_record_leave(crfae, tmp_path, format):
    source, output = tmp_path / "in", tmp_path / "out"
    source.mkdir()
    good = {"id": "lopez_7", "text": TEXT, "topic": "bills", "Lopez": NAME}
    lines = [json.dumps(good), json.dumps({"text": [NAME]}), json.dumps({NAME: 1}), f'{{"{NAME}']
    (source / "lopez.jsonl").write_text("\n".join(lines))
    pq.write_table(pa.Table.from_pylist([good]), source / "lopez.parquet")
    result = crfae(
        "redact", READY, source, output, "--keep", "id,topic", "--format", format, status=3
    )
    (part,) = output.glob("part-*")
    if format == "docbin":
        docs = DocBin(store_user_data=True).from_disk(part).get_docs(spacy.blank("en").vocab)
        records = [{"text": doc.text, **doc.user_data["fields"]} for doc in docs]
    else:
        records = (
            pq.read_table(part).to_pylist() if format == "parquet" else list(srsly.read_jsonl(part))
        )
    assert records == [{"id": "[PERSON]_7", "topic": "bills", "text": REDACTED}] * 2
    assert [one["line"] for one in srsly.read_jsonl(output / "rejects.jsonl")] == [2, 3, 4]
    assert "lopez" not in (everything_in(output) + result.output).lower()


def test_a_record_on_which_the_pipeline_fails_is_withheld(crfae, tmp_path, monkeypatch):
    def fail(text):
        if NAME in text:
            raise RuntimeError(text)
        return []

    monkeypatch.setattr("spacy_crfae.redaction.rules.find_by_rule", fail)
    (tmp_path / "a.txt").write_text(f"{TEXT}\nIt rains.\n")
    options = "--input-format", "text", "--keep", "id"
    crfae("redact", READY, tmp_path / "a.txt", tmp_path / "out", *options, status=3)
    assert list(srsly.read_jsonl(tmp_path / "out" / "part-000000.jsonl")) == [
        {"id": "file 1:2", "text": "It rains."}
    ]
    assert "Lopez" not in everything_in(tmp_path / "out")


def test_it_resumes_only_the_same_job_and_runs_on_workers_and_stores(crfae, tmp_path):
    source, output = tmp_path / "in", tmp_path / "out"
    source.mkdir()
    for number in range(3):
        (source / f"{number}.txt").write_text(TEXT)
    crfae("redact", READY, source, output, "--part-size", 10, "--workers", 2)
    (output / "document-000002.txt").unlink()
    assert "finished already: 2" in crfae("redact", READY, source, output, "--part-size", 10).output
    assert [path.read_text() for path in output.glob("doc*")] == [REDACTED] * 3
    other = crfae("redact", READY, source, output, "--part-size", 10, "--style", "mask", status=1)
    assert "another --style" in other.stderr
    assert (
        "no record has" in crfae("redact", READY, source, output, "--keep", "id", status=1).stderr
    )
    crfae("redact", READY, source, store := f"memory://{tmp_path.name}")
    assert (
        pytest.importorskip("fsspec").open(f"{store}/document-000003.txt").open().read()
        == REDACTED.encode()
    )


@pytest.fixture(scope="module")
def judgments(tmp_path_factory):
    """Made-up records in TAB's form."""
    rng, records = random.Random(0), []
    for number in range(30):
        name = rng.choice(["Maria Lopez", "Peter Novak", "zorblat quin", "Kenji Tanaka", "page"])
        text = f"In case {number}, {name} complained to the Ministry of Justice about it."
        spans = [(name, "PERSON", "DIRECT"), ("Ministry of Justice", "ORG", "NO_MASK")]
        entities = [
            {
                **{"start_offset": (start := text.index(one)), "end_offset": start + len(one)},
                **{"entity_type": label, "identifier_type": kind, "entity_id": f"e{label}"},
            }
            for one, label, kind in spans
        ]
        records.append({"text": text, "entities": entities})
    srsly.write_jsonl(path := tmp_path_factory.mktemp("tab") / "judgments.jsonl", records)
    return path


@pytest.fixture(scope="module")
def calibrated(crfae, judgments):
    options = "--recall", 0.9, "--annotates", "PERSON", "--output", judgments.with_name("model")
    return options[-1], crfae("calibrate", READY, judgments, *options).output


def test_no_mask_spans_are_left_out_unless_they_are_asked_for(judgments):
    for options, labels in [({}, ["PERSON"]), ({"keep_no_mask": True}, ["PERSON", "ORG"])]:
        doc = next(read_docs(judgments, spacy.blank("en"), ReadOptions(**options)))
        assert [(one.label_, one.id_) for one in doc.ents] == [(one, f"e{one}") for one in labels]


def test_calibrate_says_what_it_guarantees_and_evaluate_finds_it_kept(
    crfae, judgments, calibrated, tmp_path
):
    model, printed = calibrated
    assert "at least 90% of its PERSON words hidden" in printed
    assert "% of all words with --hide PERSON" in printed
    crfae("evaluate", model, judgments, "--hide", "PERSON", "-o", tmp_path / "scores.json")
    scores = srsly.read_json(tmp_path / "scores.json")["redaction"]
    assert scores["threshold"] == spacy.load(model).get_pipe("crfae_ner").guarantee.threshold
    assert scores["by_document"] >= 0.9 * 31 / 30
    assert scores["hidden"] < 0.5


def test_redact_says_where_the_guarantee_is_void(crfae, judgments, calibrated, tmp_path):
    def run(*options):
        return crfae("redact", calibrated[0], judgments, tmp_path / str(len(options)), *options)

    same, more, other = run("--hide", "PERSON"), run(), run("--hide", "ORG", "--hide", "GPE")
    assert "Guaranteed" in same.stdout
    assert "void" not in same.output
    assert "void for CARDINAL" in more.stderr
    assert "void, since it was calibrated with PERSON" in other.stderr
    assert "Guaranteed" not in other.stdout


def test_the_report_draws_recall_and_shows_misses_as_text(crfae, tmp_path):
    records = [
        {"text": f"{NAME} and <script> the rest", "label": [[0, 11, "PERSON"], [25, 33, "CODE"]]}
    ]
    srsly.write_jsonl(tmp_path / "a.jsonl", records)
    crfae("report", READY, tmp_path / "a.jsonl", "--redaction", "-o", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert 'alt="Recall against the share of words hidden"' in page
    assert "50.0% of the annotated ones. 100.0% of the people" in page
    assert '&gt; <mark style="background: #ffd9b3">the rest' in page
    assert "<script>" not in page
    options = ["report", READY, tmp_path / "a.jsonl", "-o", tmp_path / "a.html", "--annotates"]
    crfae(*options, "a.jsonl=PERSON")
    assert "100.0% of the annotated ones" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "the data has only" in crfae(*options, "PERSNO", status=1).stderr


def test_calibrate_refuses_too_few_documents_and_training_data(crfae, judgments, trained, tmp_path):
    options = "--output", tmp_path / "new", "--recall"
    assert (
        "at least 99 documents"
        in crfae("calibrate", READY, judgments, *options, 0.99, status=1).stderr
    )
    assert "below 1" in crfae("calibrate", READY, judgments, *options, 95, status=1).stderr
    model, seen = trained[0] / "model-best", trained[0] / "train.spacy"
    assert "was trained on" in crfae("calibrate", model, seen, *options, 0.5, status=1).stderr
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    "change",
    [
        lambda nlp: setattr(nlp.get_pipe("crfae_ner"), "temperature", 3.0),
        lambda nlp: nlp.get_pipe("crfae_ner").add_label("DISH"),
        lambda nlp: nlp.update([Example.from_dict(nlp.make_doc("Hi"), {"entities": []})]),
        lambda nlp: nlp.get_pipe("crfae_ner").from_disk(spacy.load(READY).path / "crfae_ner"),
    ],
)
def test_whatever_changes_the_scores_removes_the_guarantee(calibrated, change):
    nlp = spacy.load(calibrated[0])
    assert nlp.get_pipe("crfae_ner").guarantee.recall == 0.9
    change(nlp)
    assert nlp.get_pipe("crfae_ner").guarantee is None

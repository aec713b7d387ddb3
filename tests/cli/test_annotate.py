"""What `annotate` reads and writes. test_annotate_workers.py has processes, Ray and killing."""

import csv
import datetime
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spacy
from spacy.language import Language
from spacy.tokens import DocBin

from spacy_crfae.scale import annotator, line_input

from ..pipeline.support import FIXTURES

ADA = {"start": 0, "end": 3, "label": "PER", "text": "Ada", "score": None}


@Language.component("fails_on_boom")
def fails_on_boom(doc):
    if "boom" in doc.text:
        raise RuntimeError("it went off")
    return doc


@pytest.fixture(scope="module")
def ruler(tmp_path_factory):
    nlp = spacy.blank("xx")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PER", "pattern": "Ada"}])
    nlp.add_pipe("fails_on_boom")
    nlp.to_disk(folder := tmp_path_factory.mktemp("ruler"))
    return folder


@pytest.fixture
def annotate(crfae, ruler, tmp_path):
    def run(source, *flags, output="out", status=0):
        return crfae("annotate", ruler, tmp_path / source, tmp_path / output, *flags, status=status)

    return run


def write_jsonl(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))


def read_jsonl(folder, pattern="part-*"):
    paths = sorted(folder.glob(pattern))
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def test_records_keep_their_fields_and_gain_the_pipelines_entities(crfae, trained, tmp_path):
    model = trained[0] / "model-best"
    records = [
        {"id": 2**70, "text": "😀 Mira Holm flew to Oslo", "meta": {"tags": [1, None]}},
        {"id": "b", "text": ""},
        {"text": "nobody saw\u2028Tomas", "ents": "stale"},
    ]
    write_jsonl(tmp_path / "in.jsonl", records)
    result = crfae("annotate", model, tmp_path / "in.jsonl", tmp_path / "out")
    found = read_jsonl(tmp_path / "out")
    for record, doc in zip(
        records, spacy.load(model).pipe(r["text"] for r in records), strict=True
    ):
        record["ents"] = [
            {"start": e.start_char, "end": e.end_char, "label": e.label_, "text": e.text}
            | {"score": pytest.approx(e._.crfae_score, abs=1e-6)}
            for e in doc.ents
        ]
    assert found[2].pop("input_ents") == "stale"
    assert found == records
    assert found[0]["ents"]
    assert "3 records" in result.stdout
    assert "words a second" in result.stdout
    assert not (tmp_path / "out/rejects.jsonl").exists()


@pytest.mark.parametrize("part_size", [1, 120, 10**6])
@pytest.mark.parametrize(
    ("encoding", "named", "ending"),
    [("utf-8-sig", "utf-8", "\r\n"), ("utf-16", "utf-16", "\n"), ("cp1252", "cp1252", "\r")],
)
def test_each_line_of_text_is_a_record(annotate, tmp_path, part_size, encoding, named, ending):
    lines = [f"Ada ate {number} crêpes" if number % 4 else " " for number in range(1, 11)]
    (tmp_path / "in.txt").write_bytes(ending.join(lines).encode(encoding))
    annotate("in.txt", "--part-size", part_size, "--encoding", named)
    assert read_jsonl(tmp_path / "out") == [
        {"id": f"in.txt:{number}", "text": line, "ents": [ADA]}
        for number, line in enumerate(lines, 1)
        if line.strip()
    ]


def test_bad_records_are_rejected_with_place_and_cause(annotate, tmp_path, monkeypatch):
    monkeypatch.setattr(line_input, "MAX_LINE_LENGTH", 1_100_000)
    causes = {
        b'{"text": "Ada': "JSON record",
        b'"Ada"': "not a JSON object",
        b'{"body": "Ada", "id": 7}': "only ['body', 'id']",
        b'{"text": null}': "not a string",
        b'{"text": "caf\xe9"}': "not utf-8",
        b'{"text": "boom"}': "it went off",
        b'{"text": "\\ud800"}': "surrogates",
        b'{"text": "a", "note": "\\ud800"}': "cannot be written",
        b"[" * 100_000: "too deep",
        b'{"text": "%b"}' % (b"a" * 1_000_001): "text has over",
        b'{"text": "Ada%b"}' % (b"'s" * 100_000): "punctuation marks",
        b"a" * 3_000_000: "line has over",
    }
    good = b'{"text": "Ada"}\n'
    (tmp_path / "in.jsonl").write_bytes(b"".join(good + line + b"\n" for line in causes) + good)
    for _ in ("first", "resumed"):
        assert f"Rejected records: {len(causes)}." in annotate("in.jsonl", status=3).stderr
        assert read_jsonl(tmp_path / "out") == [{"text": "Ada", "ents": [ADA]}] * (len(causes) + 1)
        rejects = read_jsonl(tmp_path / "out", "rejects.jsonl")
        for number, (reject, cause) in enumerate(zip(rejects, causes.values(), strict=True), 1):
            assert (reject["file"], reject["line"]) == ("in.jsonl", 2 * number)
            assert cause in reject["cause"]
        assert rejects[2]["id"] == 7


@pytest.mark.parametrize("part_size", [1, 70_000])
def test_parquet_keeps_its_rows_and_types(annotate, tmp_path, part_size):
    count = 7 if part_size == 1 else 2_600
    columns = {
        "id": pa.array(range(count), pa.int16()),
        "text": [None if number == 5 else "Ada" for number in range(count)],
        "seen": pa.array(range(count), pa.timestamp("ns")),
    }
    pq.write_table(pa.table(columns), tmp_path / "in.parquet", row_group_size=count - 3)
    annotate("in.parquet", "--format", "parquet", "--part-size", part_size, status=3)
    found = pa.concat_tables(map(pq.read_table, sorted(tmp_path.glob("out/part-*"))))
    assert found.drop_columns("ents") == pq.read_table(tmp_path / "in.parquet").drop_null()
    assert found["ents"].to_pylist() == [[ADA]] * (count - 1)
    assert [reject["row"] for reject in read_jsonl(tmp_path / "out", "rejects.jsonl")] == [6]


@pytest.mark.parametrize("part_size", [1, 10**6])
@pytest.mark.parametrize(
    ("name", "separator", "encoding"),
    [("in.csv", ",", "utf-8"), ("in.csv", ";", "utf-8-sig"), ("in.tsv", "\t", "utf-16")],
)
def test_each_row_of_a_table_is_a_record(annotate, tmp_path, part_size, name, separator, encoding):
    rows = [["007", 'Ada said, "so;\r\n\nwhat"'], ["", "Ada"], ["3", "Ada " + "a" * 140_000]]
    with (tmp_path / name).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["Notes"], ["id", "Text"], [], *rows])
    annotate(name, "--part-size", part_size, "--encoding", encoding.removesuffix("-sig"))
    assert read_jsonl(tmp_path / "out") == [
        {"id": id_, "text": text, "ents": [ADA]} for id_, text in rows
    ]


def test_quotation_marks_are_text_in_a_plain_tab_file(annotate, tmp_path):
    (tmp_path / "in.tsv").write_text('id\ttext\n1\t"Hi" she said\n2\t"Bye\n')
    annotate("in.tsv")
    assert [record["text"] for record in read_jsonl(tmp_path / "out")] == ['"Hi" she said', '"Bye']


def test_bad_rows_are_rejected_with_their_lines(annotate, tmp_path):
    (tmp_path / "in.csv").write_bytes(b'id,text\n1,a,b\n2,caf\xe9\n3,Ada\n4\n5,"open\n6,b\n')
    annotate("in.csv", status=3)
    assert read_jsonl(tmp_path / "out") == [{"id": "3", "text": "Ada", "ents": [ADA]}]
    rejects = read_jsonl(tmp_path / "out", "rejects.jsonl")
    assert [reject["line"] for reject in rejects] == [2, 3, 5, 6]
    assert rejects[-1]["cause"].endswith("runs on to line 7")


def test_a_folder_of_mixed_files_in_every_output_format(annotate, tmp_path):
    (folder := tmp_path / "in" / "more").mkdir(parents=True)
    write_jsonl(folder.parent / "a.jsonl", [{"id": 1, "text": "Ada", "meta": {}}])
    (folder / "b.txt").write_text("Nobody\n")
    row = {"text": ["Ada"], "day": [datetime.date(2020, 1, 2)], "x": [float("nan")]}
    pq.write_table(pa.table(row), folder / "c.parquet")
    (folder / "_SUCCESS").touch()
    for format in ("jsonl", "parquet", "docbin"):
        annotate("in", "--format", format, output=format)

    assert read_jsonl(tmp_path / "jsonl") == [
        {"id": 1, "text": "Ada", "meta": {}, "ents": [ADA]},
        {"id": "more/b.txt:1", "text": "Nobody", "ents": []},
        {"text": "Ada", "day": "2020-01-02", "x": None, "ents": [ADA]},
    ]
    table = pq.read_table(tmp_path / "parquet/part-000000.parquet")
    assert table["id"].to_pylist() == ["1", '"more/b.txt:1"', None]
    assert table["meta"].to_pylist() == ["{}", None, None]
    saved = DocBin().from_disk(tmp_path / "docbin/part-000000.spacy")
    docs = list(saved.get_docs(spacy.blank("xx").vocab))
    assert [len(doc.ents) for doc in docs] == [1, 0, 1]
    assert docs[0].user_data["fields"] == {"id": 1, "meta": {}}


def test_no_field_is_lost_to_one_of_ours(annotate, tmp_path):
    fields = {"ents": 1, "input_ents": 2, "spans": 3, "fields": 4}
    pq.write_table(pa.Table.from_pylist([{"text": "Ada", **fields}]), tmp_path / "in.parquet")
    for format in ("jsonl", "parquet", "docbin"):
        annotate("in.parquet", "--format", format, output=format)
    expected = [{"text": "Ada", **fields, "ents": [ADA], "input_input_ents": 1}]
    assert read_jsonl(tmp_path / "jsonl") == expected
    assert pq.read_table(tmp_path / "parquet/part-000000.parquet").to_pylist() == expected
    saved = DocBin().from_disk(tmp_path / "docbin/part-000000.spacy")
    assert next(saved.get_docs(spacy.blank("xx").vocab)).user_data["fields"] == fields


@pytest.mark.parametrize("other", ["b.jsonl", "b.parquet"])
def test_one_files_types_cut_nothing_from_another(annotate, tmp_path, other):
    (folder := tmp_path / "in").mkdir()
    for name, key in [("a.parquet", "a"), (other, "b")]:
        rows = [{"text": "Ada", "meta": {key: 1}}]
        if name.endswith("jsonl"):
            write_jsonl(folder / name, rows)
        else:
            pq.write_table(pa.Table.from_pylist(rows), folder / name)
    annotate("in", "--format", "parquet")
    found = pq.read_table(tmp_path / "out/part-000000.parquet")["meta"].to_pylist()
    assert found == [{"a": 1, "b": None}, {"a": None, "b": 1}]


def test_columns_of_one_name_are_kept_apart_or_refused(annotate, tmp_path):
    (tmp_path / "in.csv").write_text("column 2,,text\na,b,Ada\n")
    annotate("in.csv")
    assert list(read_jsonl(tmp_path / "out")[0].values()) == ["a", "b", "Ada", [ADA]]
    pq.write_table(pa.table([["Ada"], [1], [2]], ["text", "n", "n"]), tmp_path / "in.parquet")
    assert "one name" in annotate("in.parquet", output="other", status=1).stderr


def test_the_vocabulary_stops_growing(annotate, tmp_path, monkeypatch):
    loaded, load = [], annotator.load_entity_pipeline
    monkeypatch.setattr(annotator, "MAX_NEW_STRINGS", 100)
    monkeypatch.setattr(
        annotator, "load_entity_pipeline", lambda name: loaded.append(load(name)) or loaded[-1]
    )
    (tmp_path / "in.txt").write_text("".join(f"Ada word{number}\n" for number in range(400)))
    annotate("in.txt", "--part-size", 1000)
    fresh = len(load(loaded[0].path).vocab.strings)
    assert max(len(nlp.vocab.strings) for nlp in loaded) < fresh + 200
    assert len(read_jsonl(tmp_path / "out")) == 400


def test_the_input_is_never_written_over(annotate, tmp_path):
    (tmp_path / "in.txt").write_text("Ada\n")
    annotate("in.txt", "--lang", "xx")
    (tmp_path / "out/part-000000.jsonl").rename(tmp_path / "out/rejects.jsonl")
    for source in ("out/rejects.jsonl", "out/../out"):
        assert "which is an input" in annotate(source, status=1).stderr
    assert read_jsonl(tmp_path / "out", "rejects.jsonl")


def test_only_the_same_job_resumes(annotate, tmp_path):
    (tmp_path / "in.txt").write_text("Ada\nBob\nCy\n")
    annotate("in.txt", "--part-size", 1)
    before = read_jsonl(tmp_path / "out")
    (tmp_path / "out/part-000001.jsonl").unlink()
    assert "finished already: 2" in annotate("in.txt", "--part-size", 1).stdout
    assert "another --part-size" in annotate("in.txt", status=1).stderr
    (tmp_path / "in.txt").write_text("Ada\nBob\nDi\n")
    assert "another input" in annotate("in.txt", "--part-size", 1, status=1).stderr
    (tmp_path / "out/.progress/job.json").unlink()
    assert "holds other output" in annotate("in.txt", status=1).stderr
    assert read_jsonl(tmp_path / "out") == before


@pytest.mark.parametrize(
    ("name", "content", "flags", "cause"),
    [
        ("in.json", b'[{"text": "Ada"}]', [], "not JSON Lines"),
        ("in.txt", "Ada".encode("utf-16"), [], "--encoding"),
        ("in.jsonl.gz", b"x", [], "Unpack it"),
        ("in.parquet", b"Ada", [], "cannot be read as Parquet"),
        ("in.txt", b"", [], "no text here"),
        ("in.csv", b"id,body\n1,Ada", [], "line 1: no column is named text in 'id,body'"),
        ("in.txt", b"Ada", ["--lang", "de"], "--lang de contradicts"),
        ("in.txt", b"Ada", ["--format", "csv"], "--format must be"),
        ("in.txt", b"Ada", ["--ray", "ray://head:10001"], "HOST:PORT"),
    ],
)
def test_unusable_input_is_refused(annotate, tmp_path, name, content, flags, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in annotate(name, *flags, status=1).stderr
    assert not list(tmp_path.glob("out/part-*"))


@pytest.mark.parametrize(("name", "status"), [("format_2", 3), ("format_3", 0)])
def test_a_run_of_symbols_is_rejected_only_for_spacys_tokenizer(crfae, tmp_path, name, status):
    (tmp_path / "a.txt").write_text("Ada left" + "!" * 50_000)
    crfae("annotate", FIXTURES / name, tmp_path / "a.txt", tmp_path / "out", status=status)
    rejects = tmp_path / "out" / "rejects.jsonl"
    assert (rejects.exists() and "symbols in a row" in rejects.read_text()) == bool(status)

import json

import pytest
import spacy
from spacy.cli import app
from typer.testing import CliRunner

from spacy_crfae.errors import InputError
from spacy_crfae.features.gazetteer_sources import read_pattern_file

NAMES = ["São Paulo", "Washington, D.C."]
PHRASE = '{"label": "LOC", "pattern": "São Paulo", "id": "sp"}'


def entries(path, label=None):
    return [(one["label"], one["pattern"]) for one in read_pattern_file(path, label=label)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "entries.txt"


@pytest.mark.parametrize(
    "content",
    [
        "São Paulo\nWashington, D.C.",
        "\ufeffSão Paulo\r\nWashington, D.C.\r\n",
        "São Paulo\rWashington, D.C.\r",
        "\n São Paulo \t\n  \nWashington, D.C.\n\n",
        'São Paulo\r\n"Washington, D.C."\r\n',
    ],
)
def test_word_lists_as_editors_and_spreadsheets_save_them(path, content):
    path.write_bytes(content.encode())
    assert entries(path, "LOC") == [("LOC", name) for name in NAMES]


def test_quotation_marks_within_a_name_stay(path):
    path.write_text('"Buzz" Aldrin\n"""Buzz"" Aldrin"\n')
    assert entries(path, "PER") == [("PER", '"Buzz" Aldrin')] * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Paris\n\nRome\t2800000\n", "entries.txt, line 3: has several columns"),
        (b"Paris\n" + b"x" * 20_000, "entries.txt, line 2: the term is longer than"),
        ("São Paulo".encode("cp1252"), "entries.txt, line 1: this is not utf-8"),
        ("São Paulo".encode("utf-16"), "entries.txt, line 1: this is not utf-8"),
        (b" \n", "entries.txt: holds no entries"),
    ],
    ids=["columns", "long line", "cp1252", "utf-16", "empty"],
)
def test_a_word_list_that_would_be_misread_is_refused(path, content, message):
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        entries(path, "LOC")


def test_a_missing_file_is_named(path):
    with pytest.raises(InputError, match=r"entries\.txt: cannot be read"):
        entries(path, "LOC")


def test_spacy_train_prints_the_fault_with_no_traceback(path, tmp_path):
    path.write_text("Paris\nRome\t2800000\n")
    (tmp_path / "a.conll").write_text("Paris B-LOC\nwins O\n")
    nlp = spacy.blank("en")
    names = {"@misc": "spacy-crfae.GazetteerFeature.v1", "lists": {"LOC": str(path)}}
    nlp.add_pipe("crfae_ner", config={"model": {"features": {"names": names}}})
    corpus = {"@readers": "spacy-crfae.Corpus.v1", "path": str(tmp_path / "a.conll")}
    nlp.config["corpora"] = {"train": corpus, "dev": corpus}
    nlp.config.to_disk(tmp_path / "a.cfg")
    result = CliRunner().invoke(app, ["train", str(tmp_path / "a.cfg")], catch_exceptions=False)
    assert result.exit_code == 1
    assert f"{path}, line 2: has several columns" in result.output.splitlines()[-1]


def test_entity_ruler_patterns_are_read_with_their_labels(path):
    tokens = [{"LOWER": "acme"}, {"TEXT": {"REGEX": "^Co"}, "OP": "?"}]
    path.write_bytes(
        f"\ufeff{PHRASE}\r\n\r\n{json.dumps({'pattern': tokens, 'label': 'ORG'})}".encode()
    )
    assert entries(path) == [("LOC", "São Paulo"), ("ORG", tokens)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Paris", "not valid JSON"),
        (f"{PHRASE},", "not valid JSON"),
        ('{"label": "X", "pattern": " "}', "expected {"),
        ('{"pattern": "Paris"}', "expected {"),
        ('{"label": "", "pattern": "Paris"}', "expected {"),
        ('{"label": "X", "pattern": "\\ud800"}', "not valid JSON"),
        ('{"label": "X", "pattern": [{"_": {"absent": 1}}]}', "is not registered"),
        ('{"label": "X", "pattern": []}', "expected {"),
        ('{"label": "X", "pattern": ["Paris"]}', "not a valid token pattern"),
        ('{"label": "X", "pattern": [{"LOWR": "paris"}]}', "not a valid token pattern"),
        ('{"label": "X", "pattern": [{"TEXT": {"REGEX": "(a"}}]}', "not a valid token pattern"),
        ('{"label": "X", "pattern": [{"ENT_TYPE": "LOC"}]}', "cannot match on ENT_TYPE"),
        ('{"label": "X", "pattern": [{"is_sent_start": true}]}', "cannot match on is_sent_start"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_line(path, line, message):
    path.write_text(f"{PHRASE}\n\n{line}\n", encoding="utf-8")
    with pytest.raises(InputError, match=rf"entries\.txt, line 3: .*{message}"):
        entries(path)


DRUGS = [("DRUG", "folic acid"), ("DRUG", "métformine")]
RULES = [{"label": label, "pattern": pattern} for label, pattern in DRUGS]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("drug.txt", "folic\u00a0acid\nme\u0301tfor\u00admine\u200b\n"),
        ("drug.txt", "# From the formulary\n- folic  acid\n- métformine\n"),
        ("drug.txt", '"folic acid",\n"métformine",\n'),
        ("drug.txt", "folic acid, DRUG\nmétformine, DRUG\n"),
        ("drug.csv", "Drug\nfolic acid,\nmétformine,\n"),
        ("drug.csv", "id,name,dose\n1,folic acid,5\n2,métformine,500\n"),
        ("drug.json", '["folic acid", "métformine"]'),
        ("a.csv", "term,label\nfolic acid,DRUG\nmétformine,DRUG\n"),
        ("a.csv", "Our list;\n;\nEntity_Type;Medicine\nDRUG;folic acid\n;\nDRUG;métformine\n"),
        ("a.csv", '"folic acid", "DRUG"\n"métformine", "DRUG"\n'),
        ("a.txt", "DRUG\tfolic acid\nDRUG\tmétformine\n"),
        ("a.json", json.dumps(RULES, indent=2)),
        ("a.txt", f"Here they are:\n```json\n{json.dumps(RULES, indent=2)}\n```\n"),
        ("a.txt", json.dumps({"patterns": RULES})),
        ("a.json", json.dumps({"DRUG": ["folic acid", "métformine"]}, indent=2)),
        ("a.jsonl", "\n".join(json.dumps({"Term": term, "type": kind}) for kind, term in DRUGS)),
    ],
)
def test_lists_tables_and_json_give_the_same_patterns(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert read_pattern_file(tmp_path / name) == RULES


def test_commas_within_names_make_no_table(path):
    path.write_text("Austin, USA\nBoston, USA\n")
    assert entries(path, "LOC") == [("LOC", "Austin, USA"), ("LOC", "Boston, USA")]


def test_a_label_that_could_name_a_column_makes_no_header(tmp_path):
    (tmp_path / "a.csv").write_text("Acme,ORG\nIvo,NAME\n")
    assert entries(tmp_path / "a.csv") == [("ORG", "Acme"), ("NAME", "Ivo")]


def test_terms_may_share_one_line(path):
    path.write_text("zinc, folic acid, iron")
    assert entries(path, "X") == [("X", "zinc"), ("X", "folic acid"), ("X", "iron")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Paris,France\nLyon,France\n", "line 1: has several columns"),
        ("a.csv", "term,label\nzinc,DRUG\niron,\n", "line 3: 'iron' has no label"),
        ("a.csv", "term,label\nAcme, Inc.,ORG\n", "line 2: expected 2 columns"),
        ("a.csv", "term,label\n", "holds no entries"),
        ("a.json", '[\n\n"zinc"\n"iron"]', "line 4: this is not valid JSON"),
    ],
)
def test_a_table_or_array_that_would_be_misread_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        entries(tmp_path / name)


@pytest.mark.parametrize(
    "tokens",
    [
        [{"LOWER": "Folic"}, {"lower": "acid"}],
        [{"LOWER": {"IN": ["FOLIC", "Folinic"]}}, {"TEXT": "acid\u00a0"}],
        [{"LOWER": "folic acid"}],
    ],
)
def test_a_pattern_that_could_never_match_is_mended_with_a_warning(path, caplog, tokens):
    path.write_text(json.dumps({"label": "DRUG", "pattern": tokens}))
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns(read_pattern_file(path))
    assert [entity.text for entity in nlp("Take Folic acid daily").ents] == ["Folic acid"]
    assert "entries.txt, line 1" in caplog.text

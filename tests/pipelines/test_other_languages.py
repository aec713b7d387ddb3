"""The recipe for a language that has no teacher of its own."""

import itertools
import shlex
import zipfile
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from typer.testing import CliRunner
from weasel.util import load_project_config

from pipelines.recipe import build, training
from pipelines.recipe.__main__ import app
from pipelines.recipe.english import labelled_english
from pipelines.recipe.gold import Gold
from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.teacher import TeacherTraining
from pipelines.recipe.transfer import without_opening
from pipelines.recipe.vectors import make_table, vector_sources
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.fairness import Seen
from spacy_crfae.pipeline.token_probabilities import TokenProbabilities, store_probabilities
from spacy_crfae.text.retokenizing import token_bounds
from spacy_crfae.workflow.pretraining.course import Course

ROOT = Path(__file__).parents[2]
GERMAN, FINNISH = ReadyPipeline.of("de"), ReadyPipeline.of("fi")
PAIRS = list(itertools.product(["Maria", "Peter", "Anna", "John"], ["Oslo", "Paris", "Berlin"]))


def columns(rows):
    return "".join(
        f"{name}\tB-PER\nasuu\tO\n{place}\tB-{label}\nnyt\tO\n\n" for name, place, label in rows
    )


@pytest.fixture
def run_workflow(tmp_path, tiny_encoder, monkeypatch):
    """Run the project's own line, in this process and in a folder with some text."""

    def run(**variables):
        variables = {"lang": "fi", "text_dir": "text.txt", "english_dir": "english.txt"} | variables
        overrides = {f"vars.{key}": value for key, value in variables.items()}
        project = load_project_config(ROOT, overrides=overrides | {"vars.encoder": tiny_encoder})
        (step,) = project["workflows"]["pretrained"]
        ((line,),) = (one["script"] for one in project["commands"] if one["name"] == step)
        return CliRunner().invoke(app, [*shlex.split(line)[3:], "--cache", "cache"])

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(build, "_MOST_PASSES", 1)
    monkeypatch.setattr(training, "_MOST_PASSES", 10)
    for path, verb in {"english.txt": "lives in", "text.txt": "asuu"}.items():
        lines = (f"{a} {verb} {b}{'.' * n}" for a, b in PAIRS for n in range(1, 5))
        Path(path).write_text("\n\n".join(f"{line}\n" * 12 for line in lines))
    return run


def test_raw_text_alone_gives_a_wheel_and_gold_data_reuses_the_work(run_workflow, monkeypatch):
    result = run_workflow()
    assert result.exit_code == 0, result.output
    assert "Making vectors" in result.output
    with zipfile.ZipFile(next(Path("packages").glob("*/dist/fi_crfae_core-*.whl"))) as wheel:
        (card,) = (name for name in wheel.namelist() if name.endswith("METADATA"))
        for text in (wheel.read(card).decode(), result.output):
            assert "measure agreement with the teacher, and not accuracy" in text
    student = spacy.load("training/fi_crfae_core/model-best")
    assert [(one.text, one.label_) for one in student("Maria asuu Oslo.").ents] == [
        ("Maria", "PERSON"),
        ("Oslo", "GPE"),
    ]
    assert student.meta["license"] == "CC BY-SA 4.0"

    trained, learn = [], Course._learn
    monkeypatch.setattr(Course, "_learn", lambda *all: trained.append(all[0].folder) or learn(*all))
    Path("gold.conll").write_text(columns((a, b, "PAIKKA") for a, b in PAIRS))
    result = run_workflow(gold="gold.conll", gold_dev="gold.conll", gold_labels="PAIKKA=GPE|FAC")
    assert result.exit_code == 0, result.output
    assert "On the gold data's dev split" in result.output
    assert [folder.parent.name for folder in dict.fromkeys(trained)] == ["teachers", "students"]
    # The wheel keeps no record of the gold data, and must not pass for having seen none.
    (packaged,) = Path("packages").glob("*/fi_crfae_core/fi_crfae_core-*")
    assert not Seen.by(spacy.load(packaged)).is_complete
    assert Seen.by(spacy.load("training/fi_crfae_core/model-best")).is_complete


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"text_dir": "nowhere"}, "there are no .txt files here"),
        ({"text_dir": "gold.conll"}, "Give more text"),
        ({"english_dir": "nowhere"}, "there are no .txt files here"),
        ({"gold": "gold.conll"}, "['PAIKKA'] are not among"),
        ({"gold": "gold.conll", "gold_labels": "PAIKKA=TOWN"}, "gold_labels has 'PAIKKA=TOWN'"),
        ({"gold_dev": "gold.conll"}, "need --vars.gold"),
        ({"test_dir": "."}, "test_dir is not for fi_crfae_core"),
        ({"lang": "zz"}, "--lang zz cannot be used"),
        ({"vectors": "nowhere.txt"}, "No word vectors at"),
    ],
)
def test_bad_input_is_refused_before_any_training(run_workflow, variables, message):
    Path("gold.conll").write_text(columns([("Anna", "Oslo", "PAIKKA"), ("John", "Lima", "PAIKKA")]))
    result = run_workflow(**variables)
    assert (result.exit_code, message in result.output) == (1, True), result.output
    assert not Path("training").exists()


def test_english_labels_lose_articles_and_possessives_and_keep_currency_signs(tmp_path):
    (tmp_path / "a.txt").write_text("John Smith's firm paid $40 to the United Nations.")
    (text,) = labelled_english(tmp_path)
    assert [piece[:2] for piece in text if piece.label] == [
        ("John Smith", "PERSON"),
        ("$40", "MONEY"),
        ("United Nations", "ORG"),
    ]


def test_the_teacher_reads_english_states_around_their_own_mean():
    class Targets:
        def annotated(self, texts, copies, nlp):
            doc = nlp("a b c")
            doc.user_data["crfae_targets"] = {"states": np.array([[1, 1], [5, 3], [0, 0]], "e")}
            return [doc]

    teacher = TeacherTraining(lang="fi", english=[], targets=Targets(), folder=Path())
    (doc,) = teacher._english_docs
    assert doc.user_data["crfae_targets"]["states"].tolist() == [[-2, 1], [2, 3], [0, 0]]


@pytest.mark.parametrize(
    ("text", "start", "expected"),
    [
        ("Seit dem 3. Mai", 1, "3. Mai"),
        ("Die Bundesbank", 0, "Bundesbank"),
        ("Laut Die Zeit", 1, "Die Zeit"),
        ("Seit dem", 1, ""),
    ],
)
def test_a_german_entity_loses_its_article(text, start, expected):
    doc = spacy.blank("de")(text)
    assert without_opening(doc[start:], GERMAN.never_first).text == expected


@pytest.mark.parametrize(
    ("marked", "found", "expected"),
    [
        ("B-LOC O O", "B-FAC O O", "B-FAC O O"),  # the teacher chooses among the meanings
        ("B-PER I-PER O", "B-ORG O B-DATE", "B-PERSON I-PERSON B-DATE"),
        ("O O O", "B-ORG B-NORP B-GPE", "O B-NORP O"),  # nobody has marked every NORP
        ("O - O", "B-ORG B-ORG O", "O B-ORG O"),  # nor read the second word
        ("B-LOCpart O O", "B-GPE O O", "O O O"),
        ("B-LOCderiv B-OTH O", "B-NORP O O", "B-NORP O O"),
        ("O B-OTH O", "B-MONEY I-MONEY O", "B-MONEY I-MONEY O"),
        ("B-OTH I-OTH O", "B-EVENT B-DATE O", "B-EVENT I-EVENT O"),
        ("B-ORG I-ORG O", "O B-DATE I-DATE", "B-ORG I-ORG O"),
    ],
)
def test_a_teacher_completes_coarser_gold_data(tmp_path, marked, found, expected):
    tags = "PER", "ORG", "LOC", "OTH", "LOCpart", "LOCderiv"
    (path := tmp_path / "gold.conll").write_text("".join(f"a{tag}\tB-{tag}\n" for tag in tags))
    gold, vocab = Gold.read(path, path, GERMAN, ""), spacy.blank("de").vocab
    theirs, tagged, ours = (
        Doc(vocab, words=list("abc"), ents=[tag.strip("-") or None for tag in tags.split()])
        for tags in (marked, found, expected)
    )
    labels = tuple(sorted({one.label_ for one in tagged.ents}))
    values = np.array([[token.ent_type_ == one for one in labels] for token in tagged], "f")
    store_probabilities(tagged, TokenProbabilities(*token_bounds(tagged), values), labels)
    offsets = [[(e.start_char, e.end_char, e.label_) for e in one.ents] for one in (tagged, ours)]
    assert gold.completed(theirs, tagged, offsets[0]) == offsets[1]


def test_gold_data_with_the_finer_labels_keeps_them(tmp_path):
    (path := tmp_path / "gold.conll").write_text("Oslo\tB-GPE\nja\tO\nAlpit\tB-LOC\n")
    assert Gold.read(path, path, FINNISH, "").meanings == {"GPE": ["GPE"], "LOC": ["FAC", "LOC"]}


def test_a_language_without_spacys_vectors_gets_the_encoders(tiny_encoder):
    assert vector_sources("auto", FINNISH) == []
    table = make_table([], FINNISH, ["kala kala vesi", "talo talo"], tiny_encoder)
    assert (table.find(["kala", "talo", "k", "vesi", "z"]) > 0).tolist() == [1, 1, 1, 0, 0]
    assert not np.allclose(*table.decode(table.find(["kala", "talo"])))
    with pytest.raises(InputError, match="too little text"):
        make_table([], FINNISH, ["1 2"], tiny_encoder)

import pytest
import spacy
from spacy.language import Language
from spacy.tokens import DocBin, Span

import spacy_crfae
from spacy_crfae.coverage import annotates
from spacy_crfae.workflow.sources import teacher as distilling


@pytest.fixture
def folder(tmp_path, columns, monkeypatch):
    monkeypatch.chdir(tmp_path)
    teacher = spacy.blank("en")
    names = {"Tomas": "PER", "Zanzibar": "LOC", "Monday": "DATE"}
    patterns = [{"label": label, "pattern": name} for name, label in names.items()]
    teacher.add_pipe("entity_ruler").add_patterns(patterns)
    teacher.to_disk("teacher")
    (tmp_path / "gold.conll").write_text(columns(40, ["PER", "LOC"]))
    (tmp_path / "raw.txt").write_text(
        "".join(f"Zanzibar rained {i} mm Monday.\n\n" for i in range(40))
    )
    return tmp_path


def distill(crfae, *options, status=0):
    fixed = ["--gold", "gold.conll", "-o", "out", "--vectors", "none", "--preset", "baseline"]
    return crfae("distill", "teacher", "raw.txt", *fixed, *options, status=status)


def test_the_student_learns_what_only_the_teacher_knew(crfae, folder):
    distill(crfae, "--steps", 50)
    student = spacy.load("out/model-best")
    assert student.get_pipe("crfae_ner").labels == ("LOC", "PER")
    assert [(e.text, e.label_) for e in student("Zanzibar rained 77 mm.").ents] == [
        ("Zanzibar", "LOC")
    ]


def test_without_gold_the_student_learns_every_label_and_its_score_is_called_agreement(
    crfae, folder
):
    options = ["-o", "out", "--vectors", "none", "--preset", "baseline", "--steps", 40]
    printed = crfae("distill", "teacher", "raw.txt", *options).output
    assert "Set aside as dev: 8 documents" in printed
    assert "agreement with the teacher" in printed
    found = spacy.load("out/model-best")("Zanzibar rained 77 mm Monday.").ents
    assert [(e.text, e.label_) for e in found] == [("Zanzibar", "LOC"), ("Monday", "DATE")]


def test_with_only_a_dev_file_the_student_has_its_labels_and_is_scored_on_it(crfae, folder):
    options = ["-o", "out", "--vectors", "none", "--preset", "baseline", "--steps", 1]
    assert (
        "agreement"
        not in crfae("distill", "teacher", "raw.txt", "--dev", "gold.conll", *options).output
    )
    assert spacy.load("out/model-best").get_pipe("crfae_ner").labels == ("LOC",)


@pytest.mark.parametrize(
    ("text", "message"), [("It rained.", "found no entities"), ("!" * 5_000, "in a row")]
)
def test_text_that_cannot_teach_is_refused(crfae, folder, text, message):
    (folder / "raw.txt").write_text(text)
    assert message in crfae("distill", "teacher", "raw.txt", "-o", "out", status=1).stderr


def test_labelling_resumes_where_it_stopped(crfae, folder, monkeypatch):
    monkeypatch.setattr(distilling, "_CHARACTERS_A_PART", 300)
    write_docs, written = distilling.write_docs, []

    def write_until_full(docs, path):
        written.append(path)
        if len(written) == 3:
            raise OSError("the disk is full")
        write_docs(docs, path)

    monkeypatch.setattr(distilling, "write_docs", write_until_full)
    distill(crfae, "--steps", 1, status=1)
    assert "labelled 40 documents" in distill(crfae, "--steps", 1).output
    assert [written.count(path) for path in dict.fromkeys(written)] == [1, 1, 2, 1]


def test_a_changed_teacher_labels_afresh(folder):
    def label():
        teacher = spacy.load("teacher")
        (doc,) = distilling.label_texts(
            teacher, ["Tomas left Oslo"], folder / "kept", teacher.vocab
        )
        return [span.text for span in doc.ents]

    assert label() == ["Tomas"]
    teacher = spacy.load("teacher")
    teacher.get_pipe("entity_ruler").add_patterns([{"label": "LOC", "pattern": "Oslo"}])
    teacher.to_disk("teacher")
    assert label() == ["Tomas", "Oslo"]


def test_a_teacher_that_lacks_a_label_does_not_teach_that_it_is_absent(crfae, columns, folder):
    (folder / "gold.conll").write_text(columns(40))
    assert "lacks ['DISH']" in distill(crfae, "--steps", 1).output
    *_, last = DocBin().from_disk("out/train.spacy").get_docs(spacy.blank("en").vocab)
    assert [annotates(last, label) for label in ("LOC", "DISH")] == [True, False]


def test_a_teacher_with_none_of_the_labels_is_refused(crfae, columns, folder):
    (folder / "gold.conll").write_text(columns(40, ["DISH"]))
    assert "--map-labels" in distill(crfae, status=1).stderr


@Language.component("declares_nothing_and_abstains")
def declare_nothing_and_abstain(doc):
    if not doc.text.startswith("Zanzibar rained 1"):
        doc.ents = [Span(doc, 0, 1, "LOC")]
    return doc


def test_any_pipeline_can_teach_and_an_abstention_is_not_learnt_as_o(folder):
    teacher = spacy.blank("en")
    teacher.add_pipe("declares_nothing_and_abstains")
    options = {"vectors": "none", "preset": "baseline", "steps": 30, "output": "out"}
    student = spacy_crfae.train(teacher=teacher, raw_text="raw.txt", **options)
    assert [e.text for e in student("Zanzibar rained 12 mm Monday.").ents] == ["Zanzibar"]
    learnt = DocBin().from_disk("out/train.spacy").get_docs(student.vocab)
    assert all(doc.ents for doc in learnt)

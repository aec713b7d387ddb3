from pathlib import Path

import gather_training_data
import pytest
import spacy
import typer
from gather_training_data import extra_sources, main
from spacy.tokens import DocBin

from spacy_crfae.corpus.reading import write_docs


def test_which_presets_get_which_text():
    assert [extra_sources(preset, "auto") for preset in ("accurate", "fast")] == [["news"], []]
    assert extra_sources("fast", "news+social") == ["news", "social"]
    assert extra_sources("accurate", "c++.txt") == ["c++.txt"]
    assert extra_sources("crfae", "news") == []


def test_the_chosen_teacher_is_trained_and_labels_the_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PER", "pattern": "Ida"}])
    write_docs([nlp("Ida left.")], Path("corpus/mine/train.spacy"))
    write_docs([nlp("Ida came.")], Path("corpus/mine/dev.spacy"))
    Path("raw.txt").write_text("We met Ida.")
    taught = []

    def train_teacher(preset, gold, folder, lang, gpu_id):
        taught.append((preset, folder))
        folder.mkdir(parents=True)
        nlp.to_disk(folder / "model-best")

    monkeypatch.setattr(gather_training_data, "train_teacher", train_teacher)
    main("mine", "accurate", "raw.txt", teacher="transformer_large")
    assert taught == [("transformer_large", Path("training/mine/transformer_large"))]
    docs = DocBin().from_disk("training/mine/accurate/train.spacy").get_docs(nlp.vocab)
    assert [[entity.start for entity in doc.ents] for doc in docs] == [[0], [2]]


def test_a_teacher_must_be_a_transformer_preset(capsys):
    with pytest.raises(typer.Exit):
        main("mine", "accurate", "news", teacher="accurate")
    assert "transformer or transformer_large" in "".join(capsys.readouterr())

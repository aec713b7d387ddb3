from contextlib import nullcontext
from dataclasses import replace

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import loop
from spacy.training.initialize import init_nlp

from spacy_crfae.corpus.reading import write_docs
from spacy_crfae.errors import InputError
from spacy_crfae.training.checkpoint import Checkpoint
from spacy_crfae.workflow.job import TrainingData, TrainingJob
from spacy_crfae.workflow.recipe import Recipe

VOCAB = spacy.blank("en").vocab
DOCS = [Doc(VOCAB, ["Ida", "rows", str(i)], ents=["B-PER", "O", "O"]) for i in range(8)]
DATA = TrainingData(train=DOCS, dev=DOCS)


def config_for(steps):
    config = Recipe("baseline", steps=steps).config_for(DOCS)
    config["components"]["crfae_ner"]["model"]["width"] = 8
    config["training"]["eval_frequency"] = steps // 2
    return config


def score_in_turn(monkeypatch, *scores):
    left = list(scores)

    def evaluate():
        if isinstance(score := left.pop(0), Exception):
            raise score
        return score, {"ents_f": score}

    monkeypatch.setattr(loop, "create_evaluation_callback", lambda *_: evaluate)


def test_it_gives_the_weights_that_spacy_train_gives(tmp_path):
    config = config_for(6)
    write_docs(DOCS, tmp_path / "docs.spacy")
    config["paths"].update(dict.fromkeys(["train", "dev"], str(tmp_path / "docs.spacy")))
    TrainingJob(config, DATA, tmp_path / "job", is_bare=True).run()
    loop.train(init_nlp(config), tmp_path)
    assert {path.name for path in (tmp_path / "job").iterdir()} == {"model-best", "model-last"}
    for name in ("model-best/crfae_ner/model", "model-last/crfae_ner/model"):
        assert (tmp_path / "job" / name).read_bytes() == (tmp_path / name).read_bytes()


@pytest.mark.parametrize("scores", [(0.1, 0.0, 0.05), (0.0, 0.0, 0.0)])
def test_a_training_that_never_beats_step_0_fails_and_replaces_nothing(
    tmp_path, monkeypatch, scores
):
    score_in_turn(monkeypatch, *scores)
    (tmp_path / "model-best").write_text("old")
    with pytest.raises(InputError, match="learnt nothing: in 100 steps"):
        TrainingJob(config_for(100), DATA, tmp_path, overwrite=True).run()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"model-best": "old"}


@pytest.mark.parametrize(("best", "is_kept"), [(0.28, True), (0.1, False)])
def test_a_weak_base_need_not_be_beaten_on_a_small_dev(tmp_path, monkeypatch, best, is_kept):
    TrainingJob(config_for(2), DATA, tmp_path / "base").run()
    (config := config_for(100))["paths"]["base"] = str(tmp_path / "base" / "model-best")
    score_in_turn(monkeypatch, 0.3, best, 0.05)
    with nullcontext() if is_kept else pytest.raises(InputError, match="learnt nothing"):
        TrainingJob(config, DATA, tmp_path / "next").run()
    assert (tmp_path / "next" / "model-best").exists() == is_kept


def test_a_trial_of_a_few_steps_that_learns_nothing_gets_a_warning(tmp_path, monkeypatch, capsys):
    score_in_turn(monkeypatch, 0.1, 0.0, 0.0)
    TrainingJob(config_for(2), DATA, tmp_path).run()
    assert "Warning: Training learnt nothing" in capsys.readouterr().err


@pytest.mark.parametrize(("is_dev_seen", "best"), [(False, (0.8, 1)), (True, (0.7, 2))])
def test_step_0_is_never_kept_and_a_seen_dev_chooses_nothing(
    tmp_path, monkeypatch, is_dev_seen, best
):
    score_in_turn(monkeypatch, 0.9, 0.8, 0.7)
    assert (
        TrainingJob(config_for(2), replace(DATA, is_dev_seen=is_dev_seen), tmp_path).run().best
        == best
    )
    assert spacy.load(tmp_path / "model-best").meta["performance"]["ents_f"] == pytest.approx(
        best[0]
    )


def test_patience_counts_from_the_best_step_after_0(tmp_path, monkeypatch):
    score_in_turn(monkeypatch, 0.9, 0.5, 0.6, 0.5, 0.5, 0.9)
    config = config_for(10)
    config["training"].update(eval_frequency=1, patience=2)
    assert TrainingJob(config, DATA, tmp_path).run().progress.steps == [0, 1, 2, 3, 4]


def test_a_diverged_training_keeps_the_earlier_model_and_its_own_best(tmp_path, monkeypatch):
    score_in_turn(monkeypatch, 0.1, 0.5, FloatingPointError("The loss is not finite."))
    (tmp_path / "model-best").write_text("old")
    with pytest.raises(InputError, match=r"not finite.*unfinished-training"):
        TrainingJob(config_for(2), DATA, tmp_path, overwrite=True).run()
    assert (tmp_path / "model-best").read_text() == "old"
    (best,) = tmp_path.glob("unfinished-training/*/model-best")
    assert spacy.load(best).meta["performance"]["ents_f"] == 0.5


def test_a_fine_tuned_encoder_resumes_too(tmp_path, monkeypatch, tiny_encoder):
    config = Recipe("transformer", steps=4).config_for(DOCS)
    config["components"]["crfae_ner"]["model"]["base"]["base"]["tok2vec"].update(
        name=tiny_encoder, window=16, fine_tune=True
    )
    taken, write = [], Checkpoint.write

    def write_and_stop_once(checkpoint, path):
        write(checkpoint, path)
        taken.append(checkpoint.optimizer)
        if len(taken) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "write", write_and_stop_once)
    with pytest.raises(KeyboardInterrupt):
        TrainingJob(config, DATA, tmp_path / "stopped").run()
    for name in ("stopped", "whole"):
        TrainingJob(config, DATA, tmp_path / name).run()
    assert len(taken) == 10
    assert taken[4] == taken[9]


def test_a_wrong_setting_is_named_and_leaves_nothing(tmp_path):
    config = config_for(2)
    config["components"]["crfae_ner"]["drop_out"] = 0.1
    with pytest.raises(InputError, match=r"(?s)config cannot be used.*drop_out"):
        TrainingJob(config, DATA, tmp_path / "out").run()
    assert not list(tmp_path.iterdir())

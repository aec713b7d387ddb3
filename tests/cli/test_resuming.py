"""Training commands that are stopped, and then run again."""

import shutil
import signal
from pathlib import Path

import pytest
import spacy
import srsly
from filelock import FileLock

from spacy_crfae.training.checkpoint import Checkpoint
from spacy_crfae.workflow import teaching

OPTIONS = "--dev dev.conll --steps 10"
NEW_MODEL = "--vectors none --preset baseline"
COMMANDS = {
    "train": f"train train.conll {OPTIONS} {NEW_MODEL}",
    "distill": f"distill base raw.txt --gold train.conll {OPTIONS} {NEW_MODEL}",
    "teach": f"teach base train.conll {OPTIONS} --annotates LOC",
    "experiment": f"experiment xiao-sac --train train.conll --test dev.conll {OPTIONS} "
    "--vectors none --seeds 1 --only sac --settings paper --keep-models "
    "--set training.eval_frequency=2",
}
TRAIN = [*COMMANDS["train"].split(), "-o", "out"]


class Killed(BaseException):
    """Like a kill, this gives the job no chance to publish anything."""


def kill():
    raise Killed


def press_ctrl_c():
    raise KeyboardInterrupt


def terminate():
    signal.raise_signal(signal.SIGTERM)


@pytest.fixture(autouse=True)
def folder(tmp_path, columns, trained, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.conll").write_text(columns(60, ["PER", "LOC"]))
    Path("dev.conll").write_text(columns(8, ["PER", "LOC"], seed=1))
    Path("raw.txt").write_text("Tomas flew to Lima.\n\nNobody saw Oduya.")
    Path("base").symlink_to(trained[0] / "model-best")
    # Each evaluation of `teach` tags its general text, which takes most of the time.
    texts = teaching.general_texts
    monkeypatch.setattr(teaching, "general_texts", lambda _, **part: texts(200, **part))


@pytest.fixture
def stops(monkeypatch):
    """What is put here by step is called once, when that step's checkpoint has been written."""
    planned, write = {}, Checkpoint.write

    def write_and_stop(checkpoint, path):
        write(checkpoint, path)
        planned["last"] = checkpoint
        planned.pop(checkpoint.progress.step, list)()

    monkeypatch.setattr(Checkpoint, "write", write_and_stop)
    return planned


def weights(folder):
    (path,) = Path(folder).glob("**/model-best/crfae_ner/model")
    return path.read_bytes()


@pytest.mark.parametrize("name", COMMANDS)
def test_a_killed_training_ends_as_one_that_never_stopped(crfae, stops, name):
    crfae(*COMMANDS[name].split(), "-o", "whole")
    whole, stops[4] = stops["last"], kill
    with pytest.raises(Killed):
        crfae(*COMMANDS[name].split(), "-o", "out")
    assert "Resuming from step 4." in crfae(*COMMANDS[name].split(), "-o", "out").stdout
    assert stops["last"].progress.scores == whole.progress.scores
    assert stops["last"].weights == whole.weights
    assert weights("out") == weights("whole")
    assert not list(Path("out").rglob("unfinished-training"))


@pytest.mark.parametrize(("stop", "status"), [(press_ctrl_c, 130), (terminate, 143)])
def test_a_stopped_training_leaves_its_best_model_and_goes_on(crfae, stops, stop, status):
    stops[6] = stop
    assert "best model so far is out/model-best" in crfae(*TRAIN, status=status).stderr
    nlp = spacy.load("out/model-best")
    assert nlp.meta["performance"]["ents_f"] == pytest.approx(
        max(stops["last"].progress.scores[1:])
    )
    assert nlp.get_pipe("crfae_ner").temperature != 1
    stops[10] = stop  # when nothing is left to train
    assert "Resuming from step 6." in crfae(*TRAIN, status=status).stdout
    assert "Resuming from step 10." in crfae(*TRAIN).stdout
    assert srsly.read_json("out/metrics.json")["ents_f"] == pytest.approx(
        max(stops["last"].progress.scores[1:])
    )


def test_a_stopped_training_leaves_an_earlier_model_alone(crfae, stops, trained):
    shutil.copytree(trained[0], "out")
    stops[2] = press_ctrl_c
    said = crfae(*TRAIN, "--overwrite", status=130).stderr
    (side,) = Path("out/unfinished-training").glob("*/model-best")
    assert f"best model so far is {side}" in said
    assert spacy.load(side).pipe_names == ["crfae_ner"]
    assert Path("out/model-best/crfae_ner/model").read_bytes() == weights(trained[0])
    assert "already holds" in crfae(*TRAIN, status=1).stderr


def test_other_settings_or_data_neither_resume_nor_destroy_a_stopped_training(
    crfae, stops, columns
):
    stops[8] = press_ctrl_c
    crfae(*TRAIN, status=130)
    assert "stopped training that has other" in crfae(*TRAIN, "--seed", 1, status=1).stderr
    Path("other.conll").write_text(columns(60, ["PER", "LOC"], seed=2))
    other = crfae("train", "other.conll", *TRAIN[2:], "--overwrite", "--steps", 10)
    assert "Resuming" not in other.stdout
    assert "is from an unfinished training with other data" in other.stderr
    assert "Resuming from step 8." in crfae(*TRAIN, "--overwrite").stdout


def test_a_damaged_checkpoint_and_a_second_command_are_refused(crfae, stops):
    stops[0] = kill
    with pytest.raises(Killed):
        crfae(*TRAIN)
    with FileLock("out/unfinished-training/.lock"):
        assert "another command is training" in crfae(*TRAIN, status=1).stderr
    (checkpoint,) = Path("out").glob("*/*/checkpoint")
    checkpoint.write_bytes(checkpoint.read_bytes()[:999])
    assert f"{checkpoint}: this checkpoint is damaged" in crfae(*TRAIN, status=1).stderr

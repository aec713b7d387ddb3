from pathlib import Path

import pytest
import spacy

from spacy_crfae import libraries
from spacy_crfae.cli.terminal import escaping_control_characters


@pytest.fixture(autouse=True)
def folder(tmp_path, columns, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.conll").write_text(columns(5))
    Path("page.html").symlink_to("a.conll")
    Path("b.txt").write_text("Mira rows")
    Path("b.ann").write_text("T1\tPER 0 4\tMira\n")
    Path("v.npz").write_text("a table")
    spacy.blank("xx").to_disk("model")
    Path("out/model-best").mkdir(parents=True)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evaluate model a.conll -o a.conll", "would change a.conll"),
        ("evaluate model a.conll -o model/meta.json", "would change model"),
        ("evaluate model b.ann -o b.txt", "would change b.txt"),
        ("config fast --train a.conll -o model/../a.conll", "would change a.conll"),
        ("vectors b.txt v.npz -o v.npz", "would change v.npz"),
        ("report model a.conll -o page.html", "would change a.conll"),
        ("benchmark model a.conll -o a.conll", "would change a.conll"),
        ("distill model b.txt --gold a.conll -o out --labelled model", "would change model"),
        ("distill out/model-best b.txt --gold a.conll -o out --overwrite", "would change out"),
        ("train a.conll -o out --vectors out/model-best --overwrite", "would change out"),
        ("annotate model b.txt model/parts", "would change model"),
        ("suggest model b.txt -o s3://bucket/out", "s3://bucket/out is a URI"),
        ("train a.conll -o s3://bucket/out", "s3://bucket/out is a URI"),
        ("train gs://bucket/a.conll -o out", "gs://bucket/a.conll is a URI"),
        ("evaluate s3://bucket/model a.conll", "s3://bucket/model is a URI"),
    ],
)
def test_no_command_writes_over_an_input_or_takes_a_uri(crfae, line, cause):
    before = files()
    assert cause in crfae(*line.split(), status=1).stderr
    assert files() == before


def test_control_characters_in_labels_and_paths_are_escaped(crfae):
    Path("c.jsonl").write_text('{"text": "Mira", "label": [[0, 4, "A\\u001b]0;x\\u0007"]]}')
    assert "A\\x1b]0;x\\x07 1" in crfae("convert", "c.jsonl", "c.spacy").stdout
    assert "a\\x1bc\\r: no such" in crfae("check", "a\x1bc\r", status=1).stderr


def test_only_a_progress_bar_may_move_the_cursor(capsys):
    with escaping_control_characters():
        print("\rbar", "\x1b[A", "\x1b[31mred\x1b[0m\x1b[A\r\u202e\tü", sep="")
    assert capsys.readouterr().out == "\rbar\x1b[A\\x1b[31mred\\x1b[A\\r\\u202e\tü\n"


COMMANDS = {
    "train": "a.conll -o new",
    "distill": "model b.txt --gold a.conll -o new",
    "teach": "model a.conll --annotates PER -o new",
    "experiment": "methods --train a.conll -o new",
    "report": "model a.conll",
    "evaluate": "model a.conll",
    "calibrate": "model a.conll",
    "annotate": "model b.txt new",
}


def refusal(crfae, name, flags=""):
    """The one line that the command prints, before it has done anything."""
    before = set(Path().iterdir())
    result = crfae(name, *COMMANDS[name].split(), *flags.split(), status=1)
    assert (result.stdout, set(Path().iterdir())) == ("", before)
    (line,) = result.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("name", "flags", "library"),
    [
        *((name, "", "torch") for name in ("train", "distill", "teach", "experiment")),
        ("experiment", "", "scipy"),
        ("experiment", "--ray local", "ray"),
        ("report", "", "matplotlib"),
        ("evaluate", "--gpu-id 0", "torch"),
        ("annotate", "--gpu-id 0", "torch"),
        ("annotate", "--ray local", "ray"),
    ],
)
def test_a_missing_library_gets_one_line(crfae, monkeypatch, name, flags, library):
    monkeypatch.setattr(libraries, "is_installed", lambda one: one != library)
    assert refusal(crfae, name, flags).startswith(f"Error: {library} is needed to")


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"calibrate"}))
def test_an_unusable_gpu_gets_one_line(crfae, name):
    assert "--gpu-id 99 cannot be used" in refusal(crfae, name, "--gpu-id 99")


@pytest.mark.parametrize("name", ["distill", "report", "evaluate", "calibrate"])
def test_a_language_that_contradicts_the_model_is_refused(crfae, name):
    assert "own tokenizer is for xx" in refusal(crfae, name, "--lang de")


def test_the_models_own_language_is_accepted(crfae):
    assert "Surface F1" in crfae("evaluate", "model", "a.conll", "--lang", "xx").stdout


def test_code_that_cannot_be_run_gets_one_line(crfae):
    assert "absent.py: this code cannot" in refusal(crfae, "evaluate", "--code absent.py")

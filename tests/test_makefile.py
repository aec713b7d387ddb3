"""What `make` would run on other machines. Nothing is installed."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


@pytest.fixture
def planned(tmp_path):
    def plan(*arguments, card="", python="3.12.1"):
        (programs := tmp_path / ".venv" / "bin").mkdir(parents=True, exist_ok=True)
        for name, answer in {"nvidia-smi": card, "python": f"Python {python}"}.items():
            (programs / name).write_text(f"#!/bin/sh\necho '{answer}'\n")
            (programs / name).chmod(0o755)
        for name in ("Makefile", "pyproject.toml", "setup.py"):
            shutil.copy(Path(__file__).parents[1] / name, tmp_path)
        path = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        command = ["make", "--dry-run", *arguments]
        result = subprocess.run(command, cwd=tmp_path, env=path, capture_output=True, text=True)
        return result.stdout + result.stderr

    return plan


@pytest.mark.parametrize(
    ("card", "extra"),
    [
        ("580.65.06, 9.0\n580.65.06, 6.1", "cuda13"),
        ("550.54.15, 8.6", "cuda12"),
        ("580.65.06, 7.0", "cuda12"),
        ("580.65.06, 6.1", None),
        ("470.256.02, 7.5", None),
        ("NVIDIA-SMI has failed because it could not communicate with the driver", None),
    ],
)
def test_a_usable_card_gets_its_cupy_and_is_trained_and_tested_on(planned, card, extra):
    commands = planned("run", "test", card=card)
    assert [name for name in ("cuda12", "cuda13") if name in commands] == [extra] * bool(extra)
    for words in ("--vars.gpu 0", "--require-gpu"):
        assert (words in commands) == bool(extra)
    assert ("whl/cpu" in commands) == (not extra)


def test_a_card_can_be_left_alone(planned):
    assert "gpu" not in planned("run", "CUDA=", card="580.65.06, 9.0")


def test_python_3_10_runs_without_the_extras_that_it_cannot_install(planned):
    assert "transformers" in planned("run")
    commands = planned("run", python="3.10.12")
    assert "project run all" in commands
    assert "transformers" not in commands
    assert "tests need Python 3.11" in planned("test", python="3.10.12")

"""Install the last commit in each way that users do, into empty environments, and use it there."""

import os
import shlex
import subprocess
import sys
import tempfile
import venv
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

ROOT = Path(__file__).resolve().parents[1]
ROUTES = ("wheel", "sdist", "git", "no-compiler")
SLOW_WARNING = "without its compiled kernels"
TAG = """
import spacy
doc = spacy.load("en_check")("Ada Lovelace wrote to Charles Babbage from London.")
assert doc.ents and all(0 < entity._.crfae_score <= 1 for entity in doc.ents), doc.ents
print(doc.ents)
"""
TIME_BLANK = """
import time, spacy
started = time.process_time()
spacy.blank("en")
print(time.process_time() - started)
"""


def run(folder: Path, *command: object, **settings: str) -> str:
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    words = list(map(str, command))
    result = subprocess.run(
        words,
        cwd=folder,
        env=environment | settings,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if result.returncode:
        sys.exit(f"{result.stdout[-4000:]}\nFailed: {shlex.join(words)}")
    return result.stdout


def check(route: str, target: object, folder: Path, torch: str) -> None:
    venv.create(folder / "env", with_pip=True)
    python = folder / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    install = [python, "-m", "pip", "install"]
    run(folder, *install, "--no-deps", *shlex.split(torch))
    has_kernels = route != "no-compiler"
    run(folder, *install, target, **({} if has_kernels else {"CC": "no-such-compiler"}))

    data, spacy = ROOT / "assets" / "starter" / "train.conll", [python, "-m", "spacy"]
    run(folder, *spacy, "crfae", "train", data, "--steps", 250, "--output", "model")
    run(folder, *install, "build")
    run(folder, *spacy, "package", "model/model-best", ".", "--name", "check", "--build", "wheel")
    run(folder, *install, "--no-index", *folder.glob("en_check-*/dist/*.whl"))
    printed = run(folder, python, "-c", TAG)
    if printed.count(SLOW_WARNING) != (0 if has_kernels else 1):
        sys.exit(f"{route}: expected {'no' if has_kernels else 'one'} warning in:\n{printed}")
    print(f"{route}: trained, packaged, and found {printed.splitlines()[-1]}", flush=True)

    if route == "wheel":
        present = blank_seconds(folder, python)
        run(folder, python, "-m", "pip", "uninstall", "--yes", "spacy-crfae")
        print(f"It adds {1000 * (present - blank_seconds(folder, python)):.0f} ms to spacy.blank.")


def blank_seconds(folder: Path, python: Path) -> float:
    return min(float(run(folder, python, "-c", TIME_BLANK)) for _ in range(5))


def main(
    routes: Annotated[list[str] | None, typer.Argument(help=", ".join(ROUTES))] = None,
    torch: Annotated[
        str, typer.Option(help="What pip installs first. By default, this environment's torch.")
    ] = f"torch=={version('torch').partition('+')[0]}",
) -> None:
    if not set(routes or []) <= set(ROUTES):
        raise typer.BadParameter(f"The routes are {', '.join(ROUTES)}.")
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        run(work, "git", "clone", ROOT, "clone")
        run(work, sys.executable, "-m", "build", "clone", "--outdir", "dist")
        (wheel,), (sdist,) = work.glob("dist/*.whl"), work.glob("dist/*.tar.gz")
        url = f"git+{(work / 'clone').as_uri()}"
        # pip never reuses a wheel that it built from a branch, as it might one from the sdist.
        targets = {"wheel": wheel, "sdist": sdist, "git": url, "no-compiler": url}
        for route in routes or ROUTES:
            with tempfile.TemporaryDirectory(dir=work) as folder:
                check(route, targets[route], Path(folder), torch)


if __name__ == "__main__":
    typer.run(main)

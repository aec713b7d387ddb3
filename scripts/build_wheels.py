"""Build the wheels of both distributions and of the ready pipelines.

The slim distribution's wheel is the full one with other metadata.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

ROOT = Path(__file__).resolve().parents[1]
# What prediction does not need, and the extras that would bring it back.
_LEFT_OUT = re.compile(
    r"^(Requires-Dist: (torch|scikit-learn|scipy|seqeval|matplotlib)\b.*"
    r"|Requires-Dist: (linkify-it-py|phonenumbers|python-stdnum)\b.*"
    r"|Provides-Extra: (cuda1[23]|pretrained|transformers|test)"
    r'|Requires-Dist: .*extra == "(cuda1[23]|pretrained|transformers|test)")\n',
    re.MULTILINE,
)


def run_module(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True)


def slim_metadata(metadata: str) -> str:
    header, _, description = metadata.partition("\n\n")
    header = header.replace("\nName: spacy-crfae\n", "\nName: spacy-crfae-slim\n")
    return _LEFT_OUT.sub("", f"{header}\n") + f"\n{description}"


def write_slim_wheel(full: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        run_module("wheel", "unpack", full, "--dest", scratch)
        (info,) = Path(scratch).glob("*/*.dist-info")
        metadata = info / "METADATA"
        metadata.write_text(slim_metadata(metadata.read_text("utf-8")), "utf-8")
        # From this file `spacy package` would add the slim distribution to the requirements of a
        # pipeline that already names the full one.
        (info / "top_level.txt").unlink()
        info.rename(info.with_name(info.name.replace("spacy_crfae", "spacy_crfae_slim")))
        run_module("wheel", "pack", info.parent, "--dest-dir", folder)


def main(
    output: Annotated[Path, typer.Argument()] = ROOT / "dist",
    build: Annotated[bool, typer.Option(help="Without it, OUTPUT holds the full wheels.")] = True,
) -> None:
    if build:
        run_module("build", ROOT, "--outdir", output)  # through the sdist, so that it is checked
        for package in sorted(ROOT.glob("pipelines/*/pyproject.toml")):
            run_module("build", package.parent, "--wheel", "--outdir", output)
    for full in sorted(output.glob("spacy_crfae-*.whl")):
        write_slim_wheel(full, output)


if __name__ == "__main__":
    typer.run(main)

"""Train on a card with plain `spacy train`, and then run the GPU benchmark, on the starter corpus.

That corpus is too small for the benchmark's figures to mean much. --gpu-id -1 uses the CPU.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import typer

ROOT = Path(__file__).resolve().parents[1]
VECTORS = "en_crfae_core"


def run_module(*arguments: object) -> None:
    if status := subprocess.call([sys.executable, "-m", *map(str, arguments)], cwd=ROOT):
        sys.exit(status)


def main(gpu_id: int = 0, steps: int = 200) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, device = Path(scratch), ["--gpu-id", gpu_id]
        for split in ("train", "dev", "test"):
            source = ROOT / "assets" / "starter" / f"{split}.conll"
            run_module("spacy", "crfae", "convert", source, folder / f"{split}.spacy")
        train, dev, config = folder / "train.spacy", folder / "dev.spacy", folder / "config.cfg"
        fitting = ["--train", train, "--steps", steps, "--output", config]
        run_module("spacy", "crfae", "config", "crfae", *fitting)
        paths = ["--paths.train", train, "--paths.dev", dev, "--paths.vectors", VECTORS]
        run_module("spacy", "train", config, *device, *paths, "--output", folder / "trained")
        sizes = ["--steps", steps, "--rival-steps", steps, "--rival", "efficiency"]
        places = ["--vectors", VECTORS, "--output", folder / "benchmark"]
        run_module("benchmarks", "gpu", folder, *device, *sizes, *places)


if __name__ == "__main__":
    typer.run(main)

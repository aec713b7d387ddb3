"""Train by the config in training/CORPUS/PRESET, as `spacy train` does. A stopped run resumes."""

from pathlib import Path

import typer
from run_command import given_arguments
from spacy.util import load_config

from spacy_crfae.cli.group import reporting_errors
from spacy_crfae.cli.options import GpuId, Seed, VectorsMb
from spacy_crfae.cli.overrides import overrides_from_environment
from spacy_crfae.workflow.output import CONFIG, DEV, METRICS, TRAIN
from spacy_crfae.workflow.train import train

app = typer.Typer()


@app.command()
@reporting_errors
def main(
    corpus: str, preset: str, vectors_mb: VectorsMb = None, seed: Seed = 0, gpu_id: GpuId = -1
) -> None:
    folder = Path("training", corpus, preset)
    overrides = {"paths.vectors": "vectors/table.npz", "system.seed": seed}
    config = load_config(folder / CONFIG, overrides=overrides | overrides_from_environment())
    if vectors_mb is not None:
        config["initialize"]["components"]["crfae_ner"]["vectors_mb"] = vectors_mb
    dev = Path("corpus", corpus, DEV)
    train(folder / TRAIN, dev=dev, config=config, output=folder, gpu_id=gpu_id, overwrite=True)
    (folder / METRICS).unlink()  # those of dev; the project keeps that name for the test scores


if __name__ == "__main__":
    app(given_arguments())

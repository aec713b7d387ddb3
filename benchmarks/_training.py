"""Configs for a converted corpus, such as corpus/conll2003, and training by them."""

import time
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.cli.init_config import init_config
from thinc.api import Config

import spacy_crfae
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.workflow.output import METRICS
from spacy_crfae.workflow.recipe import Recipe, find_vectors

CURVE = "curve.jsonl"


def preset_config(preset: str, data: Path, vectors: str, steps: int | None = None) -> Config:
    choices = Recipe(preset, vectors=find_vectors(vectors, "en"), steps=steps)
    config = choices.config_for(read_docs(data / "train.spacy", spacy.blank("en")))
    config["paths"].update({split: str(data / f"{split}.spacy") for split in ("train", "dev")})
    return config


def stock_config(data: Path, lang: str, optimize: str) -> Config:
    """Return what `spacy init config` writes, set to read the project's corpus and downloads."""
    config = init_config(lang=lang, pipeline=["ner"], optimize=optimize)
    if name := config["paths"]["vectors"]:
        config["paths"]["vectors"] = f"downloads/{name}-3.8.0"
    for split in ("train", "dev"):
        config["paths"][split] = str(data / f"{split}.spacy")
        config["corpora"][split] = {
            "@readers": "spacy-crfae.Corpus.v1",
            "path": f"${{paths.{split}}}",
        }
    return config


def train_with_curve(config: Config, folder: Path, gpu_id: int = -1) -> list[dict[str, Any]]:
    """Save and return each evaluation's step, dev F1, and CPU time since Python started."""
    start_up = time.process_time()
    train, dev = (config["paths"][split] for split in ("train", "dev"))
    spacy_crfae.train(train, dev=dev, config=config, output=folder, gpu_id=gpu_id, overwrite=True)
    metrics: Any = srsly.read_json(folder / METRICS)
    points = zip(*map(metrics["evaluations"].get, ["steps", "scores", "cpu_seconds"]), strict=True)
    curve = [{"step": i, "dev_f": f, "cpu_seconds": start_up + cost} for i, f, cost in points]
    srsly.write_jsonl(folder / CURVE, curve)
    return curve

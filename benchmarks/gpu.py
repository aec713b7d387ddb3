"""Train a preset and spaCy's `ner` on one card, and time their training and tagging.

The project workflow must have converted the corpus and built the vectors. --gpu-id -1 runs the
same code on the CPU.
"""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
import torch
from spacy.scorer import get_ner_prf
from spacy.training import Example
from thinc.api import Config

from benchmarks._training import preset_config, stock_config, train_with_curve
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.evaluation.loading import use_gpu


@dataclass(frozen=True)
class Measured:
    curve: list[dict[str, Any]]
    training_seconds: float
    test_f: float
    words_per_second: float

    def time_to(self, dev_f1: float) -> str:
        """Take the share of the steps for the share of the time, set-up included."""
        for point in self.curve:
            if 100 * point["dev_f"] >= dev_f1:
                seconds = self.training_seconds * point["step"] / max(self.curve[-1]["step"], 1)
                return f"dev F1 reached {dev_f1:g} at step {point['step']:,}, near {seconds:,.0f} s"
        return f"dev F1 never reached {dev_f1:g}"


def measure(config: Config, data: Path, folder: Path, gpu_id: int) -> Measured:
    started = time.perf_counter()
    curve = train_with_curve(config, folder, gpu_id)
    training_seconds = time.perf_counter() - started

    nlp = spacy.load(folder / "model-best")
    dev, test = (
        [make_example(nlp, doc) for doc in read_docs(data / f"{split}.spacy", nlp)]
        for split in ("dev", "test")
    )
    list(nlp.pipe(example.predicted for example in dev[:5]))  # CUDA compiles kernels on first use
    started = time.perf_counter()
    docs = list(nlp.pipe(example.predicted for example in test))
    rate = sum(map(len, docs)) / (time.perf_counter() - started)
    scores = get_ner_prf(list(map(Example, docs, (example.reference for example in test))))
    return Measured(curve, training_seconds, scores["ents_f"], rate)


def main(
    data: Path,
    preset: str = "fast",
    gpu_id: int = 0,
    mixed_precision: bool = False,
    vectors: str = "vectors/table.npz",
    steps: int | None = None,
    rival: str = "accuracy",
    rival_steps: int | None = None,
    output: Path = Path("training/gpu"),
    dev_f1: float = 94.0,
) -> None:
    """DATA is a folder such as corpus/conll2003. --rival is accuracy or efficiency."""
    use_gpu(gpu_id)
    ours, theirs = preset_config(preset, data, vectors, steps), stock_config(data, "en", rival)
    if rival_steps:
        theirs["training"].update(max_steps=rival_steps, eval_frequency=min(rival_steps, 200))
    ours["components"]["crfae_ner"]["mixed_precision"] = mixed_precision
    configs = {preset: ours, "ner": theirs}
    results = {name: measure(one, data, output / name, gpu_id) for name, one in configs.items()}
    print(f"On {torch.cuda.get_device_name(gpu_id) if gpu_id >= 0 else 'the CPU'}:")
    for name, one in results.items():
        ratio = one.words_per_second / results["ner"].words_per_second
        print(
            f"{name}: trained in {one.training_seconds:,.0f} s to test F1 {100 * one.test_f:.2f}",
            one.time_to(dev_f1),
            f"{one.words_per_second:,.0f} words/s, {ratio:.2f} times ner's",
            sep="; ",
        )

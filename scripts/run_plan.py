"""Run PLAN on a converted CORPUS, in LANG, on GPU_ID. Further options go to the command."""

import sys

from spacy.cli import app

import spacy_crfae.cli  # noqa: F401  (adds the commands)

if __name__ == "__main__":
    plan, corpus, lang, gpu_id, *options = sys.argv[1:]
    app(
        [
            *("crfae", "experiment", plan, f"--corpus={corpus}", f"--lang={lang}"),
            *(f"--{split}=corpus/{corpus}/{split}.spacy" for split in ("train", "dev", "test")),
            *("--vectors=vectors/table.npz", f"--output=results/experiments/{corpus}"),
            *(f"--gpu-id={gpu_id}", *options),
        ]
    )

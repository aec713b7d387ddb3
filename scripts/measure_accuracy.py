"""Run the project's `score` workflow for one corpus, preset and seed, and record it in results/.

Further arguments, such as --vars.data_dir DIR, go to `spacy project run`.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from gather_training_data import extra_sources
from run_records import write_record
from spacy.util import load_config


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("preset")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--extra-text", choices=["auto", "none", "news", "news+social"], default="auto"
    )
    run, others = parser.parse_known_args()
    overrides = [
        f"--vars.corpus={run.corpus}",
        f"--vars.config={run.preset}",
        f"--vars.seed={run.seed}",
        f"--vars.extra_text={run.extra_text}",
    ]
    started = time.monotonic()
    workflow = [sys.executable, "-m", "spacy", "project", "run", "score", "."]
    if status := subprocess.call(workflow + overrides + others):
        sys.exit(status)
    folder = Path("training", run.corpus, run.preset)
    write_record(
        folder,
        corpus=run.corpus,
        system="+".join([run.preset, *extra_sources(run.preset, run.extra_text)]),
        seed=run.seed,
        started=started,
        steps=load_config(folder / "config.cfg")["training"]["max_steps"],
    )


if __name__ == "__main__":
    main()

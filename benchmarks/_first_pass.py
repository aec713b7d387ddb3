"""Times first passes for `from_text`. It imports only spaCy, so any release's Python can run it.

It reads a list of trials as JSON, and prints each one's seconds on the clock and of CPU time.
"""

import gc
import json
import sys
import time
from typing import Any

import spacy


def time_trial(model: str, texts: list[str], settings: dict[str, Any]) -> tuple[float, float]:
    """The pipeline is loaded afresh, so its vocabulary and every cache start empty."""
    if model.startswith("blank:"):
        nlp = spacy.blank(model.removeprefix("blank:"), **settings)
    else:
        nlp = spacy.load(model, **settings)
    gc.collect()
    clock, cpu = time.perf_counter(), time.process_time()
    for _ in nlp.pipe(texts):
        pass
    return time.perf_counter() - clock, time.process_time() - cpu


if __name__ == "__main__":
    print(json.dumps([time_trial(*trial) for trial in json.load(sys.stdin)]))

"""Measure the speed and peak memory of `annotate`, by workers and by the amount of input.

Each measurement is of a whole command, start-up included. The input is copies of DATA's documents.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import spacy
import srsly

from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.evaluation.speed import ONE_THREAD
from spacy_crfae.scale.folder import OutputFolder, digest_files

WAYS = ("--workers 1", "--workers 2", "--ray local --workers 1", "--ray local --workers 2")
SCALES = (1, 10)


def measure(model: str, source: Path, output: Path, way: str) -> tuple[float, float]:
    """Return the seconds taken, and the resident MB of the largest process."""
    command = [sys.executable, "-m", "spacy", "crfae", "annotate", model, source, output]
    started, peak = time.monotonic(), 0
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen([*command, *way.split()], env=os.environ | ONE_THREAD, **streams) as job:
        while job.poll() is None:
            with suppress(psutil.Error):  # one has just ended
                processes = [job, *job.children(recursive=True)]
                peak = max(peak, *(process.memory_info().rss for process in processes))
            time.sleep(0.25)
    if job.returncode:
        sys.exit(f"`annotate {way}` failed with status {job.returncode}.")
    return time.monotonic() - started, peak / 1e6


def main(model: str, data: Path, copies: int = 10, only_two_workers: bool = False) -> None:
    """With --only-two-workers, just the larger input is timed, on two processes and on Ray."""
    texts = [doc.text for doc in read_docs(data, spacy.blank("xx"))]
    with tempfile.TemporaryDirectory() as temporary:
        for scale in SCALES[only_two_workers:]:
            source, digests = Path(temporary, f"{scale}.jsonl"), set()
            records = enumerate(texts * copies * scale)
            srsly.write_jsonl(source, ({"id": number, "text": text} for number, text in records))
            for way in WAYS[1::2] if only_two_workers else WAYS:
                output = OutputFolder(folder := Path(temporary, f"{scale}{way}"), "jsonl")
                seconds, megabytes = measure(model, source, folder, way)
                parts = sorted(folder.glob("part-*"))
                digests.add(digest_files((path.name, path) for path in parts))
                words = sum(output.read_receipt(number).words for number in range(len(parts)))
                figures = f"{seconds:.1f} s, {words / seconds:,.0f} words/s, {megabytes:.0f} MB"
                print(f"{words:,} words, {way}: {figures}", flush=True)
            if len(digests) > 1:
                sys.exit("The outputs differ.")
    print("All ways gave the same bytes.")

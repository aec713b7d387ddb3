"""The small records under results/, one for each run behind the table in docs/results.md."""

import resource
import sys
import time
from pathlib import Path
from typing import Any

import srsly

from spacy_crfae.atomic import atomic_output

RESULTS = Path(__file__).parents[1] / "results"
FORMAT = 1


def write_record(
    folder: Path, *, corpus: str, system: str, seed: int, started: float, **details: Any
) -> None:
    """`folder` holds the run's model-best, and its metrics.json from the test set."""
    test: Any = srsly.read_json(folder / "metrics.json")
    meta: Any = srsly.read_json(folder / "model-best" / "meta.json")
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    bytes_a_unit = 1 if sys.platform == "darwin" else 1024
    record = {
        "format": FORMAT,
        "corpus": corpus,
        "system": system,
        "seed": seed,
        **details,
        "dev_f": meta["performance"]["ents_f"],
        **{f"test_{key}": test[f"ents_{key}"] for key in ("p", "r", "f", "surface_f")},
        "test_calibration_error": test["ents_calibration_error"],
        "minutes": (time.monotonic() - started) / 60,
        "cpu_minutes": sum(usage.ru_utime + usage.ru_stime for usage in usages) / 60,
        "peak_gb": max(usage.ru_maxrss for usage in usages) * bytes_a_unit / 1e9,
    }
    rounded = {k: round(v, 5) if isinstance(v, float) else v for k, v in record.items()}
    with atomic_output(RESULTS / corpus / f"{system}-{seed}.json") as draft:
        draft.write_text(srsly.json_dumps(rounded, indent=2) + "\n", encoding="utf-8")


def read_records() -> list[Any]:
    return [srsly.read_json(path) for path in sorted(RESULTS.glob("*/*.json"))]

"""Write training/CORPUS/PRESET/train.spacy: the corpus, and any text that a teacher labels."""

import filecmp
from pathlib import Path
from typing import Any

import typer
from extra_text import FILES, fetch_text

from spacy_crfae.atomic import atomic_output
from spacy_crfae.cli.group import reporting_errors
from spacy_crfae.cli.read_options import blank_pipeline
from spacy_crfae.corpus.reading import read_docs, write_docs
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import load_pipeline
from spacy_crfae.workflow.output import DEV, LABELLED, METRICS, MODEL, TRAIN
from spacy_crfae.workflow.presets import preset_text
from spacy_crfae.workflow.sources.raw_text import read_raw, select_raw_text
from spacy_crfae.workflow.sources.teacher import with_labelled_text
from spacy_crfae.workflow.train import train

_TEACHERS = ("transformer", "transformer_large")


@reporting_errors
def main(
    corpus: str,
    preset: str,
    extra_text: str,
    lang: str = "en",
    gpu_id: int = -1,
    teacher: str = "transformer",
) -> None:
    preset_text(preset)  # refuses a misspelt name before a folder is made for it
    if teacher not in _TEACHERS:
        raise InputError(f"The teacher must be {' or '.join(_TEACHERS)}, not '{teacher}'.")
    gold, target = Path("corpus", corpus, TRAIN), Path("training", corpus, preset, TRAIN)
    if not (sources := extra_sources(preset, extra_text)):
        with atomic_output(target) as draft:
            draft.write_bytes(gold.read_bytes())
        return
    if sources[0] in FILES and lang != "en":
        raise InputError("That text is English. Set --vars.extra_text to your own text, or none.")
    nlp, folder = blank_pipeline(lang), Path("training", corpus, teacher)
    docs, dev = (list(read_docs(path, nlp)) for path in (gold, gold.with_name(DEV)))
    paths = [fetch_text(name) if name in FILES else Path(name) for name in sources]
    raw = select_raw_text(
        [doc for path in paths for doc in read_raw(path, nlp, "utf-8")], docs, dev
    )
    is_trained = all((folder / name).exists() for name in (MODEL, METRICS, TRAIN))
    if not (is_trained and filecmp.cmp(folder / TRAIN, gold, shallow=False)):
        train_teacher(teacher, gold, folder, lang, gpu_id)
    larger = load_pipeline(str(folder / MODEL), gpu_id=gpu_id)
    write_docs(with_labelled_text(docs, larger, raw, folder / LABELLED, nested=False), target)


def extra_sources(preset: str, extra_text: str) -> list[str]:
    """Return names from `FILES`, or one path."""
    if extra_text == "auto":
        extra_text = "news" if preset == "accurate" else "none"
    if preset not in ("accurate", "fast") or extra_text == "none":
        return []
    names = extra_text.split("+")
    return names if FILES.keys() >= set(names) else [extra_text]


def train_teacher(preset: str, gold: Path, folder: Path, lang: str, gpu_id: int) -> None:
    options: Any = {"preset": preset, "vectors": "vectors/table.npz", "lang": lang}
    train(gold, dev=gold.with_name(DEV), output=folder, gpu_id=gpu_id, overwrite=True, **options)
    # These very bytes tell a later run that the teacher still suits the corpus.
    (folder / TRAIN).write_bytes(gold.read_bytes())


if __name__ == "__main__":
    typer.run(main)

"""Write training/CORPUS/PRESET/train.spacy: the corpus, and any text that a teacher labels."""

import filecmp
from pathlib import Path

import typer
from extra_text import FILES, fetch_text

from spacy_crfae.atomic import atomic_output
from spacy_crfae.cli.group import reporting_errors
from spacy_crfae.cli.read_options import blank_pipeline
from spacy_crfae.corpus.raw_text import read_texts
from spacy_crfae.corpus.reading import read_docs, write_docs
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import load_pipeline
from spacy_crfae.workflow.distilling import add_labelled_text
from spacy_crfae.workflow.job import TrainingJob
from spacy_crfae.workflow.output import DEV, METRICS, MODEL, TRAIN
from spacy_crfae.workflow.presets import PresetOptions, preset_text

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
    texts = [read_texts(fetch_text(name) if name in FILES else Path(name)) for name in sources]
    folder = Path("training", corpus, teacher)
    is_trained = all((folder / name).exists() for name in (MODEL, METRICS, TRAIN))
    if not (is_trained and filecmp.cmp(folder / TRAIN, gold, shallow=False)):
        train_teacher(teacher, gold, folder, lang, gpu_id)
    nlp = load_pipeline(str(folder / MODEL), gpu_id=gpu_id)
    docs = list(read_docs(gold, nlp))
    write_docs(add_labelled_text(docs, nlp, texts, folder / "labelled"), target)


def extra_sources(preset: str, extra_text: str) -> list[str]:
    """Return names from `FILES`, or one path."""
    if extra_text == "auto":
        extra_text = "news" if preset == "accurate" else "none"
    if preset not in ("accurate", "fast") or extra_text == "none":
        return []
    names = extra_text.split("+")
    return names if FILES.keys() >= set(names) else [extra_text]


def train_teacher(preset: str, gold: Path, folder: Path, lang: str, gpu_id: int) -> None:
    nlp = blank_pipeline(lang)
    docs = list(read_docs(gold, nlp)), list(read_docs(gold.with_name(DEV), nlp))
    config = PresetOptions(preset, lang=lang, vectors="vectors/table.npz").config_for(docs[0])
    TrainingJob(config, folder, docs=docs, gpu_id=gpu_id, overwrite=True).run()
    # These very bytes tell a later run that the teacher still suits the corpus.
    (folder / TRAIN).write_bytes(gold.read_bytes())


if __name__ == "__main__":
    typer.run(main)

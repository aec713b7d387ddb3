"""Write training/CORPUS/PRESET/train.spacy: the corpus, and any text that a teacher labels."""

import filecmp
from pathlib import Path

import typer
from extra_text import FILES, fetch_text
from spacy.cli._util import setup_gpu

from spacy_crfae.atomic import atomic_output
from spacy_crfae.cli.group import reporting_errors
from spacy_crfae.cli.job import TrainingJob
from spacy_crfae.cli.read_options import ReadOptions
from spacy_crfae.corpus.reading import read_docs, write_docs
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import load_pipeline
from spacy_crfae.workflow.distilling import label_texts, mix
from spacy_crfae.workflow.output import METRICS, MODEL, TRAIN
from spacy_crfae.workflow.presets import measure, preset_text
from spacy_crfae.workflow.raw_text import read_texts


@reporting_errors
def main(corpus: str, preset: str, extra_text: str, lang: str = "en", gpu_id: int = -1) -> None:
    preset_text(preset)  # refuses a misspelt name before a folder is made for it
    gold, target = Path("corpus", corpus, TRAIN), Path("training", corpus, preset, TRAIN)
    if not (sources := extra_sources(preset, extra_text)):
        with atomic_output(target) as draft:
            draft.write_bytes(gold.read_bytes())
        return
    if sources[0] in FILES and lang != "en":
        raise InputError("That text is English. Set --vars.extra_text to your own text, or none.")
    texts = [read_texts(fetch_text(name) if name in FILES else Path(name)) for name in sources]
    folder = Path("training", corpus, "transformer")
    is_trained = all((folder / name).exists() for name in (MODEL, METRICS, TRAIN))
    if not (is_trained and filecmp.cmp(folder / TRAIN, gold, shallow=False)):
        train_teacher(gold, folder, lang, gpu_id)
    setup_gpu(gpu_id, silent=True)
    teacher = load_pipeline(str(folder / MODEL))
    labelled = [
        doc
        for some in texts
        for doc in label_texts(teacher, some, folder / "labelled", teacher.vocab)
    ]
    write_docs(mix(list(read_docs(gold, teacher)), labelled), target)
    typer.echo(f"The teacher labelled {measure(labelled)}")


def extra_sources(preset: str, extra_text: str) -> list[str]:
    """Names from `FILES`, or one path."""
    if extra_text == "auto":
        extra_text = "news" if preset == "accurate" else "none"
    if preset not in ("accurate", "fast") or extra_text == "none":
        return []
    names = extra_text.split("+")
    return names if FILES.keys() >= set(names) else [extra_text]


def train_teacher(gold: Path, folder: Path, lang: str, gpu_id: int) -> None:
    TrainingJob(
        data=gold,
        dev=gold.with_name("dev.spacy"),
        read_options=ReadOptions(),
        lang=lang,
        preset="transformer",
        vectors="vectors/table.npz",
        steps=None,
        seed=0,
        gpu_id=gpu_id,
        output=folder,
        overwrite=True,
    ).run()
    # The very bytes, which tell a later run that the teacher still suits the corpus.
    (folder / TRAIN).write_bytes(gold.read_bytes())


if __name__ == "__main__":
    typer.run(main)

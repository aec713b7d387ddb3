"""`spacy crfae train`"""

from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language
from spacy.tokens import Doc

from spacy_crfae.cli.calibrate import calibrate_saved
from spacy_crfae.cli.gold import read_gold, split_off_dev
from spacy_crfae.cli.group import command
from spacy_crfae.cli.options import Dev, GpuId, OutputFolder, Overwrite, Seed, Steps
from spacy_crfae.cli.read_options import Lang, ReadOptions, blank_pipeline, with_read_options
from spacy_crfae.errors import InputError


@command("train")
@with_read_options
def train(
    data: Annotated[Path, typer.Argument(metavar="FILE", help="An annotation file or folder.")],
    output: OutputFolder,
    dev: Dev = None,
    preset: Annotated[str, typer.Option(help="The preset to start from.")] = "crfae",
    vectors: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE",
            help="A spaCy pipeline or a file of word vectors, or 'none'. By default, the "
            "language's largest installed pipeline.",
        ),
    ] = None,
    steps: Steps = None,
    seed: Seed = 0,
    gpu_id: GpuId = -1,
    overwrite: Overwrite = False,
    lang: Lang = "en",
    *,
    read_options: ReadOptions,
) -> None:
    """Train a calibrated pipeline from an annotation file."""
    from spacy.cli.train import train as spacy_train

    from spacy_crfae.corpus.reading import write_docs
    from spacy_crfae.workflow import output as layout
    from spacy_crfae.workflow import presets

    layout.check_output(output, inputs=filter(None, [data, dev]), overwrite=overwrite)
    nlp = blank_pipeline(lang)
    config, notes = presets.load_preset(preset, lang)
    vectors = None if vectors == "none" else vectors or presets.installed_vectors(lang)
    train_docs, dev_docs = _read_checked(data, dev, nlp, read_options, vectors)
    if vectors is None:
        notes.append("With word vectors (--vectors) the model would be far more accurate.")
    notes.append(presets.fit_to_corpus(config, presets.measure(train_docs), steps=steps))
    typer.echo("\n".join([f"Preset: {preset}. Word vectors: {vectors or 'none'}.", *notes]))

    if vectors and Path(vectors).exists():
        vectors = str(Path(vectors).resolve())
    config["system"]["seed"] = seed
    splits = {"train": (layout.TRAIN, train_docs), "dev": (layout.DEV, dev_docs)}
    config["paths"]["vectors"] = vectors
    with layout.training_output(output) as draft:
        drafted = {}
        for split, (name, docs) in splits.items():
            write_docs(docs, draft / name)
            config["paths"][split] = str((output / name).resolve())
            drafted[f"paths.{split}"] = str(draft / name)
        config.to_disk(draft / layout.CONFIG, interpolate=False)
        spacy_train(draft / layout.CONFIG, draft, use_gpu=gpu_id, overrides=drafted)
        table = _calibrate_and_score(draft)
    typer.echo(f"\nScores on dev, which also chose the checkpoint:\n{table}")
    typer.echo(f"\nLoad the pipeline with spacy.load({str(output / layout.MODEL)!r}).")
    typer.echo(f"To change the settings, edit {output / layout.CONFIG} and run `spacy train`.")


def _read_checked(
    data: Path, dev: Path | None, nlp: Language, options: ReadOptions, vectors: str | None
) -> tuple[list[Doc], list[Doc]]:
    from spacy_crfae.corpus.checks import check_corpus
    from spacy_crfae.features.vector_sources import load_vectors

    table = load_vectors(vectors) if vectors else None
    splits, reports = zip(
        *(read_gold(path, nlp, options) for path in filter(None, [data, dev])), strict=True
    )
    # Checked before a dev set is split off, so that it is the user's files that are judged.
    result = check_corpus(*splits, nlp=nlp, vectors=table, reports=reports)
    typer.echo("\n".join(result.lines()))
    if result.errors:
        raise InputError("The errors above would ruin training. Mend them, and run this again.")
    return (splits[0], splits[1]) if dev else split_off_dev(splits[0])


def _calibrate_and_score(folder: Path) -> str:
    from spacy_crfae.corpus.readers import make_example
    from spacy_crfae.corpus.reading import read_docs
    from spacy_crfae.evaluation.loading import load_pipeline
    from spacy_crfae.evaluation.scores import score_pipeline, score_table, write_scores
    from spacy_crfae.workflow.output import DEV, METRICS, MODEL

    nlp = load_pipeline(str(folder / MODEL))
    dev = list(read_docs(folder / DEV, nlp))
    try:
        calibrate_saved(nlp, folder / MODEL, dev)
    except InputError as error:
        typer.echo(f"Warning: {error}", err=True)
    scores = score_pipeline(nlp, [make_example(nlp, doc) for doc in dev])
    write_scores(scores, folder / METRICS)
    return score_table(scores)

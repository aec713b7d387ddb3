"""`spacy crfae experiment`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.cli.gold import read_splits
from spacy_crfae.cli.group import command
from spacy_crfae.cli.options import Code, Dev, GpuId, Ray, Steps, Vectors, Workers
from spacy_crfae.cli.overrides import parse_overrides
from spacy_crfae.cli.read_options import Lang, ReadOptions, with_read_options
from spacy_crfae.errors import InputError
from spacy_crfae.experiments.plans import PLANS, find_plan


@command("experiment", needs=["torch", "scipy", "matplotlib"], fills=["records", "*.md", "*.svg"])
@with_read_options
def experiment(
    name: Annotated[str, typer.Argument(metavar="PLAN", help=f"One of {', '.join(PLANS)}.")],
    train: Annotated[Path, typer.Option(help="Annotation to train on.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The folder of records, tables and plots.")
    ],
    dev: Dev = None,
    test: Annotated[
        Path | None, typer.Option(help="Annotation to score on. Split off if left out.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=100, help="Runs of each variant.")] = 3,
    share: Annotated[float, typer.Option(help="The share of the training data to use.")] = 1.0,
    settings: Annotated[str, typer.Option(help="'fast', or 'paper' for the paper's own.")] = "fast",
    corpus: Annotated[
        str, typer.Option(help="Whose published figures to show: conll2003, ontonotes or wnut17.")
    ] = "conll2003",
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="VARIANT", help="Train just this variant, or 'none'. Can be repeated."
        ),
    ] = None,
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change every config. Can be repeated."),
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(help="The Hugging Face encoder of contextual variants.")
    ] = None,
    keep_models: Annotated[bool, typer.Option("--keep-models", help="Keep the pipelines.")] = False,
    vectors: Vectors = None,
    steps: Steps = None,
    lang: Lang = "en",
    workers: Workers = None,
    ray: Ray = None,
    gpu_id: GpuId = -1,
    code: Code = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Train a plan's variants over several seeds, and compare them. A stopped plan resumes."""
    from spacy_crfae.evaluation.loading import import_code
    from spacy_crfae.experiments.configs import Recipe
    from spacy_crfae.experiments.data import Data
    from spacy_crfae.experiments.experiment import Experiment
    from spacy_crfae.experiments.worker import ExperimentWorker
    from spacy_crfae.scale.workers import Placement
    from spacy_crfae.workflow.presets import load_preset
    from spacy_crfae.workflow.recipe import find_vectors

    plan = find_plan(name)
    names = [variant.name for variant in plan.variants]
    if not set(only or []) <= {*names, "none"}:
        raise InputError(f"--only must be 'none', or one of {', '.join(names)}.")
    if not 0 < share <= 1:
        raise InputError(f"--share must be above 0 and at most 1, such as 0.1; got {share:g}.")
    if settings not in ("fast", "paper"):
        raise InputError(f"--settings must be 'fast' or 'paper'; got '{settings}'.")
    placement = Placement(workers=workers, ray=ray, gpu_id=gpu_id)
    placement.check()
    import_code(code)
    recipe = Recipe(
        lang=lang,
        paper=plan.paper if settings == "paper" else None,
        steps=steps,
        encoder=str(Path(encoder).resolve()) if encoder and Path(encoder).is_dir() else encoder,
        overrides=parse_overrides(overrides or []),
    )
    paths = {"train": train, "test": test, "dev": dev}
    splits = read_splits(paths, lang, read_options)
    for split, path in paths.items():
        if path and not any(doc.ents for doc in splits[split]):
            raise InputError.at(path, None, "there are no entities here.")
    data = Data(**splits, vectors=find_vectors(vectors, lang))
    typer.echo(f"Word vectors: {data.vectors or 'none'}.")
    if any(variant.role for variant in plan.variants):
        for note in load_preset("crfae", lang)[1]:
            typer.echo(note)
    study = Experiment(
        plan, recipe, data, share=share, seeds=seeds, corpus=corpus, output=output.absolute()
    )
    code = code and code.resolve()
    worker = ExperimentWorker(study, placement, code=code, keep_models=keep_models)
    worker.train(only or names)
    typer.echo(f"\n{study.write_summary()}\n\nWrote {study.page} and its plot.")

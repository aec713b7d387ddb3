"""Annotated data, as the commands that train and score read it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_crfae.cli.read_options import ReadOptions, blank_pipeline, read_with_progress
from spacy_crfae.errors import InputError

if TYPE_CHECKING:
    from spacy_crfae.corpus.report import Report

DEV_SHARE = 0.2


def read_gold(path: Path, nlp: Language, options: ReadOptions) -> tuple[list[Doc], "Report"]:
    from spacy_crfae.corpus.report import Report

    report = Report()
    docs = list(read_with_progress(path, nlp, options, report))
    typer.echo("\n".join(report.lines()))
    return docs, report


def matching(nlp: Language, options: ReadOptions) -> ReadOptions:
    """A nested pipeline is judged on nested data, with or without --nested."""
    from spacy_crfae.evaluation.loading import nested_key

    return replace(options, nested=options.nested or nested_key(nlp) is not None)


def read_checked(
    data: Path, dev: Path | None, lang: str, vectors: str | None, options: ReadOptions
) -> tuple[list[Doc], list[Doc]]:
    """Return the train and dev Docs, unless they have a fault that would ruin training."""
    from spacy_crfae.corpus.checks import check_corpus
    from spacy_crfae.vectors.sources import load_vectors

    nlp, table = blank_pipeline(lang), load_vectors(vectors) if vectors else None
    paths = filter(None, [data, dev])
    splits, reports = zip(*(read_gold(path, nlp, options) for path in paths), strict=True)
    # The check comes before dev is split off, so that it is the user's files that are judged.
    result = check_corpus(*splits, nlp=nlp, vectors=table, reports=reports, nested=options.nested)
    typer.echo("\n".join(result.lines()))
    if result.errors:
        raise InputError("The errors above would ruin training. Mend them, and run this again.")
    return (splits[0], splits[1]) if dev else split_off(splits[0])


def warn_of_other_labels(model: str, nlp: Language, tagged: list[Example], *, nested: bool) -> None:
    from spacy_crfae.evaluation.labels import LabelMismatch

    if (mismatch := LabelMismatch.between(nlp, tagged, nested=nested)).is_serious:
        typer.echo(f"Warning: the scores of '{model}' are too low. {mismatch}", err=True)


def read_splits(
    paths: Mapping[str, Path | None], lang: str, options: ReadOptions, share: float = DEV_SHARE
) -> dict[str, list[Doc]]:
    """Read train, dev and test. A split that has no path is set aside from train."""
    nlp = blank_pipeline(lang)
    splits = {name: read_gold(path, nlp, options)[0] for name, path in paths.items() if path}
    for name in ("test", "dev"):
        if name not in splits:
            splits["train"], splits[name] = split_off(splits["train"], name, share)
    return splits


def split_off(
    docs: list[Doc], name: str = "dev", share: float = DEV_SHARE
) -> tuple[list[Doc], list[Doc]]:
    from spacy_crfae.workflow.holdout import hold_out
    from spacy_crfae.workflow.presets import measure

    train, dev = hold_out(docs, share)
    typer.echo(f"Set aside as {name}: {measure(dev)}")
    return train, dev

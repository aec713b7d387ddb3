"""Annotated data, as the commands that score read it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_crfae.cli.read_options import ReadOptions, blank_pipeline
from spacy_crfae.messages import say, warn


def read_gold(
    path: Path, nlp: Language, options: ReadOptions, annotates: list[str] | None = None
) -> list[Doc]:
    from spacy_crfae.workflow.sources import gold

    return gold.read_gold(path, nlp, options, annotates or ())[0]


def matching(nlp: Language, options: ReadOptions) -> ReadOptions:
    """A nested pipeline is judged on nested data, with or without --nested."""
    from spacy_crfae.evaluation.loading import nested_key

    return replace(options, nested=options.nested or nested_key(nlp) is not None)


def warn_of_other_labels(model: str, nlp: Language, tagged: list[Example], *, nested: bool) -> None:
    from spacy_crfae.evaluation.labels import LabelMismatch

    if (mismatch := LabelMismatch.between(nlp, tagged, nested=nested)).is_serious:
        warn(f"the scores of '{model}' are too low. {mismatch}")


def warn_of_training_data(model: str, nlp: Language, docs: list[Doc], effect: str) -> float:
    """Return the share of the Docs' words that the pipeline has trained on."""
    from spacy_crfae.evaluation.fairness import Seen

    if share := Seen.by(nlp).share_of(docs):
        warn(f"'{model}' was trained on {share:.0%} of this data, so {effect}.")
    return share


def without_training_data(model: str, nlp: Language, docs: list[Doc]) -> list[Doc]:
    """Return the part that the pipeline has not trained on, which is none if that is too small."""
    from spacy_crfae.corpus.report import measure
    from spacy_crfae.evaluation.fairness import Seen
    from spacy_crfae.workflow.holdout import unseen_part

    unseen, seen = unseen_part(docs, Seen.by(nlp))
    if unseen and seen:
        say(f"Left out, because '{model}' was trained on it: {measure(seen)}")
    return unseen


def read_splits(
    paths: Mapping[str, Path | None], lang: str, options: ReadOptions, **settings: float
) -> dict[str, list[Doc]]:
    """Read train, dev and test. A split that has no path is set aside from train."""
    from spacy_crfae.workflow.holdout import hold_out

    nlp = blank_pipeline(lang)
    splits = {name: read_gold(path, nlp, options) for name, path in paths.items() if path}
    for name in ("test", "dev"):
        if name not in splits:
            splits["train"], splits[name] = hold_out(splits["train"], name=name, **settings)
    return splits

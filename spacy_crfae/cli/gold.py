"""Annotated data, as the commands that score read it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_crfae.cli.read_options import ReadOptions, blank_pipeline
from spacy_crfae.messages import say, warn

if TYPE_CHECKING:
    from spacy_crfae.redaction.summary import RecallSummary


def read_gold(
    path: Path, nlp: Language, options: ReadOptions, annotates: list[str] | None = None
) -> list[Doc]:
    from spacy_crfae.workflow.sources import gold

    return gold.read_gold(path, nlp, options, annotates or ())[0]


def matching(nlp: Language, options: ReadOptions) -> ReadOptions:
    """A nested pipeline is judged on nested data, with or without --nested."""
    from spacy_crfae.evaluation.loading import nested_key

    return replace(options, nested=options.nested or nested_key(nlp) is not None)


def for_redaction(options: ReadOptions) -> ReadOptions:
    """Every word of a span must be hidden, even one in a span that cuts a token or another span."""
    return replace(options, cuts_tokens=True, nested=True, keep_no_mask=False)


def labels_to_hide(nlp: Language, docs: list[Doc], hide: list[str] | None) -> list[str] | None:
    """Where --annotates names only labels that the pipeline has, those are the ones to hide."""
    from spacy_crfae.coverage import COVERAGE_KEY
    from spacy_crfae.evaluation.loading import entity_labels

    if hide is not None or not all(COVERAGE_KEY in doc.spans for doc in docs):
        return hide
    annotated = {label for doc in docs for label in doc.spans[COVERAGE_KEY].attrs["labels"]}
    return sorted(annotated) if annotated and annotated <= entity_labels(nlp) else None


def summarise_recall(nlp: Language, docs: list[Doc], hide: list[str] | None) -> "RecallSummary":
    from spacy_crfae.redaction.redactor import Redactor
    from spacy_crfae.redaction.summary import RecallSummary

    return RecallSummary.of(Redactor(nlp, hide=labels_to_hide(nlp, docs, hide)), docs)


def has_guarantee(nlp: Language) -> bool:
    from spacy_crfae.evaluation.loading import our_components

    ours = list(our_components(nlp).values())
    return len(ours) == 1 and ours[0].guarantee is not None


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

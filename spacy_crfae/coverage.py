"""Docs that are annotated for some labels only.

Such a Doc lists them in the attributes of an empty span group, which a `.spacy` file keeps. Its O
then means "none of these labels", in training and in scoring.
"""

from collections.abc import Collection

from spacy.tokens import Doc, SpanGroup
from spacy.training import Example

COVERAGE_KEY = "annotated_labels"
# This group has every span that a teacher found likely, and their probabilities.
SOFT_SPANS_KEY = "soft_spans"


def set_coverage(doc: Doc, labels: Collection[str]) -> None:
    doc.spans[COVERAGE_KEY] = SpanGroup(doc, name=COVERAGE_KEY, attrs={"labels": sorted(labels)})


def annotates(doc: Doc, label: str) -> bool:
    return COVERAGE_KEY not in doc.spans or label in doc.spans[COVERAGE_KEY].attrs["labels"]


def comparable(predicted: Doc, reference: Doc) -> Example:
    """Pair the Docs without their entities of any label that the reference is not annotated for."""
    if COVERAGE_KEY not in reference.spans:
        return Example(predicted, reference)
    copies = predicted.copy(), reference.copy()
    for doc in copies:
        others = [span for span in doc.ents if not annotates(reference, span.label_)]
        doc.set_ents([], outside=others, default="unmodified")
        for key in doc.spans.keys() - {COVERAGE_KEY, SOFT_SPANS_KEY}:
            doc.spans[key] = [span for span in doc.spans[key] if annotates(reference, span.label_)]
    return Example(*copies)

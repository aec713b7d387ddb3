"""Scores of one sequence of IOB2 tags against another, by seqeval."""

from collections import Counter
from typing import Any

from spacy_crfae.evaluation.scores import f_score


def score_tags(words: list[str], gold: list[str], predicted: list[str]) -> dict[str, Any]:
    """An empty tag is unannotated. As in spaCy, a prediction that touches one is not counted."""
    from seqeval.metrics.sequence_labeling import get_entities, precision_recall_fscore_support

    predicted = [tag or "O" for tag in predicted]
    for _, first, last in get_entities(predicted):
        if not all(gold[first : last + 1]):
            predicted[first : last + 1] = ["O"] * (last + 1 - first)
    gold = [tag or "O" for tag in gold]
    expected, found = set(get_entities(gold)), set(get_entities(predicted))

    def prf(average: str | None) -> Any:
        return precision_recall_fscore_support(
            [gold], [predicted], average=average, zero_division=0
        )[:3]

    def count_surfaces(entities: set[tuple[str, int, int]]) -> int:
        return len({(label, *words[first : last + 1]) for label, first, last in entities})

    labels = sorted({label for label, _, _ in expected | found})
    return {
        **{f"ents_{key}": float(value) for key, value in zip("prf", prf("micro"), strict=True)},
        "ents_per_type": {
            label: dict(zip("prf", map(float, values), strict=True))
            for label, *values in zip(labels, *prf(None), strict=True)
        },
        "ents_surface_f": f_score(*map(count_surfaces, (expected & found, found, expected))),
        "ents_gold_counts": dict(sorted(Counter(label for label, _, _ in expected).items())),
    }

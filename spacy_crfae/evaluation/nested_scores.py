"""Scores of nested entities: for all spans, and for outer and inner ones apart."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from spacy.scorer import PRFScore

from spacy_crfae.nesting import NESTED_KEY, depths

Triple = tuple[int, int, str]
NESTED_SCORES = f"spans_{NESTED_KEY}"


def score_nested(docs: Iterable[tuple[Iterable[Triple], Iterable[Triple]]]) -> dict[str, Any]:
    """Score each document's gold and predicted spans.

    Among all spans, one is right if it has the bounds and label of a gold one. As outer or inner,
    it must also be so on both sides. "levels" joins those two, as GermEval 2014's strict F1 does.
    """
    total, outer, inner = PRFScore(), PRFScore(), PRFScore()
    by_label: dict[str, PRFScore] = defaultdict(PRFScore)
    for gold, found in ((set(gold), set(found)) for gold, found in docs):
        total.score_set(found, gold)
        for label in {label for *_, label in gold | found}:
            by_label[label].score_set(
                *({s for s in side if s[2] == label} for side in (found, gold))
            )
        outer.score_set(found_outer := _outermost(found), gold_outer := _outermost(gold))
        inner.score_set(found - found_outer, gold - gold_outer)
    levels = {"outer": outer, "inner": inner, "levels": outer + inner}
    return {
        **{f"{NESTED_SCORES}_{key}": value for key, value in total.to_dict().items()},
        f"{NESTED_SCORES}_per_type": {label: one.to_dict() for label, one in by_label.items()},
        **{
            f"{NESTED_SCORES}_{name}": {**one.to_dict(), "gold": one.tp + one.fn}
            for name, one in levels.items()
        },
    }


def _outermost(spans: set[Triple]) -> set[Triple]:
    return {span for span, depth in zip(spans, depths(list(spans)), strict=True) if depth == 0}

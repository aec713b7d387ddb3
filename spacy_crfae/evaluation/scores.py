"""A pipeline's entity scores on gold data."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Span
from spacy.training import Example
from tqdm import tqdm

from spacy_crfae.atomic import atomic_output
from spacy_crfae.coverage import comparable
from spacy_crfae.evaluation.calibration import calibration_error, judge
from spacy_crfae.evaluation.loading import nested_key
from spacy_crfae.evaluation.nested_scores import NESTED_SCORES, Triple, score_nested
from spacy_crfae.nesting import NESTED_KEY, all_entities

FORMAT = 1


def score_pipeline(nlp: Language, examples: list[Example]) -> dict[str, Any]:
    return score_tagged(tag_examples(nlp, examples), nested=nested_key(nlp) is not None)


def tag_examples(nlp: Language, examples: list[Example]) -> list[Example]:
    """Nested entities end up in the span group "sc", whatever the pipeline calls its own."""
    docs = nlp.pipe(example.predicted.copy() for example in examples)
    progress = tqdm(docs, total=len(examples), unit=" docs", disable=None, leave=False)
    tagged = [comparable(doc, eg.reference) for doc, eg in zip(progress, examples, strict=True)]
    if (key := nested_key(nlp)) not in (None, NESTED_KEY):
        for example in tagged:
            example.predicted.spans[NESTED_KEY] = example.predicted.spans[key]
    return tagged


def score_tagged(tagged: list[Example], *, nested: bool = False) -> dict[str, Any]:
    """Return spaCy's `ents_*` scores, surface F1, gold counts and the calibration error.

    With `nested`, the last three count all spans, and `score_nested` adds its own.
    """
    judged = [pair for example in tagged for pair in _judged(example, nested=nested)]
    scored = [(score, right) for span, right in judged if (score := span._.crfae_score) is not None]
    gold = (span for eg in tagged for span in all_entities(eg.reference, nested=nested))
    return {
        **get_ner_prf(tagged),
        **(score_nested(map(_nested_sides, tagged)) if nested else {}),
        "ents_surface_f": surface_f(tagged, nested=nested),
        "ents_gold_counts": dict(Counter(span.label_ for span in gold)),
        "ents_calibration_error": calibration_error(*np.array(scored).T) if scored else None,
    }


def surface_f(examples: list[Example], *, nested: bool = False) -> float:
    """Return WNUT17's F1 over distinct pairs of words and label, in which repeats earn nothing."""
    gold = {_surface(span) for eg in examples for span in all_entities(eg.reference, nested=nested)}
    judged = [pair for example in examples for pair in _judged(example, nested=nested)]
    correct, found = {_surface(s) for s, right in judged if right}, {_surface(s) for s, _ in judged}
    return f_score(len(correct), len(found), len(gold))


def _judged(example: Example, *, nested: bool) -> list[tuple[Span, bool]]:
    """Pair each predicted span that can be judged with whether it is right."""
    spans = all_entities(example.predicted, nested=nested)
    verdicts = judge(example, [(one.start, one.end, one.label_) for one in spans], nested=nested)
    return [(span, right) for span, right in zip(spans, verdicts, strict=True) if right is not None]


def _nested_sides(example: Example) -> tuple[list[Triple], list[Triple]]:
    gold = all_entities(example.reference, nested=True)
    aligned = [
        (example.alignment.x2y[s.start : s.end], s) for s, _ in _judged(example, nested=True)
    ]
    return (
        [(span.start, span.end, span.label_) for span in gold],
        [(int(tokens[0]), int(tokens[-1]) + 1, span.label_) for tokens, span in aligned],
    )


def f_score(correct: int, found: int, gold: int) -> float:
    return 2 * correct / (found + gold) if correct else 0.0


def _surface(span: Span) -> tuple[str, ...]:
    return (span.label_, *(token.text for token in span))


def score_table(scores: dict[str, Any]) -> str:
    counts = scores["ents_gold_counts"]
    is_nested = f"{NESTED_SCORES}_f" in scores
    prefix = NESTED_SCORES if is_nested else "ents"
    by_label = sorted((scores[f"{prefix}_per_type"] or {}).items())
    rows = [(label, prf, counts.get(label, 0)) for label, prf in by_label]
    rows.append(
        ("All", {key: scores[f"{prefix}_{key}"] or 0 for key in "prf"}, sum(counts.values()))
    )
    for name in ("outer", "inner") if is_nested else ():
        prf = scores[f"{prefix}_{name}"]
        rows.append((name.capitalize(), prf, prf["gold"]))
    width = max(len("Label"), *(len(label) for label, _, _ in rows))
    lines = [f"{'Label':{width}}{'Precision':>11}{'Recall':>11}{'F1':>11}{'Entities':>11}"]
    for label, prf, count in rows:
        figures = "".join(f"{100 * prf[key]:11.2f}" for key in "prf")
        lines.append(f"{label:{width}}{figures}{count:11,}")
    lines.append(f"Surface F1: {100 * scores['ents_surface_f']:.2f}")
    if (error := scores.get("ents_calibration_error")) is not None:
        lines.append(f"Expected calibration error: {error:.3f}")
    return "\n".join(lines)


def write_scores(scores: dict[str, Any], path: Path) -> None:
    with atomic_output(path) as draft:
        srsly.write_json(draft, {"format": FORMAT, **scores})

"""What `train` says after training: how sure the score is, and what to annotate next."""

import random
from collections import Counter
from collections.abc import Callable

from spacy.tokens import Doc
from spacy.training import Example

from spacy_crfae.corpus.checks import RARE_LABEL_COUNT
from spacy_crfae.corpus.splitting import split_doc
from spacy_crfae.evaluation.findings import compare, tally
from spacy_crfae.evaluation.significance import Bootstrap, Estimate
from spacy_crfae.nesting import all_entities

CURVE_SHARES = (0.25, 0.5)
# A doubling of the data that gains less than this is not worth the annotation.
_WORTHWHILE_GAIN = 0.01
_PIECE_LENGTH = 200


def f_interval(tagged: list[Example], *, nested: bool) -> Estimate:
    findings = compare(tagged, nested=nested)
    labels = sorted(tally(findings, lambda span: span.label_))
    bootstrap = Bootstrap([example.reference for example in tagged], labels)
    return Estimate.of(bootstrap.scores(findings)[-1, 2])


def describe_interval(f: Estimate) -> str:
    return (
        f"Dev F1 is {100 * f.value:.1f}. On other text of this kind, expect {100 * f.low:.1f} to "
        f"{100 * f.high:.1f} (a 95% interval). A larger dev set would narrow that."
    )


def describe_rare_labels(train: list[Doc], dev: list[Doc], *, nested: bool) -> str:
    counts = Counter({span.label_: 0 for doc in dev for span in all_entities(doc, nested=nested)})
    counts.update(span.label_ for doc in train for span in all_entities(doc, nested=nested))
    rare = [f"{label} ({n})" for label, n in reversed(counts.most_common()) if n < RARE_LABEL_COUNT]
    if not rare:
        return f"Every label has at least {RARE_LABEL_COUNT} training examples."
    return f"These labels have under {RARE_LABEL_COUNT} training examples: {', '.join(rare)}."


def learning_curve(
    train: list[Doc], full_score: float, score_part: Callable[[list[Doc], float], float]
) -> list[tuple[int, float]]:
    """Return the words and the dev F1 of growing parts of `train`, and lastly of all of it."""
    pieces = [piece for doc in train for piece in split_doc(doc, _PIECE_LENGTH)]
    random.Random(0).shuffle(pieces)
    parts = {share: pieces[: round(share * len(pieces))] for share in CURVE_SHARES}
    curve = [
        (sum(map(len, part)), score_part(part, share))
        for share, part in parts.items()
        if any(doc.ents for doc in part)
    ]
    return [*curve, (sum(map(len, train)), full_score)]


def describe_curve(curve: list[tuple[int, float]]) -> str:
    rows = [f"{'Words':>11}{'Dev F1':>11}", *(f"{n:11,}{100 * f:11.2f}" for n, f in curve)]
    if len(curve) < 2:
        return "There is too little data for a learning curve, so more would certainly help."
    gain = curve[-1][1] - curve[-2][1]
    verdict = (
        "More data would help: twice as much should add somewhat less than that."
        if gain >= _WORTHWHILE_GAIN
        else "More of the same data would add little. Look for wrong labels with `audit`."
    )
    return "\n".join([*rows, f"The last doubling changed F1 by {100 * gain:+.1f}. {verdict}"])

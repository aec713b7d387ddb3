"""A pipeline's entities set against the gold ones, place by place."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_crfae.evaluation.calibration import judge
from spacy_crfae.evaluation.scores import f_score
from spacy_crfae.nesting import all_entities

RIGHT = "right"
ERRORS = WRONG_LABEL, WRONG_BOUNDS, MISSED, SPURIOUS = (
    "wrong label",
    "wrong bounds",
    "missed",
    "spurious",
)
LENGTHS = ("1", "2", "3", "4", "5", "6+")

Group = TypeVar("Group", bound=Hashable)


class Mention(NamedTuple):
    """A gold or predicted entity is held here as a span of the gold Doc."""

    span: Span
    is_matched: bool
    score: float | None = None


@dataclass
class Finding:
    """A finding is an entity that was found, or else the unmatched entities that overlap."""

    document: int
    gold: list[Mention] = field(default_factory=list)
    predicted: list[Mention] = field(default_factory=list)
    start: int = 0
    end: int = 0

    @property
    def doc(self) -> Doc:
        return (self.gold or self.predicted)[0].span.doc

    @property
    def kind(self) -> str:
        if not (self.gold and self.predicted):
            return MISSED if self.gold else SPURIOUS
        bounds = [(m.span.start, m.span.end) for m in self.gold + self.predicted]
        if bounds != [(self.start, self.end)] * 2:
            return WRONG_BOUNDS
        return RIGHT if self.predicted[0].is_matched else WRONG_LABEL


@dataclass
class Tally:
    correct: int = 0
    found: int = 0
    gold: int = 0

    @property
    def f(self) -> float:
        return f_score(self.correct, self.found, self.gold)


def compare(tagged: Iterable[Example], *, nested: bool = False) -> list[Finding]:
    by_document = (_compare(index, example, nested) for index, example in enumerate(tagged))
    return [one for some in by_document for one in sorted(some, key=lambda one: one.start)]


def tally(findings: list[Finding], group: Callable[[Span], Group]) -> dict[Group, Tally]:
    """Each entity, gold or predicted, counts in its own group."""
    tallies: dict[Group, Tally] = {}
    for finding in findings:
        for mention in finding.gold:
            tallies.setdefault(group(mention.span), Tally()).gold += 1
        for mention in finding.predicted:
            counts = tallies.setdefault(group(mention.span), Tally())
            counts.found += 1
            counts.correct += mention.is_matched
    return tallies


def by_length(findings: list[Finding]) -> dict[str, Tally]:
    tallies = tally(findings, lambda span: LENGTHS[min(len(span), len(LENGTHS)) - 1])
    return dict(sorted(tallies.items()))


def by_novelty(
    findings: list[Finding], train: Iterable[Doc], *, nested: bool = False
) -> dict[str, Tally]:
    """Seen entities are those whose text is an entity in training, under any label."""

    def spelling(span: Span) -> str:
        return "".join(span.text.split())

    seen = {spelling(span) for doc in train for span in all_entities(doc, nested=nested)}
    tallies = tally(findings, lambda span: spelling(span) in seen)
    return {"Seen": tallies.get(True, Tally()), "Unseen": tallies.get(False, Tally())}


def confusion(findings: list[Finding]) -> Counter[tuple[str, str]]:
    """Count the pairs of gold and predicted label. A side with no such entity gets ""."""
    counts: Counter[tuple[str, str]] = Counter()
    for finding in findings:
        if finding.kind in (RIGHT, WRONG_LABEL):
            counts[finding.gold[0].span.label_, finding.predicted[0].span.label_] += 1
        else:
            counts.update((mention.span.label_, "") for mention in finding.gold)
            counts.update(("", mention.span.label_) for mention in finding.predicted)
    return counts


def _compare(document: int, example: Example, nested: bool) -> Iterator[Finding]:
    predicted = list(_predicted(example, nested))
    matched = {_triple(mention.span): mention for mention in predicted if mention.is_matched}
    sides = []
    for span in all_entities(example.reference, nested=nested):
        if found := matched.get(_triple(span)):
            yield Finding(document, [Mention(span, True)], [found], span.start, span.end)
        else:
            sides.append((True, Mention(span, False)))
    sides += [(False, mention) for mention in predicted if not mention.is_matched]
    finding = None
    for is_gold, mention in sorted(sides, key=lambda side: side[1].span.start):
        if finding is None or mention.span.start >= finding.end:
            if finding:
                yield finding
            finding = Finding(document, start=mention.span.start)
        (finding.gold if is_gold else finding.predicted).append(mention)
        finding.end = max(finding.end, mention.span.end)
    if finding:
        yield finding


def _triple(span: Span) -> tuple[int, int, str]:
    return span.start, span.end, span.label_


def _predicted(example: Example, nested: bool) -> Iterator[Mention]:
    spans = all_entities(example.predicted, nested=nested)
    verdicts = judge(example, map(_triple, spans), nested=nested)
    for span, verdict in zip(spans, verdicts, strict=True):
        if verdict is not None:
            tokens = example.alignment.x2y[span.start : span.end]
            moved = Span(example.reference, tokens[0], tokens[-1] + 1, span.label_)
            yield Mention(moved, verdict, span._.crfae_score)

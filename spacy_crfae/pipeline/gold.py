"""What training examples say about their predicted Docs' tokens."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.attrs import ENT_IOB, ORTH, SENT_START, SPACY
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_crfae.coverage import COVERAGE_KEY, annotates
from spacy_crfae.errors import InputError
from spacy_crfae.features import segments
from spacy_crfae.features.tokens import Tokens
from spacy_crfae.nesting import NESTED_KEY, all_entities, by_depth, with_innermost_repeated
from spacy_crfae.pipeline.constraints import IOB_OUTSIDE, Constraints, SoftSpans, among_visible
from spacy_crfae.pipeline.upstream import MAX_CACHED_TOKENS

Triple = tuple[int, int, str]


@dataclass(frozen=True, kw_only=True)
class GoldSettings:
    """The component's settings that say how examples are read. See docs/reference.md."""

    spans_key: str | None  # None for flat entities
    n_chains: int
    repeats_innermost: bool
    incorrect_spans_key: str | None
    soft_spans_key: str | None
    join_sentences: float
    vary_case: float
    reads_markup: bool


@dataclass(frozen=True)
class _Aligned:
    """An example's annotation, on all the tokens of its predicted Doc."""

    entities: list[list[Triple]]  # for each chain
    incorrect: list[Triple]
    outside: list[np.ndarray]  # for each chain
    sentence_starts: np.ndarray
    has_gold_tokens: bool


class GoldReader:
    """Aligns each example once. spaCy makes new Examples at each step, so content is the key."""

    def __init__(self) -> None:
        self._cache: dict[bytes, _Aligned] = {}
        self._cached_tokens = 0

    def __getstate__(self) -> dict[str, Any]:
        return vars(GoldReader())

    def constraints(
        self,
        examples: list[Example],
        tokens: Tokens,
        labels: dict[str, int],
        settings: GoldSettings,
    ) -> list[Constraints]:
        """Give those of each chain. Missing, blocked and misaligned tokens stay unknown."""
        parts = [self._recall_or_align(example, settings) for example in examples]
        found = {label for part in parts for chain in part.entities for *_, label in chain}
        if unknown := found - labels.keys():
            raise InputError(
                f"The data has labels that crfae_ner lacks: {sorted(unknown)}. Call `add_label` "
                "first, or list all labels in [initialize.components] (`spacy init labels` writes "
                "them)."
            )
        cuts = np.concatenate([part.sentence_starts for part in parts]) | (tokens[SENT_START] == 1)
        starts = segments.segment_starts(tokens, cuts)
        # Raw text comes in paragraphs, so the network must also see sentences run together.
        starts &= np.random.random(len(starts)) >= settings.join_sentences
        starts[tokens.visible_bounds[tokens.visible_bounds < len(starts)]] = True
        right: list[list[tuple[int, int, int]]] = [[] for _ in range(settings.n_chains)]
        wrong = set()
        for part, first in zip(parts, tokens.bounds.tolist(), strict=False):
            wrong.update(_numbered(part.incorrect, first, labels))
            for of_chain, entities in zip(right, part.entities, strict=True):
                of_chain += _numbered(entities, first, labels)
        incorrect = among_visible(tokens, sorted(wrong.difference(*right)))
        # A teacher's probabilities do not say at which depth a span lies.
        soft_key = settings.soft_spans_key if settings.n_chains == 1 else None
        is_open = np.array([[not annotates(eg.y, label) for label in labels] for eg in examples])
        return [
            Constraints(
                starts=starts,  # which they all mend, and share
                outside=np.concatenate([part.outside[chain] for part in parts])[tokens.visible],
                entities=among_visible(tokens, entities),
                incorrect=incorrect,
                soft=_soft_spans(examples, parts, tokens, labels, soft_key),
                open_labels=is_open[tokens.owners(tokens.visible)] if is_open.any() else None,
            )
            for chain, entities in enumerate(right)
        ]

    def _recall_or_align(self, example: Example, settings: GoldSettings) -> _Aligned:
        gold, group, incorrect = example.reference, settings.spans_key, settings.incorrect_spans_key
        right = list(all_entities(gold, nested=group is not None, key=group or NESTED_KEY))
        wrong = list(gold.spans.get(incorrect, [])) if incorrect else []
        content = (
            example.predicted.to_array([ORTH, SPACY]).tobytes(),
            gold.to_array([ORTH, SPACY, SENT_START, ENT_IOB]).tobytes(),
            repr((len(gold), _triples(right), _triples(wrong), len(example.predicted))).encode(),
            repr(
                (
                    settings.n_chains,
                    _has_group(gold, group),
                    settings.repeats_innermost,
                    COVERAGE_KEY in gold.spans,
                )
            ).encode(),
        )
        key = hashlib.blake2b(b"".join(content)).digest()
        if (aligned := self._cache.get(key)) is None:
            aligned = _align(example, right, wrong, settings)
            if self._cached_tokens < MAX_CACHED_TOKENS:
                self._cache[key] = aligned
                self._cached_tokens += len(example.predicted)
        return aligned


def _soft_spans(
    examples: list[Example],
    parts: list[_Aligned],
    tokens: Tokens,
    labels: dict[str, int],
    key: str | None,
) -> SoftSpans | None:
    """An example that was tokenised anew is left to its entities."""
    pairs = zip(examples, parts, strict=True)
    is_covered = np.array(
        [part.has_gold_tokens and key in eg.reference.spans for eg, part in pairs]
    )
    if key is None or not is_covered.any():
        return None
    found = []
    for number in np.flatnonzero(is_covered).tolist():
        group, first = examples[number].reference.spans[key], int(tokens.bounds[number])
        scores = group.attrs.get("scores", ())
        if len(scores) != len(group) or not all(0 <= score <= 1 for score in scores):
            raise InputError(
                f'The span group "{key}" needs a probability for each span in its attrs["scores"].'
            )
        found += [
            (first + span.start, first + span.end, labels[span.label_], score)
            for span, score in zip(group, scores, strict=True)
            if span.label_ in labels
        ]
    kept = among_visible(tokens, [(start, end, i) for i, (start, end, *_) in enumerate(found)])
    _, _, span_labels, probabilities = np.array(found).reshape(-1, 4)[kept.labels].T
    spans = kept._replace(labels=span_labels.astype(np.int64))
    return SoftSpans(spans, probabilities, is_covered[tokens.owners(tokens.visible)])


def _align(
    example: Example, right: list[Span], wrong: list[Span], settings: GoldSettings
) -> _Aligned:
    gold = example.reference
    layers = (
        by_depth(_triples(right), settings.n_chains) if settings.spans_key else [_triples(right)]
    )
    if _has_group(gold, settings.spans_key):
        example = Example(example.predicted, gold := _with_outermost(gold, right, layers[0]))
    if has_gold_tokens := np.array_equal(example.predicted.to_array(ORTH), gold.to_array(ORTH)):
        outside = gold.to_array(ENT_IOB) == IOB_OUTSIDE
        cuts = segments.sentence_starts(gold)
    else:
        outside = np.array([tag == "O" for tag in example.get_aligned_ner()], dtype=bool)
        spans = ([Span(gold, *triple) for triple in layer] for layer in layers)
        layers = [_triples(example.get_aligned_spans_y2x(layer)) for layer in spans]
        wrong = example.get_aligned_spans_y2x(wrong, allow_overlap=True)
        cuts = _aligned_sentence_starts(example)
    outsides = [outside]
    # Someone who marked no O was only accepting entities, and said nothing of their insides.
    is_whole = outside.any() or gold.has_annotation(ENT_IOB, require_complete=True)
    is_known = outside | (_covered(layers[0], len(outside)) & is_whole)
    whole_layers = with_innermost_repeated(layers) if settings.repeats_innermost else layers
    outsides += [is_known & ~_covered(layer, len(outside)) for layer in whole_layers[1:]]
    # Nor is an entity known to be innermost where some labels were not marked.
    if is_whole and COVERAGE_KEY not in gold.spans:
        layers = whole_layers
    return _Aligned(layers, _triples(wrong), outsides, cuts, has_gold_tokens)


def _has_group(gold: Doc, key: str | None) -> bool:
    return key is not None and (key in gold.spans or NESTED_KEY in gold.spans)


def _with_outermost(gold: Doc, spans: list[Span], outermost: list[Triple]) -> Doc:
    """Copy the Doc, with the group's entities. With no others it counts as fully annotated."""
    doc = gold.copy()
    columns: Any = np.zeros((len(doc), 2), dtype=np.uint64)
    is_outside = (gold.to_array(ENT_IOB) == IOB_OUTSIDE) | (not gold.has_annotation(ENT_IOB))
    # A span that crosses another is no entity here, but nor are its tokens known to be O.
    columns[is_outside & ~_covered(_triples(spans), len(doc)), 0] = IOB_OUTSIDE
    doc.from_array(["ENT_IOB", "ENT_TYPE"], columns)
    doc.set_ents([Span(doc, *triple) for triple in outermost], default="unmodified")
    return doc


def _covered(triples: list[Triple], length: int) -> np.ndarray:
    flags = np.zeros(length, dtype=bool)
    for start, end, _ in triples:
        flags[start:end] = True
    return flags


def _aligned_sentence_starts(example: Example) -> np.ndarray:
    # `get_aligned_sent_starts` fails on a sentence that begins with an unaligned whitespace token.
    alignment = example.alignment.y2x
    places = np.cumsum(alignment.lengths) - alignment.lengths
    places = places[segments.sentence_starts(example.reference)]
    cuts = np.zeros(len(example.predicted), dtype=bool)
    cuts[alignment.data[places[places < len(alignment.data)]]] = True
    return cuts


def _triples(spans: Any) -> list[Triple]:
    return [(span.start, span.end, span.label_) for span in spans]


def _numbered(
    triples: list[Triple], first: int, labels: dict[str, int]
) -> list[tuple[int, int, int]]:
    return [(first + a, first + b, labels[label]) for a, b, label in triples if label in labels]

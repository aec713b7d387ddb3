"""Nested entities from several chains.

Chain d has the entities at depth d, and those above it that hold no other. So a name is the same
thing to the last chain whether or not it lies in another, and is found as readily. Since the chains
tell of the same entities, a span has the highest of its probabilities in them.

In a model of format 2 each chain has only its own depth, so their probabilities add up.
"""

from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np

from spacy_crfae.crf.spans import AnyChain, likely_spans, span_probabilities
from spacy_crfae.tags import Spans


def in_any(by_chain: Iterable[np.ndarray], *, repeats_innermost: bool) -> np.ndarray:
    """Join each chain's probabilities of the same things."""
    return reduce(np.maximum if repeats_innermost else lambda a, b: a + (1 - a) * b, by_chain)


def probabilities_in_any(
    chains: Sequence[AnyChain], spans: Spans, *, repeats_innermost: bool
) -> np.ndarray:
    by_chain = (span_probabilities(chain, spans) for chain in chains)
    return in_any(by_chain, repeats_innermost=repeats_innermost)


def likely_in_any(
    chains: Sequence[AnyChain], floor: float, *, repeats_innermost: bool
) -> tuple[Spans, np.ndarray]:
    """Every span with a probability of `floor` or more, in order, and those probabilities."""
    if len(chains) == 1:
        return likely_spans(chains[0], floor)
    found = [np.stack(likely_spans(chain, floor / len(chains))[0], axis=1) for chain in chains]
    spans = Spans(*np.unique(np.concatenate(found), axis=0).T)
    probabilities = probabilities_in_any(chains, spans, repeats_innermost=repeats_innermost)
    return spans.select(probabilities >= floor), probabilities[probabilities >= floor]


def union(layers: Sequence[Spans], fixed: Spans) -> Spans:
    """Join the layers' spans, in order with the longer first. No layer's own spans overlap.

    One that repeats or crosses a span of an earlier layer is left out. So is one that repeats,
    crosses or holds any of `fixed`, which stay outermost.
    """
    kept: list[Spans] = []
    for spans in layers:
        is_left_out = _clashes(spans, fixed) | _holds(spans, fixed)
        for earlier in kept:
            is_left_out |= _clashes(spans, earlier)
        kept.append(spans.select(~is_left_out))
    joined = Spans(*map(np.concatenate, zip(*kept, strict=True)))
    return joined.select(np.lexsort((-joined.ends, joined.starts)))


def is_inner(spans: Spans, fixed: Spans) -> np.ndarray:
    """Whether each of a `union` lies in an earlier one, or in one of `fixed`."""
    reach = np.append(0, np.maximum.accumulate(spans.ends)[:-1])[: len(spans.ends)]
    return (spans.starts < reach) | (_at(fixed, spans.starts).ends > spans.starts)


def inside_any(spans: Spans, holders: Sequence[Spans]) -> Spans:
    """Those of the spans that lie in one of a layer of `holders`, or have its bounds."""
    is_held = [_at(layer, spans.starts).ends >= spans.ends for layer in holders]
    return spans.select(np.any(is_held, axis=0))


def _clashes(spans: Spans, others: Spans) -> np.ndarray:
    first, last = _at(others, spans.starts), _at(others, spans.ends - 1)
    repeats = np.all(np.equal(first, spans), axis=0)
    crosses_start = (
        (first.starts < spans.starts) & (spans.starts < first.ends) & (first.ends < spans.ends)
    )
    return repeats | crosses_start | ((spans.starts < last.starts) & (spans.ends < last.ends))


def _holds(spans: Spans, others: Spans) -> np.ndarray:
    last = _at(others, spans.ends - 1)
    overlaps = last.ends > spans.starts
    return overlaps & ((spans.starts < last.starts) | (last.ends < spans.ends))


def _at(spans: Spans, tokens: np.ndarray) -> Spans:
    """The last span that starts at or before each token, or else an empty one before the text."""
    places = spans.starts.searchsorted(tokens, side="right")
    return Spans(*(np.append(-1, column)[places] for column in spans))

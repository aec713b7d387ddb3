"""Exact probabilities of whole entities.

P(span) = P(its last tag) x the product of P(previous tag | tag) back to its first token. The
tags around the span need no term: a span that opens and closes is complete whatever they are.
"""

import numpy as np

from spacy_crfae import tags
from spacy_crfae.crf.chain import Chain
from spacy_crfae.crf.scaled import ScaledChain
from spacy_crfae.tags import Spans

AnyChain = Chain | ScaledChain


def span_probabilities(chain: AnyChain, spans: Spans) -> np.ndarray:
    """The probability of each span with its label. Each must lie within one segment."""
    if not len(spans.starts):
        return np.zeros(0)
    owner, tokens, positions = tags.spans_to_tokens(spans)
    path = tags.tag_id(spans.labels[owner], positions)
    later = np.flatnonzero((positions == tags.INSIDE) | (positions == tags.LAST))
    last = np.cumsum(spans.ends - spans.starts) - 1
    probabilities = chain.marginals[tokens[last], path[last]].astype(np.float64)
    steps = chain.step_back(tokens[later], path[later - 1], path[later])
    np.multiply.at(probabilities, owner[later], steps)
    return probabilities.clip(0.0, 1.0)


def likely_spans(chain: AnyChain, floor: float) -> tuple[Spans, np.ndarray]:
    """Every span and label with a probability of `floor` or more, and those probabilities."""
    if not floor > 0:
        raise ValueError(f"expected a floor above 0; got {floor}")
    labels = np.arange(chain.scores.shape[1] // tags.TAGS_PER_LABEL)
    units = chain.marginals[:, tags.tag_id(labels, tags.UNIT)]
    token, label = np.nonzero(units >= floor)
    found = [(token, token + 1, label, units[token, label])]

    # Grow the longer spans leftwards from their last token while enough probability remains.
    closings = chain.marginals[:, tags.tag_id(labels, tags.LAST)]
    token, label = np.nonzero(closings >= floor)
    end, mass, tag = token + 1, closings[token, label], tags.tag_id(label, tags.LAST)
    while len(token):
        opened = mass * chain.step_back(token, tags.tag_id(label, tags.BEGIN), tag)
        done = opened >= floor
        found.append((token[done] - 1, end[done], label[done], opened[done]))
        inside = tags.tag_id(label, tags.INSIDE)
        mass = mass * chain.step_back(token, inside, tag)
        token, end, label, mass, tag = (
            column[mass >= floor] for column in (token - 1, end, label, mass, inside)
        )
    starts, ends, span_labels, probabilities = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((span_labels, ends, starts))
    return Spans(starts, ends, span_labels).select(order), probabilities[order].clip(0.0, 1.0)

"""The third stage: tag scores and the mask in, each Doc's spans and their probabilities out."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from spacy_crfae import tags
from spacy_crfae.crf import layers
from spacy_crfae.crf.scaled import ScaledChain
from spacy_crfae.features.tokens import Tokens
from spacy_crfae.pipeline.prediction import Prediction, ScoredSpan, on_given_doc
from spacy_crfae.pipeline.score import Scores
from spacy_crfae.pipeline.token_probabilities import TokenProbabilities
from spacy_crfae.tags import Spans
from spacy_crfae.text.retokenizing import token_bounds

# This many tokens give the CRF's products enough rows, and their tables' memory is used again.
PIECE_SIZE = 2_048
# Below this, a deeper chain's span is mostly another reading of the entity that seems to hold it.
_LEAST_INNER_PROBABILITY = 0.4


def decode(
    scores: Scores,
    *,
    temperature: float = 1.0,
    entity_bonus: float = 0.0,
    threshold: float = 0.0,
    drops_doubtful_inner: bool = False,
    candidate_floor: float | None = None,
) -> list[Prediction]:
    """With `candidate_floor`, the other spans that are at least that probable are listed too.

    Without a threshold or `drops_doubtful_inner`, the entities are the same at every temperature.
    """
    chains, tokens = tempered_chains(scores, temperature), scores.prepared.tokens
    existing = scores.prepared.constraints[0].entities
    repeats = scores.repeats_innermost
    best = _best_new_spans(chains, existing, entity_bonus, repeats_innermost=repeats)
    of_best, of_likely = [], []
    for pieces in zip(*(chain.pieces(PIECE_SIZE) for chain in chains), strict=True):
        first, tempered = pieces[0][0], [piece for _, piece in pieces]
        within = slice(*best.starts.searchsorted([first, first + len(tempered[0].scores)]))
        own = _shifted(best.select(within), -first)
        of_best.append(layers.probabilities_in_any(tempered, own, repeats_innermost=repeats))
        if candidate_floor is not None:
            spans, probabilities = layers.likely_in_any(
                tempered, candidate_floor, repeats_innermost=repeats
            )
            of_likely.append((*_shifted(spans, first), probabilities))
    probabilities = np.concatenate(of_best)
    is_kept = probabilities >= threshold
    if drops_doubtful_inner and repeats and len(chains) > 1:
        is_kept &= (probabilities >= _LEAST_INNER_PROBABILITY) | ~layers.is_inner(best, existing)
    best, probabilities = best.select(is_kept), probabilities[is_kept]
    none: list[Sequence[ScoredSpan]] = [()] * len(tokens.docs)
    inner = candidates = none
    if len(chains) == 1:
        entities = _by_doc(best, probabilities, tokens)
    else:
        is_inner = layers.is_inner(best, existing)
        entities, inner = (
            _by_doc(best.select(flags), probabilities[flags], tokens)
            for flags in (~is_inner, is_inner)
        )
    if candidate_floor is not None:
        starts, ends, labels, probabilities = map(np.concatenate, zip(*of_likely, strict=True))
        likely, taken = Spans(starts, ends, labels), set(zip(*best, strict=True))
        is_other = np.array([span not in taken for span in zip(*likely, strict=True)], dtype=bool)
        is_other &= ~_has_bounds_of(existing, likely)
        candidates = _by_doc(likely.select(is_other), probabilities[is_other], tokens)
    predictions = map(Prediction, entities, candidates, inner)
    return list(map(on_given_doc, predictions, tokens.sources))


def decode_tokens(scores: Scores, temperature: float) -> list[TokenProbabilities]:
    """For each Doc. A token may have its label in any of the chains."""
    tokens, by_chain = scores.prepared.tokens, []
    for chain in tempered_chains(scores, temperature):
        marginals = (piece.marginals[:, 1:] for _, piece in chain.pieces(PIECE_SIZE))
        by_label = [
            sum(one[:, i :: tags.TAGS_PER_LABEL] for i in range(tags.TAGS_PER_LABEL))
            for one in marginals
        ]
        by_chain.append(np.concatenate(by_label).clip(max=1))
    inside = layers.in_any(by_chain, repeats_innermost=scores.repeats_innermost)
    found, bounds = [], pairwise(tokens.visible_bounds.tolist())
    for source, visible, rows in zip(tokens.sources, tokens.visible_by_doc(), bounds, strict=True):
        places = visible if source.order is None else source.order[visible]
        starts, ends = token_bounds(source.refined)
        found.append(TokenProbabilities(starts[places], ends[places], inside[slice(*rows)]))
    return found


def tempered_chains(scores: Scores, temperature: float) -> list[ScaledChain]:
    """The calibrated distribution over each chain's paths."""
    parts = zip(scores.chains, scores.transitions, scores.prepared.masks, strict=True)
    lengths = scores.prepared.lengths
    return [
        ScaledChain(
            scores=one, transitions=moves, allowed=mask, lengths=lengths, temperature=temperature
        )
        for one, moves, mask in parts
    ]


def _best_new_spans(
    chains: list[ScaledChain], existing: Spans, entity_bonus: float, *, repeats_innermost: bool
) -> Spans:
    """Leave out the entities that the Docs already had."""
    found = [tags.path_to_spans(chain.best_path(entity_bonus)) for chain in chains]
    found[0] = found[0].select(~_has_bounds_of(existing, found[0]))
    if repeats_innermost:  # the first chain alone says what is outermost
        found[1:] = [layers.inside_any(spans, [found[0], existing]) for spans in found[1:]]
    return layers.union(found, existing) if found[1:] else found[0]


def _has_bounds_of(existing: Spans, spans: Spans) -> np.ndarray:
    if not len(existing.starts):
        return np.zeros(len(spans.starts), dtype=bool)
    places = existing.starts.searchsorted(spans.starts).clip(max=len(existing.starts) - 1)
    return (existing.starts[places] == spans.starts) & (existing.ends[places] == spans.ends)


def _shifted(spans: Spans, by: int) -> Spans:
    return Spans(spans.starts + by, spans.ends + by, spans.labels)


def _by_doc(spans: Spans, probabilities: np.ndarray, tokens: Tokens) -> list[Sequence[ScoredSpan]]:
    """`spans` are sorted by start."""
    starts, ends = tokens.visible[spans.starts], tokens.visible[spans.ends - 1] + 1
    firsts = tokens.bounds[tokens.owners(starts)]
    columns = starts - firsts, ends - firsts, spans.labels, probabilities
    found: list[ScoredSpan] = list(zip(*(column.tolist() for column in columns), strict=True))
    return [found[a:b] for a, b in pairwise(starts.searchsorted(tokens.bounds).tolist())]

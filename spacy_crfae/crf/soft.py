"""Soft targets: a distribution over tag paths, of which only each token's marginals are known."""

import numpy as np

from spacy_crfae import tags
from spacy_crfae.batch import first_indices
from spacy_crfae.tags import Spans


def span_marginals(spans: Spans, probabilities: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """[tokens, tags], from spans that may overlap. What they leave of a token goes to O."""
    marginals = np.zeros(shape)
    owner, tokens, positions = tags.spans_to_tokens(spans)
    places = tokens, tags.tag_id(spans.labels[owner], positions)
    np.add.at(marginals, places, probabilities[owner])
    marginals[:, tags.OUTSIDE] = (1 - marginals.sum(axis=1)).clip(min=0)
    return marginals / marginals.sum(axis=1, keepdims=True)


def transition_counts(marginals: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """[tags + 1, tags + 1]: how often each transition is expected. A segment of zeros adds none.

    Each tag passes its probability to the tags that may follow it, in proportion to theirs. BILOU
    tags fall into groups with the same successors, so the counts add up to the marginals.
    """
    legal = tags.legal_transitions(marginals.shape[1] // tags.TAGS_PER_LABEL)[:-1, :-1]
    lasts = lengths.cumsum() - 1
    before, after = marginals[:-1].copy(), marginals[1:]
    before[lasts[:-1]] = 0
    reachable = after @ legal.T  # [tokens - 1, tags]
    shares = np.divide(before, reachable, out=np.zeros_like(before), where=reachable > 1e-30)
    counts = np.pad(legal * (shares.T @ after), (0, 1))
    counts[-1, :-1] = marginals[first_indices(lengths)].sum(axis=0)
    counts[:-1, -1] = marginals[lasts].sum(axis=0)
    return counts

"""Training data from a source that finds entities but rules none out, such as a list of terms.

A match is an entity, but text that does not match may hold names too. So this is learning from
positive and unlabelled examples, in two steps. A plain classifier ranks the unmatched tokens by
their likeness to matched ones. The likeliest are left unknown, as many as a prior on the share
of entities allows, and the rest become O. The CRF then decides the unknown ones for itself.
"""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from spacy.tokens import Doc

from spacy_crfae.batch import changes, offsets_within
from spacy_crfae.features.tokens import read_columns
from spacy_crfae.messages import say
from spacy_crfae.pipeline.constraints import IOB_MISSING, IOB_OUTSIDE
from spacy_crfae.vectors.table import VectorTable

# Without a prior, entities are taken to have this many times the words that match, up to a limit.
_ASSUMED_RATIO, _MAX_ASSUMED_SHARE = 3.0, 0.2
# The ranking is rough, so more tokens are left unknown than are expected to be in entities.
_SLACK = 1.25
_SAMPLED_WORDS = 40_000
_COPIES_OF_A_WORD = 5  # so that a common term does not stand for the whole list
_HASHED_COLUMNS = 2**14


def guess_outside(docs: list[Doc], vectors: VectorTable | None, entity_share: float | None) -> None:
    """`entity_share` is the share of the words that are believed to lie in entities."""
    for doc in docs:
        doc.set_ents(list(doc.ents), default="outside")
    is_matched = read_columns(docs, ["ENT_TYPE"])[:, 0] > 0
    matched_share = float(is_matched.mean())
    if entity_share is None:
        entity_share = max(min(_ASSUMED_RATIO * matched_share, _MAX_ASSUMED_SHARE), matched_share)
    say(
        f"{matched_share:.1%} of the words are labelled. Entities are taken to hold "
        f"{entity_share:.1%} (--entity-share)."
    )
    unmatched = np.flatnonzero(~is_matched)
    expected = max(entity_share - matched_share, 0) * len(is_matched)
    if n_unknown := min(round(_SLACK * expected), len(unmatched) // 2):
        likeness = _likeness(docs, is_matched, vectors)[unmatched]
        is_unknown = np.zeros_like(is_matched)
        is_unknown[unmatched[np.argsort(-likeness, kind="stable")[:n_unknown]]] = True
        bounds = np.cumsum(list(map(len, docs)))[:-1]
        for doc, flags in zip(docs, np.split(is_unknown, bounds), strict=True):
            iob: Any = doc.to_array("ENT_IOB")
            iob[flags & (iob == IOB_OUTSIDE)] = IOB_MISSING
            doc.from_array(["ENT_IOB"], iob)


def _likeness(docs: list[Doc], is_matched: np.ndarray, vectors: VectorTable | None) -> np.ndarray:
    """[tokens]: how like a matched token each is, by its vector, spelling and neighbours."""
    orth, lower, shape, suffix = read_columns(docs, ["ORTH", "LOWER", "SHAPE", "SUFFIX"]).T
    around = [np.roll(column, offset) for column in (lower, shape) for offset in (1, -1)]
    hashed = (np.stack([shape, suffix, *around], axis=1) % np.uint64(_HASHED_COLUMNS)).astype(int)
    hashed += _HASHED_COLUMNS * np.arange(hashed.shape[1])  # [tokens, kinds]
    words, word_numbers = np.unique(orth, return_inverse=True)
    word_vectors = np.zeros((len(words), 0), dtype=np.float32)
    if vectors is not None:
        vocab = docs[0].vocab
        # At this scale a vector weighs about as much as the token's other features.
        word_vectors = vectors.lookup([vocab.strings[key] for key in words.tolist()], vocab) / 4

    chosen = _sample(word_numbers, is_matched)
    starts = hashed.shape[1] * np.arange(len(chosen) + 1)
    size = len(chosen), _HASHED_COLUMNS * hashed.shape[1]
    flags = sparse.csr_array((np.ones(starts[-1]), hashed[chosen].ravel(), starts), shape=size)
    inputs = sparse.hstack([flags, sparse.csr_array(word_vectors[word_numbers[chosen]])], "csr")
    # A strong penalty keeps it from learning the list by heart.
    classifier = LogisticRegression(C=0.02, class_weight="balanced", max_iter=300)
    of_flags, of_vectors = np.split(classifier.fit(inputs, is_matched[chosen]).coef_[0], [size[1]])
    return of_flags[hashed].sum(axis=1) + (word_vectors @ of_vectors)[word_numbers]


def _sample(word_numbers: np.ndarray, is_matched: np.ndarray) -> np.ndarray:
    shuffled = np.random.default_rng(0).permutation(len(is_matched))
    matched = shuffled[is_matched[shuffled]]
    matched = matched[np.argsort(word_numbers[matched], kind="stable")]
    lengths = np.diff([*np.flatnonzero(changes(word_numbers[matched])), len(matched)])
    matched = matched[offsets_within(lengths) < _COPIES_OF_A_WORD]
    unmatched = shuffled[~is_matched[shuffled]]
    return np.concatenate([matched[:_SAMPLED_WORDS], unmatched[:_SAMPLED_WORDS]])

"""The visible tokens of some Docs, laid out as the sequences of a batch."""

import numpy as np
from spacy.attrs import LOWER, ORTH

from spacy_crfae.batch import Batch, Words, group, offsets_within, renumber
from spacy_crfae.features.segments import lengths_between, plan_windows
from spacy_crfae.features.tokens import Tokens

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def distinct_words(tokens: Tokens, starts: np.ndarray, *, recase: bool) -> tuple[Words, np.ndarray]:
    """The words, and the number of each visible token's word.

    With `recase`, a word of a headline in capitals is spelt as it is elsewhere in its Doc.
    """
    numbers = tokens.word_numbers[tokens.visible]
    if recase:
        is_upper = tokens.is_upper[numbers]
        in_headline = is_upper & ~_has_neighbour(tokens.is_lower[numbers], starts)
        if in_headline.any():
            groups = group(_keys(tokens.visible_column(LOWER), tokens.owners(tokens.visible)))[1]
            numbers = numbers[_recasing_sources(groups, in_headline, ~is_upper)]
    used, numbers = renumber(numbers, len(tokens.words))
    spellings, examples = np.array(tokens.words, dtype=object)[used], tokens.examples[used]
    return Words(spellings, tokens[ORTH][examples], tokens[LOWER][examples]), numbers


def lay_out(
    tokens: Tokens,
    starts: np.ndarray,
    words: Words,
    word_numbers: np.ndarray,
    features: dict[str, np.ndarray],
) -> Batch:
    """The arrays have an entry for each visible token. `starts` flags where a segment begins."""
    windows = plan_windows(lengths_between(starts), np.diff(tokens.visible_bounds))
    lengths = windows.ends - windows.starts
    owner = np.arange(len(lengths)).repeat(lengths)
    sources = windows.starts[owner] + offsets_within(lengths)
    is_scored = (sources >= windows.scored_starts[owner]) & (sources < windows.scored_ends[owner])
    # A margin token is scored in another window, and must not be pooled with itself there.
    scopes = np.where(is_scored, windows.blocks[owner], -1 - np.arange(len(owner)))
    word_numbers = word_numbers[sources]
    examples, groups = group(_keys(words.lowers[word_numbers], scopes))
    return Batch(
        lengths=lengths,
        chunk_starts=windows.chunk_starts(),
        words=words,
        word_numbers=word_numbers,
        features={name: values[sources] for name, values in features.items()},
        pool_groups=examples[groups],
        sources=sources,
        is_scored=is_scored,
    )


def _keys(string_ids: np.ndarray, scopes: np.ndarray) -> np.ndarray:
    return string_ids + scopes.astype(np.uint64) * _MIXER


def _has_neighbour(flags: np.ndarray, starts: np.ndarray) -> np.ndarray:
    found = np.zeros_like(flags)
    found[1:] = flags[:-1] & ~starts[1:]
    found[:-1] |= flags[1:] & ~starts[1:]
    return found


def _recasing_sources(groups: np.ndarray, wanted: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """Each token's own place or, where one is wanted, that of its group's first usable token."""
    own = np.arange(len(groups))
    first_usable = np.full(len(groups), len(groups))
    np.minimum.at(first_usable, groups[usable], own[usable])
    return np.where(wanted & (first_usable[groups] < len(groups)), first_usable[groups], own)

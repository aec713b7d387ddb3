"""Many Docs as flat columns, and batches for the network cut from them."""

from dataclasses import dataclass

import numpy as np
from spacy.attrs import IS_LOWER, IS_UPPER, LOWER, ORTH
from spacy.tokens import Doc

from spacy_crfae.batch import offsets_within
from spacy_crfae.features.segments import Windows, lengths_between, plan_windows

N_CHARACTERS = 2048
_OWN_ROW_BELOW = 1280  # Latin, Greek and Cyrillic; other characters share the remaining rows
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, kw_only=True)
class Text:
    """The visible tokens of some Docs, end to end."""

    docs: list[Doc]
    owners: np.ndarray  # [tokens], the number of the token's Doc
    spellings: np.ndarray  # [tokens], string ids
    lowers: np.ndarray  # [tokens], string ids
    starts: np.ndarray  # Boolean [tokens], true where a segment begins
    windows: Windows

    @classmethod
    def from_docs(cls, docs: list[Doc], starts: np.ndarray, *, recase: bool) -> "Text":
        """`docs` have no whitespace tokens."""
        columns = np.concatenate([doc.to_array([ORTH, LOWER, IS_UPPER, IS_LOWER]) for doc in docs])
        spellings, lowers, is_upper, is_lower = columns.T
        lengths = np.array([len(doc) for doc in docs])
        owners = np.repeat(np.arange(len(docs)), lengths)
        if recase:
            shouted = (is_upper > 0) & ~_has_neighbour(is_lower > 0, starts)
            spellings = spellings[_quiet_twins(_keys(lowers, owners), shouted, is_upper == 0)]
        return cls(
            docs=docs,
            owners=owners,
            spellings=spellings,
            lowers=lowers,
            starts=starts,
            windows=plan_windows(lengths_between(starts), lengths),
        )

    def distinct_words(self, tokens: np.ndarray) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The words among `tokens`, a token for each word, and each token's word."""
        ids, firsts, words = np.unique(
            self.spellings[tokens], return_index=True, return_inverse=True
        )
        pairs = zip(self.owners[tokens[firsts]].tolist(), ids.tolist(), strict=True)
        return [self.docs[owner].vocab.strings[key] for owner, key in pairs], tokens[firsts], words

    def lay_out(self, windows: Windows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A Batch's `sources`, `kept` and `echoes` for these windows."""
        lengths = windows.ends - windows.starts
        run = np.repeat(np.arange(len(lengths)), lengths)
        sources = windows.starts[run] + offsets_within(lengths)
        scored = (sources >= windows.scored_starts[run]) & (sources < windows.scored_ends[run])
        # A margin token is scored in another window, and must not echo itself there.
        groups = np.where(scored, windows.blocks[run], -1 - np.arange(len(run)))
        echoes = np.unique(_keys(self.lowers[sources], groups), return_inverse=True)[1]
        return sources, np.flatnonzero(scored), echoes


def character_ids(words: list[str], limit: int) -> np.ndarray:
    """[words, longest word], from each word's first `limit` characters, 0 past its end."""
    lengths = np.fromiter(map(len, words), dtype=np.int64, count=len(words)).clip(max=limit)
    width = lengths.max()
    points = np.array(words, dtype=f"U{width}").view(np.uint32).reshape(-1, width).astype(np.int64)
    shared = _OWN_ROW_BELOW + points % (N_CHARACTERS - _OWN_ROW_BELOW)
    ids = np.where(points < _OWN_ROW_BELOW, points.clip(min=1), shared)
    return ids * (np.arange(width) < lengths[:, None])


def _keys(string_ids: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return string_ids + groups.astype(np.uint64) * _MIXER


def _has_neighbour(flags: np.ndarray, starts: np.ndarray) -> np.ndarray:
    found = np.zeros_like(flags)
    found[1:] = flags[:-1] & ~starts[1:]
    found[:-1] |= flags[1:] & ~starts[1:]
    return found


def _quiet_twins(keys: np.ndarray, shouted: np.ndarray, quiet: np.ndarray) -> np.ndarray:
    """Each token's own index or, for a shouted one, that of the first quiet one with its key."""
    groups = np.unique(keys, return_inverse=True)[1]
    own = np.arange(len(keys))
    first_quiet = np.full(len(keys), len(keys))
    np.minimum.at(first_quiet, groups[quiet], own[quiet])
    return np.where(shouted & (first_quiet[groups] < len(keys)), first_quiet[groups], own)

"""Many Docs as flat columns, and batches for the network cut from them."""

from dataclasses import dataclass

import numpy as np
from spacy.attrs import IS_LOWER, IS_UPPER, LOWER, ORTH

from spacy_crfae.batch import changes, offsets_within
from spacy_crfae.features.segments import Windows, lengths_between, plan_windows
from spacy_crfae.features.tokens import Tokens

N_CHARACTERS = 2048
_OWN_ROW_BELOW = 1280  # Latin, Greek and Cyrillic; other characters share the remaining rows
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, kw_only=True)
class Text:
    """The visible tokens of some Docs, end to end."""

    tokens: Tokens
    spellings: np.ndarray  # [tokens], string ids
    lowers: np.ndarray  # [tokens], string ids
    starts: np.ndarray  # Boolean [tokens], true where a segment begins
    windows: Windows

    @classmethod
    def from_tokens(cls, tokens: Tokens, starts: np.ndarray, *, recase: bool) -> "Text":
        spellings, lowers, is_upper = map(tokens.visible_column, (ORTH, LOWER, IS_UPPER))
        lengths = tokens.visible_bounds[1:] - tokens.visible_bounds[:-1]
        if recase:
            shouted = (is_upper > 0) & ~_has_neighbour(tokens.visible_column(IS_LOWER) > 0, starts)
            if shouted.any():
                keys = _keys(lowers, tokens.owners(tokens.visible))
                spellings = spellings[_quiet_twins(keys, shouted, is_upper == 0)]
        return cls(
            tokens=tokens,
            spellings=spellings,
            lowers=lowers,
            starts=starts,
            windows=plan_windows(lengths_between(starts), lengths),
        )

    def distinct_words(self, some: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A token for each word among these tokens, and the number of each one's word."""
        examples, words = _group(self.spellings[some])
        return some[examples], words

    def spell(self, some: np.ndarray) -> list[str]:
        return self.tokens.strings(self.spellings[some], self.tokens.visible[some])

    def lay_out(self, windows: Windows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A Batch's `sources`, `kept` and `echoes` for these windows."""
        lengths = windows.ends - windows.starts
        run = np.arange(len(lengths)).repeat(lengths)
        sources = windows.starts[run] + offsets_within(lengths)
        scored = (sources >= windows.scored_starts[run]) & (sources < windows.scored_ends[run])
        # A margin token is scored in another window, and must not echo itself there.
        groups = np.where(scored, windows.blocks[run], -1 - np.arange(len(run)))
        echoes = _group(_keys(self.lowers[sources], groups))[1]
        return sources, scored.nonzero()[0], echoes


def character_ids(words: list[str], limit: int) -> np.ndarray:
    """[words, longest word], from each word's first `limit` characters, 0 past its end."""
    lengths = np.fromiter(map(len, words), dtype=np.int64, count=len(words)).clip(max=limit)
    width = lengths.max()
    points = np.array(words, dtype=f"U{width}").view(np.uint32).reshape(-1, width).astype(np.int64)
    shared = _OWN_ROW_BELOW + points % (N_CHARACTERS - _OWN_ROW_BELOW)
    ids = np.where(points < _OWN_ROW_BELOW, points.clip(min=1), shared)
    return ids * (np.arange(width) < lengths[:, None])


def _group(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A place of each distinct key, and each key's number. `np.unique` needs a stable sort."""
    order = keys.argsort()
    is_new = changes(keys[order])
    numbers = np.empty_like(order)
    numbers[order] = is_new.cumsum() - 1
    return order[is_new], numbers


def _keys(string_ids: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return string_ids + groups.astype(np.uint64) * _MIXER


def _has_neighbour(flags: np.ndarray, starts: np.ndarray) -> np.ndarray:
    found = np.zeros_like(flags)
    found[1:] = flags[:-1] & ~starts[1:]
    found[:-1] |= flags[1:] & ~starts[1:]
    return found


def _quiet_twins(keys: np.ndarray, shouted: np.ndarray, quiet: np.ndarray) -> np.ndarray:
    """Each token's own index or, for a shouted one, that of the first quiet one with its key."""
    groups = _group(keys)[1]
    own = np.arange(len(keys))
    first_quiet = np.full(len(keys), len(keys))
    np.minimum.at(first_quiet, groups[quiet], own[quiet])
    return np.where(shouted & (first_quiet[groups] < len(keys)), first_quiet[groups], own)

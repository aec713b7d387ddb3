"""Lists of names, matched without regard to case, typography or tokenisation.

An entry is a sequence of pieces (words, punctuation marks, CJK characters), and its key is a
polynomial hash of theirs. The key of several tokens then follows from the keys of each, so all
positions advance together, one token of length at a time.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from spacy.attrs import MORPH
from spacy.matcher import Matcher
from spacy.strings import hash_string  # type: ignore[attr-defined]
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_crfae.batch import changes
from spacy_crfae.errors import InputError
from spacy_crfae.text.spelling import plain_spelling

MAX_LABELS = 64  # a key's labels are the bits of one integer
NO_MATCH, SEVERAL_LABELS, FIRST_LABEL = range(3)

# These four are part of the saved format.
_PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011\u2013", "''\"\"---")
_PIECE = re.compile(r"[^\W\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+|\S")
_BASE = 0x9E3779B97F4A7C15
_MODULUS = 2**64

TokenPattern = list[dict[str, Any]]
Entry = tuple[str, str | TokenPattern]  # a label, and a phrase or a pattern for spaCy's Matcher


def _no_keys() -> np.ndarray:
    return np.zeros(0, dtype=np.uint64)


@dataclass(frozen=True, kw_only=True, eq=False)
class Gazetteer:
    labels: tuple[str, ...]
    keys: np.ndarray = field(default_factory=_no_keys)  # sorted: entries, and their prefixes
    masks: np.ndarray = field(default_factory=_no_keys)  # each key's labels; 0 for a prefix
    patterns: tuple[tuple[str, TokenPattern], ...] = ()

    def __len__(self) -> int:
        """The number of classes that `classify` can give."""
        return FIRST_LABEL + len(self.labels)

    def with_entries(self, entries: Iterable[Entry], *, new_labels: bool = False) -> "Gazetteer":
        labels, patterns = list(self.labels), list(self.patterns)
        keys, masks = [], []
        for label, entry in entries:
            if label not in labels:
                if not new_labels:
                    raise InputError(
                        f"The gazetteer was trained with the labels {labels}, not '{label}'. "
                        "A new gazetteer label needs training."
                    )
                if len(labels) == MAX_LABELS:
                    raise InputError(f"A gazetteer can have {MAX_LABELS} labels; use several.")
                labels.append(label)
            if not isinstance(entry, str):
                patterns.append((label, entry))
            elif prefixes := _prefix_keys(entry):
                keys += prefixes
                masks += [0] * (len(prefixes) - 1) + [1 << labels.index(label)]
        all_keys = np.append(self.keys, np.array(keys, dtype=np.uint64))
        distinct, places = np.unique(all_keys, return_inverse=True)
        merged = np.zeros_like(distinct)
        np.bitwise_or.at(merged, places, np.append(self.masks, np.array(masks, dtype=np.uint64)))
        return Gazetteer(
            labels=tuple(labels), keys=distinct, masks=merged, patterns=tuple(patterns)
        )

    def classify(
        self, words: list[str], tokens: np.ndarray, starts: np.ndarray, docs: list[Doc]
    ) -> np.ndarray:
        """Each token's class, from the longest match that covers it.

        `tokens` indexes `words`, `starts` flags segment starts, which no match crosses, and
        `docs` hold the same tokens for the patterns.
        """
        masks, lengths = self._match_phrases(words, tokens, starts)
        offset = 0
        for doc in docs if self.patterns else []:
            for number, start, end in self._match_patterns(doc):
                place = slice(offset + start, offset + end)
                if starts[place][1:].any():
                    continue
                masks[place][lengths[place] < end - start] = 0
                masks[place][lengths[place] <= end - start] |= np.uint64(1 << (number - 1))
                lengths[place] = lengths[place].clip(min=end - start)
            offset += len(doc)
        classes = np.where(masks, SEVERAL_LABELS, NO_MATCH)
        for bit in range(len(self.labels)):
            classes[masks == np.uint64(1 << bit)] = FIRST_LABEL + bit
        return classes

    def _match_phrases(
        self, words: list[str], tokens: np.ndarray, starts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        masks, lengths = np.zeros(len(tokens), np.uint64), np.zeros(len(tokens), np.int64)
        prefixes = [_prefix_keys(word) for word in words]
        word_keys = np.array([keys[-1] for keys in prefixes], dtype=np.uint64)
        shifts = np.array([pow(_BASE, len(keys), _MODULUS) for keys in prefixes], dtype=np.uint64)
        barriers = np.append(starts, True)
        firsts, keys, length = np.arange(len(tokens)), word_keys[tokens], 1
        while len(firsts) and len(self.keys):
            places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
            known = self.keys[places] == keys
            complete = known & (self.masks[places] > 0)
            covered = firsts[complete, None] + np.arange(length)  # [matches, length]
            masks[covered], lengths[covered] = 0, length
            np.bitwise_or.at(masks, covered, self.masks[places[complete], None])
            going_on = known & ~barriers[firsts + length]
            firsts = firsts[going_on]
            following = tokens[firsts + length]
            keys = keys[going_on] * shifts[following] + word_keys[following]
            length += 1
        return masks, lengths

    def _match_patterns(self, doc: Doc) -> list[tuple[int, int, int]]:
        """Each match's label, counted from 1, and its bounds."""
        matcher: Any = self._matcher
        # The Matcher looks up MORPH values in its own vocabulary, and skips those that it lacks.
        for key in np.unique(doc.to_array(MORPH)).tolist():
            matcher.vocab.morphology.add(doc.vocab.strings[key])
        return matcher(doc)

    @cached_property
    def _matcher(self) -> Matcher:
        matcher = Matcher(Vocab())
        for label, pattern in self.patterns:
            matcher.add(self.labels.index(label) + 1, [pattern])
        return matcher

    def __getstate__(self) -> dict[str, Any]:
        return vars(replace(self))  # the fields, without the matcher


def plain_entry(entry: Entry) -> Entry:
    """In the spelling that views have."""
    label, pattern = entry
    return label, _respelt(pattern)


def _respelt(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: v if k.upper() == "REGEX" else _respelt(v) for k, v in value.items()}
    if isinstance(value, list):
        return list(map(_respelt, value))
    return plain_spelling(value) if isinstance(value, str) else value


def drop_matches(classes: np.ndarray, share: float) -> np.ndarray:
    """Erase about this share of the matches, each as a whole."""
    matches = changes(classes).cumsum() - 1
    return np.where(np.random.random(matches[-1] + 1)[matches] < share, NO_MATCH, classes)


def _prefix_keys(text: str) -> list[int]:
    keys, key = [], 0
    folded = unicodedata.normalize("NFC", text.casefold()).translate(_PLAIN_PUNCTUATION)
    for piece in _PIECE.findall(folded):
        key = (key * _BASE + hash_string(piece)) % _MODULUS
        keys.append(key)
    return keys

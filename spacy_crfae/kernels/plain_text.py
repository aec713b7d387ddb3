"""The plain twins of `chunks.pxi` and `survey.pxi`."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

MOST_CHUNKS = 200_000
LONGEST_REMEMBERED = 100
_CHUNK = re.compile(r"\s+|\S+")
_ODD = re.compile(r"[^A-Za-z0-9.]")
_SIGN = re.compile(
    r"""[<\[{|=*_`~\\\t\u00b9\u00b2\u00b3\u2020\u2021]
      | [\u00a0\u00ad\u034f\u037e\u061c\u180e\u1fef\u3000]  # which are spelt otherwise
      | [\u2000-\u2011\u2028-\u2079\ufeff-\U0010ffff]
      | \n[ ]*(?:[>\#+:\u2022-]|[0-9]+[.)]|[A-Za-z0-9-]+:)
      | [&;][^ ] | '' | ": | :["'] | (?<![ ])\(["']
      | ,[^ "'\u201d\u20190-9] | ,["'][^ ] | (?<![0-9]),[0-9]
    """,
    re.VERBOSE,
)


class Chunks:
    """Remembers the tokens of each chunk of text.

    `split` gives a chunk's tokens, each with its norm or None. The keyword arguments are for the
    compiled class's short cuts, which `chunks.pxi` and `lexemes.pxi` explain.
    """

    def __init__(
        self,
        split: Callable[[str], Sequence[tuple[str, str | None]]],
        vocab: Any,
        *,
        specials: frozenset[str],
        literals: frozenset[str] | None,
        plan_lexemes: Callable,
    ) -> None:
        self._split, self._vocab = split, vocab
        self._known: dict[str, list[tuple[int, str | None]]] = {}

    def gather(
        self, sections: list[str], phrases: frozenset[str]
    ) -> tuple[list[int], list[bool], list[tuple[int, str]]]:
        """Each token's id, whether a space follows it, and the special norms with their places.

        No chunk crosses from one section to the next, and a section among `phrases` is one chunk.
        """
        words: list[int] = []
        spaces: list[bool] = []
        norms = []
        # What is made in a memory zone is freed at its end, so it must not be remembered.
        learnt, takes_space = {} if self._vocab.in_memory_zone else self._known, False
        for section in sections:
            for chunk in [section] if section in phrases else _CHUNK.findall(section):
                if takes_space and chunk[0] == " ":
                    spaces[-1], chunk = True, chunk[1:]
                takes_space = bool(chunk) and not chunk[0].isspace()
                if not chunk:
                    continue
                tokens = self._known.get(chunk) or learnt.get(chunk) or self._learn(chunk, learnt)
                for word, norm in tokens:
                    if norm is not None:
                        norms.append((len(words), norm))
                    words.append(word)
                    spaces.append(False)
        return words, spaces, norms

    def _learn(self, chunk: str, learnt: dict) -> list[tuple[int, str | None]]:
        tokens = [(self._vocab.strings.add(text), norm) for text, norm in self._split(chunk)]
        if len(learnt) >= MOST_CHUNKS:
            learnt.clear()
        if len(chunk) <= LONGEST_REMEMBERED:
            learnt[chunk] = tokens
        return tokens


def join_words(
    words: list[str], numbers: np.ndarray, spaces: np.ndarray, bounds: np.ndarray
) -> list[str]:
    """Each Doc's text. `numbers` [tokens] index `words`, and `bounds` [docs + 1] the tokens."""
    tokens = [words[i] + " " * space for i, space in zip(numbers, spaces.tolist(), strict=True)]
    return ["".join(tokens[first:last]) for first, last in pairwise(bounds.tolist())]


def describe_words(words: list[str]) -> np.ndarray:
    """Boolean [3, words]: whether each is odd, in lower case, and in capitals.

    An odd word has more than ASCII letters, digits and stops.
    """
    tests = _ODD.search, str.islower, str.isupper
    return np.array([[bool(test(word)) for word in words] for test in tests], dtype=bool)


def has_signs(text: str) -> bool:
    """False only of a text in which no notation of `text.markup` can begin."""
    return bool(_SIGN.search(f"\n{text}"))

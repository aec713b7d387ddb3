"""The passages to learn from."""

import heapq
import itertools
import random
from collections.abc import Container, Iterator
from pathlib import Path

from pipelines.recipe.labels import passage_hash
from spacy_crfae.corpus.raw_text import read_texts
from spacy_crfae.errors import InputError

_LINES_A_PASSAGE = 3  # on average
_LONGEST_WORD = 40


def read_passages(source: Path, *, cut: bool = False) -> list[list[str]]:
    """The distinct passages of a file, or of each .txt file in a folder. `cut` shortens them."""
    paths = [source] if source.is_file() else sorted(source.glob("*.txt"))
    if not paths:
        raise InputError.at(source, None, "there are no .txt files here.")
    files = (read_texts(path) for path in paths)
    if cut:
        files = ([one for text in texts for one in _cut(text) if one.strip()] for texts in files)
    return [sorted(set(texts), key=passage_hash) for texts in files]


def choose_passages(
    files: list[list[str]], *, words: int, labelled: Container[str] = ()
) -> list[str]:
    """All that have labels, whose targets the teaching needs too, and as much of each file."""
    chosen, others = [], []
    for texts in files:
        chosen += [text for text in texts if passage_hash(text) in labelled]
        left = [text for text in texts if passage_hash(text) not in labelled]
        others.append(zip(itertools.accumulate(map(count_words, left)), left, strict=True))
    count = sum(map(count_words, chosen))
    for _, text in heapq.merge(*others):
        if count >= words:
            break
        chosen.append(text)
        count += count_words(text)
    random.Random(0).shuffle(chosen)
    return chosen


def count_words(text: str) -> int:
    """A script with no spaces is taken to have three characters a word."""
    return sum(1 if len(chunk) <= _LONGEST_WORD else len(chunk) // 3 for chunk in text.split())


def _cut(text: str) -> Iterator[str]:
    """Users have short texts too. A line's hash decides, so that other text changes no cut."""
    lines: list[str] = []
    for line in text.split("\n"):
        lines.append(line)
        if int(passage_hash(line), 16) % _LINES_A_PASSAGE == 0:
            yield "\n".join(lines)
            lines = []
    yield "\n".join(lines)

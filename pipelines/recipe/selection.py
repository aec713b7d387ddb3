"""The passages to pretrain on."""

import heapq
import itertools
import random
from collections.abc import Container
from pathlib import Path

from pipelines.recipe.labels import passage_hash
from spacy_crfae.corpus.raw_text import read_texts


def pretraining_texts(folder: Path, labelled: Container[str], *, words: int) -> list[str]:
    """All that have labels, whose targets the teaching needs too, and as much of each file."""
    chosen, others = [], []
    for path in sorted(folder.glob("*.txt")):
        texts = sorted(set(read_texts(path)), key=passage_hash)
        chosen += [text for text in texts if passage_hash(text) in labelled]
        left = [text for text in texts if passage_hash(text) not in labelled]
        others.append(zip(itertools.accumulate(map(_count_words, left)), left, strict=True))
    count = sum(map(_count_words, chosen))
    for _, text in heapq.merge(*others):
        if count >= words:
            break
        chosen.append(text)
        count += _count_words(text)
    random.Random(0).shuffle(chosen)
    return chosen


def _count_words(text: str) -> int:
    return len(text.split())

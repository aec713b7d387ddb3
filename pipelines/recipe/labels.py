"""The teacher's labels, kept without their text so that the hours of labelling are never repeated.

Each file is gzipped JSON. It maps the hash of a passage to the passage's entities, each as
[characters since the last entity, length in characters, label].
"""

import gzip
import hashlib
import itertools
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from spacy.util import minibatch
from tqdm import tqdm

from pipelines.recipe.text import Offsets, Text, from_offsets
from spacy_crfae.atomic import atomic_output

FORMAT = 1
_CHARACTERS_A_PART = 500_000
_PASSAGES_A_BATCH = 64

Labeller = Callable[[list[str]], Iterable[list[Offsets]]]


def passage_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def read_labels(folder: Path) -> dict[str, list[Offsets]]:
    """The entities of each passage, by its hash."""
    labels = {}
    for path in sorted(folder.glob("*.json.gz")):
        for key, gaps in json.loads(gzip.decompress(path.read_bytes()))["passages"].items():
            ends = itertools.accumulate(gap + length for gap, length, _ in gaps)
            pairs = zip(gaps, ends, strict=True)
            labels[key] = [(end - length, end, label) for (_, length, label), end in pairs]
    return labels


def labelled_texts(passages: list[str], folder: Path) -> list[Text]:
    """Those of the passages that have labels in `folder`."""
    labels = read_labels(folder)
    keys = zip(passages, map(passage_hash, passages), strict=True)
    return [from_offsets(passage, labels[key]) for passage, key in keys if key in labels]


def unlabelled(passages: list[str], folder: Path) -> list[str]:
    done = read_labels(folder)
    return [one for one in dict.fromkeys(passages) if passage_hash(one) not in done]


def in_parts(passages: list[str]) -> list[list[str]]:
    parts: dict[int, list[str]] = {}
    for passage, total in zip(passages, itertools.accumulate(map(len, passages)), strict=True):
        parts.setdefault(total // _CHARACTERS_A_PART, []).append(passage)
    return list(parts.values())


def label_parts(label: Labeller, parts: list[list[str]], folder: Path, *, teacher: str) -> None:
    """Each part is saved when it is done, with the name of its `teacher`."""
    total = sum(len(passage) for part in parts for passage in part)
    with tqdm(total=total, desc="Labelling", unit="char", unit_scale=True) as bar:
        for part in parts:
            passages: dict[str, list] = {}
            for batch in minibatch(sorted(part, key=len), _PASSAGES_A_BATCH):
                found = zip(batch, label(batch), strict=True)
                passages |= {passage_hash(text): list(_as_gaps(own)) for text, own in found}
                bar.update(sum(map(len, batch)))
            saved = {"format": FORMAT, "teacher": teacher, "passages": passages}
            data = json.dumps(saved, separators=(",", ":")).encode()
            with atomic_output(folder / f"{passage_hash(''.join(passages))}.json.gz") as draft:
                draft.write_bytes(gzip.compress(data, mtime=0))


def _as_gaps(entities: list[Offsets]) -> Iterator[tuple[int, int, str]]:
    done = 0
    for start, end, label in entities:
        yield start - done, end - start, label
        done = end

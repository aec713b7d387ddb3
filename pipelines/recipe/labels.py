"""The teacher's labels, kept without their text so that the hours of labelling are never repeated.

Each file is gzipped JSON. It maps the hash of a passage to the passage's entities, each as
[characters since the last entity, length in characters, label].
"""

import gzip
import hashlib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from tqdm import tqdm

from pipelines.recipe.text import Text, from_offsets
from spacy_crfae.annotation.selection import weigh
from spacy_crfae.atomic import atomic_output
from spacy_crfae.corpus.raw_text import read_texts
from spacy_crfae.evaluation.loading import find_component, up_to
from spacy_crfae.transformer.quantising import quantise

FORMAT = 1
_CHARACTERS_A_PART = 500_000
_PASSAGES_A_BATCH = 8


def passage_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def read_labels(folder: Path) -> dict[str, list[tuple[int, int, str]]]:
    """The start, end and label of each entity, by the hash of its passage."""
    labels = {}
    for path in sorted(folder.glob("*.json.gz")):
        for key, gaps in json.loads(gzip.decompress(path.read_bytes()))["passages"].items():
            ends = itertools.accumulate(gap + length for gap, length, _ in gaps)
            pairs = zip(gaps, ends, strict=True)
            labels[key] = [(end - length, end, label) for (_, length, label), end in pairs]
    return labels


def labelled_texts(text: Path, folder: Path) -> dict[str, list[Text]]:
    """The passages of each file in `text` that have labels in `folder`."""
    labels = read_labels(folder)
    return {
        path.stem: [
            from_offsets(passage, labels[key])
            for passage in read_texts(path)
            if (key := passage_hash(passage)) in labels
        ]
        for path in sorted(text.glob("*.txt"))
    }


def unlabelled_parts(text: Path, folder: Path, student: Language) -> list[list[str]]:
    """The passages that the student is least sure of come first, since they teach it most."""
    done, component = read_labels(folder), find_component(student)
    texts = (one for path in sorted(text.glob("*.txt")) for one in read_texts(path))
    passages = [one for one in dict.fromkeys(texts) if passage_hash(one) not in done]
    doubts: dict[str, float] = {}
    for batch in minibatch(tqdm(passages, desc="Ranking", unit=" passages"), student.batch_size):
        docs = list(up_to(component, student, batch))
        doubts |= {one.item: one.worth for one in weigh(component, docs, batch)}
    ranked = sorted(doubts, key=doubts.__getitem__, reverse=True)
    parts: dict[int, list[str]] = {}
    for passage, total in zip(ranked, itertools.accumulate(map(len, ranked)), strict=True):
        parts.setdefault(total // _CHARACTERS_A_PART, []).append(passage)
    return list(parts.values())


def label_parts(teacher: Language, parts: list[list[str]], folder: Path, *, int8: bool) -> None:
    name = "{lang}_{name} {version}".format(**teacher.meta) + ", int8" * int8
    if int8:
        for layer in teacher.get_pipe("transformer").model.walk():  # type: ignore[attr-defined]
            for shim in layer.shims:
                quantise(shim._model)
        list(teacher.pipe(parts[0][:_PASSAGES_A_BATCH]))  # of all lengths, to set the scales
    total = sum(len(passage) for part in parts for passage in part)
    with tqdm(total=total, desc="Labelling", unit="char", unit_scale=True) as bar:
        for part in parts:
            passages: dict[str, list] = {}
            for batch in minibatch(sorted(part, key=len), _PASSAGES_A_BATCH):
                passages |= {passage_hash(d.text): list(_as_gaps(d)) for d in teacher.pipe(batch)}
                bar.update(sum(map(len, batch)))
            saved = {"format": FORMAT, "teacher": name, "passages": passages}
            data = json.dumps(saved, separators=(",", ":")).encode()
            with atomic_output(folder / f"{passage_hash(''.join(passages))}.json.gz") as draft:
                draft.write_bytes(gzip.compress(data, mtime=0))


def _as_gaps(doc: Doc) -> Iterator[tuple[int, int, str]]:
    end = 0
    for span in doc.ents:
        yield span.start_char - end, span.end_char - span.start_char, span.label_
        end = span.end_char

"""The teacher's labels, kept without their text so that the hours of labelling are never repeated.

Each file is gzipped JSON. It maps the hash of a passage to the passage's entities, each as
[characters since the last entity, length in characters, label].
"""

import gzip
import hashlib
import itertools
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from tqdm import tqdm

from pipelines.recipe.text import Text, from_offsets
from spacy_crfae.atomic import atomic_output
from spacy_crfae.corpus.raw_text import read_texts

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


def unlabelled_parts(text: Path, folder: Path) -> list[list[str]]:
    """The files take turns, so that the labels of a stopped run cover every kind of text."""
    done, by_file = read_labels(folder), []
    for path in sorted(text.glob("*.txt")):
        passages = [one for one in read_texts(path) if passage_hash(one) not in done]
        random.Random(0).shuffle(passages)
        parts: dict[int, list[str]] = {}
        for passage, total in zip(passages, itertools.accumulate(map(len, passages)), strict=True):
            parts.setdefault(total // _CHARACTERS_A_PART, []).append(passage)
        by_file.append(parts.values())
    return [part for turn in itertools.zip_longest(*by_file) for part in turn if part]


def label_parts(teacher: Language, parts: list[list[str]], folder: Path, *, bfloat16: bool) -> None:
    name = "{lang}_{name} {version}".format(**teacher.meta) + ", bfloat16" * bfloat16
    if bfloat16:
        _use_bfloat16(teacher.get_pipe("transformer"))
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


def _use_bfloat16(encoder: Any) -> None:
    import torch

    shims = (shim for layer in encoder.model.walk() for shim in layer.shims)
    for module in (module for shim in shims for module in shim._model.modules()):
        if isinstance(module, torch.nn.Linear):
            module.bfloat16()
            module.register_forward_pre_hook(lambda _, inputs: inputs[0].bfloat16())
            module.register_forward_hook(lambda _, __, output: output.float())

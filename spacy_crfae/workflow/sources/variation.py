"""Copies of annotated Docs that make a model read the context, and not just recall names."""

import random
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, ORTH, SENT_START, SPACY
from spacy.tokens import Doc

from spacy_crfae.coverage import COVERAGE_KEY, set_coverage
from spacy_crfae.pipeline.constraints import IOB_BEGIN, IOB_INSIDE

_COLUMNS: list[Any] = [ORTH, SPACY, SENT_START, ENT_IOB, ENT_TYPE]
_REPLACED_SHARE = 0.7


class Variation:
    """Seeded. Names are drawn evenly from the distinct ones in `docs`, which share a vocabulary."""

    def __init__(self, docs: Iterable[Doc]) -> None:
        self._random = random.Random(0)
        names: dict[int, dict[str, np.ndarray]] = defaultdict(dict)
        for doc in docs:
            rows = doc.to_array(_COLUMNS)
            for span in doc.ents:
                if not any(token.is_space for token in span):
                    names[span.label][span.text] = rows[span.start : span.end]
        self._names = {label: list(found.values()) for label, found in names.items()}

    def with_other_names(self, doc: Doc) -> Doc:
        """A name that recurs in the Doc gets the same replacement each time."""
        rows, parts, done = doc.to_array(_COLUMNS), [], 0
        chosen: dict[tuple[str, int], np.ndarray | None] = {}
        for span in doc.ents:
            key, names = (span.text, span.label), self._names.get(span.label)
            if key not in chosen:
                is_replaced = self._random.random() < _REPLACED_SHARE
                chosen[key] = self._random.choice(names) if names and is_replaced else None
            if (name := chosen[key]) is not None:
                name = name.copy()
                name[-1, 1] = rows[span.end - 1, 1]
                name[:, 2], name[:, 3] = 0, IOB_INSIDE
                name[0, 2], name[0, 3] = rows[span.start, 2], IOB_BEGIN
                parts += [rows[done : span.start], name]
                done = span.end
        return _rebuild(doc, np.concatenate([*parts, rows[done:]]))


def _rebuild(original: Doc, rows: Any) -> Doc:
    words = [original.vocab.strings[key] for key in rows[:, 0].tolist()]
    doc = Doc(original.vocab, words=words, spaces=(rows[:, 1] > 0).tolist())
    doc.has_unknown_spaces = original.has_unknown_spaces
    if COVERAGE_KEY in original.spans:
        set_coverage(doc, original.spans[COVERAGE_KEY].attrs["labels"])
    return doc.from_array(_COLUMNS[2:], rows[:, 2:])

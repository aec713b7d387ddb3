"""What the model knows of a word out of context: its vector, its characters and its trained row."""

from typing import Any

import numpy as np
from spacy.attrs import LOWER
from spacy.vocab import Vocab

from spacy_crfae.batch import WordInputs, Words
from spacy_crfae.features.passage import Passage
from spacy_crfae.features.tables import ValueTable
from spacy_crfae.vectors.host import HostVectors
from spacy_crfae.vectors.table import VectorTable

N_CHARACTERS = 2048
_OWN_ROW_BELOW = 1280  # Latin, Greek and Cyrillic; other characters share the remaining rows
_MAX_WORDS = 100_000
_SPARE_WORDS = 8_192  # rows for the words that a mere sample of the corpus does not show


class Lexicon:
    def __init__(self, *, max_characters: int, fine_tune_vectors: bool) -> None:
        self.max_characters = max_characters
        self.fine_tune_vectors = fine_tune_vectors
        self.words: ValueTable | None = None
        self.vectors: VectorTable | HostVectors | None = None

    def fit(
        self,
        passages: list[Passage],
        vectors: VectorTable | HostVectors | None,
        *,
        is_sample: bool,
        base: "Lexicon | None" = None,
    ) -> None:
        self.vectors, self.words = vectors, None
        if vectors is None or self.fine_tune_vectors:
            self.words = ValueTable.fit(
                [passage.plain.to_array(LOWER) for passage in passages],
                min_count=2,
                max_known=_MAX_WORDS,
                spare=_SPARE_WORDS if is_sample else 1,
            ).including(base and base.words)

    def look_up(self, words: Words, *, vocab: Vocab) -> WordInputs:
        spellings = words.spellings.tolist()
        no_vectors = np.zeros((len(spellings), 0), dtype=np.float32)
        return WordInputs(
            vectors=self.vectors.lookup(spellings, vocab) if self.vectors else no_vectors,
            characters=character_ids(spellings, self.max_characters),
            ids=self.words.rows(words.lowers) if self.words else np.zeros(len(spellings), np.int64),
        )

    def check_vectors(self, vocab: Vocab) -> None:
        if isinstance(self.vectors, HostVectors):
            self.vectors.check(vocab)

    def to_dict(self) -> dict[str, Any]:
        """A `VectorTable` is left out, because it has a file of its own."""
        host = self.vectors.to_dict() if isinstance(self.vectors, HostVectors) else None
        return {"words": vars(self.words) if self.words else None, "host_vectors": host}

    def from_dict(self, saved: dict[str, Any]) -> None:
        self.words = ValueTable(**saved["words"]) if saved["words"] else None
        self.vectors = HostVectors(**saved["host_vectors"]) if saved["host_vectors"] else None


def character_ids(words: list[str], limit: int) -> np.ndarray:
    """[words, longest word], from each word's first `limit` characters, 0 past its end."""
    lengths = np.fromiter(map(len, words), dtype=np.int64, count=len(words)).clip(max=limit)
    width = lengths.max()
    points = np.array(words, dtype=f"U{width}").view(np.uint32).reshape(-1, width).astype(np.int64)
    shared = _OWN_ROW_BELOW + points % (N_CHARACTERS - _OWN_ROW_BELOW)
    ids = np.where(points < _OWN_ROW_BELOW, points.clip(min=1), shared)
    return ids * (np.arange(width) < lengths[:, None])

"""Raw text of any size, read a shard at a time."""

import hashlib
import heapq
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc
from tqdm import tqdm

from spacy_crfae.corpus.raw_text import stream_texts, unannotated_doc
from spacy_crfae.corpus.reading import annotation_files
from spacy_crfae.corpus.report import Report
from spacy_crfae.corpus.splitting import split_doc
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import blank_pipeline

Text = str | Doc
Stream = Callable[[], Iterable[Text]]

_MOST_OPEN_FILES = 32
MOST_TOKENS_A_DOC = 2_000


class Stretch(NamedTuple):
    texts: list[Text]
    start: float  # these are shares of all the characters
    end: float


class ShardedText:
    """A folder's files are read side by side, so that the last shards are like the first."""

    def __init__(self, text: str | PathLike | Sequence[Text], *, lang: str, encoding: str) -> None:
        self._lang, self._streams = lang, list[Stream]()
        if isinstance(text, str | PathLike):
            self._source = Path(text)
            files = annotation_files(self._source, Report())
            for first in range(min(len(files), _MOST_OPEN_FILES)):
                self._streams.append(partial(_read, files[first::_MOST_OPEN_FILES], encoding))
        elif isinstance(text, Sequence):
            self._source = Path("text")
            self._streams.append(lambda: (one for one in text if _plain(one).strip()))
        else:
            raise InputError("The text is read more than once, so give a path or a list.")
        self._sizes, digest = [0] * len(self._streams), hashlib.sha256()
        for number, stream in enumerate(self._streams):
            for one in tqdm(stream(), desc="Counting", unit=" texts", disable=None, leave=False):
                self._sizes[number] += len(_plain(one))
                digest.update(repr(_plain(one)).encode())
        self.digest, self.characters = digest.hexdigest(), sum(self._sizes)
        if not self.characters:
            raise InputError.at(self._source, None, "there is no text here.")

    def __iter__(self) -> Iterator[Text]:
        placed = map(_with_shares, self._streams, self._sizes)
        return (text for _, text in heapq.merge(*placed, key=lambda pair: pair[0]))

    def stretches(self, characters: int) -> Iterator[Stretch]:
        """Each has about this many characters, so the last is no shorter than the others."""
        size, texts = self.characters / max(round(self.characters / characters), 1), list[Text]()
        start = end = 0
        for text in self:
            texts.append(text)
            end += len(_plain(text))
            if end // size > start // size or end == self.characters:
                yield Stretch(texts, start / self.characters, end / self.characters)
                texts, start = [], end

    def docs(self, texts: Iterable[Text]) -> list[Doc]:
        """They have a vocabulary of their own, which is freed with them."""
        nlp = blank_pipeline(self._lang)
        docs = (unannotated_doc(text, nlp, self._source) for text in texts)
        return [piece for doc in docs for piece in split_doc(doc, MOST_TOKENS_A_DOC)]


def _read(files: list[Path], encoding: str) -> Iterator[Text]:
    streams = (stream_texts(path, encoding, may_be_empty=True) for path in files)
    return itertools.chain.from_iterable(streams)


def _with_shares(stream: Stream, size: int) -> Iterator[tuple[float, Text]]:
    done = 0
    for text in stream():
        yield done / size, text
        done += len(_plain(text))


def _plain(text: Text) -> str:
    return text if isinstance(text, str) else text.text

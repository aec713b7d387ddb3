"""The corpus reader that `spacy train` calls: `spacy-crfae.Corpus.v1`."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import logger

from spacy_crfae.corpus.label_sets import read_annotation
from spacy_crfae.corpus.raw_text import read_raw_docs
from spacy_crfae.corpus.reading import ReadOptions, Report
from spacy_crfae.corpus.splitting import copy_words, split_doc
from spacy_crfae.errors import InputError

Augmenter = Callable[[Language, Example], Iterable[Example]]


def create_corpus(
    *,
    path: Path | None,
    format: str | None = None,
    word_column: int | str | None = None,
    tag_column: int | str | None = None,
    labels: list[str] | None = None,
    encoding: str = "utf-8",
    strict: bool = False,
    limit: int = 0,
    max_length: int = 0,
    retokenize: float = 0.0,
    gold_sentences: bool = False,
    augmenter: Callable | None = None,
    map_labels: dict[str, str] | None = None,
    raw_text: Path | None = None,
    nested: bool = False,
    annotates: list[str] | None = None,
    reviewed: bool = False,
    keep_no_mask: bool = False,
) -> Callable[[Language], Iterable[Example]]:
    if not 0 <= retokenize <= 1:
        raise InputError(f"retokenize is a share of the documents, from 0 to 1, not {retokenize}.")
    for name, value in (("limit", limit), ("max_length", max_length)):
        if value < 0:
            raise InputError(f"{name} must be positive, or 0 for none, not {value}.")
    return Corpus(
        path=Path(path) if path else None,
        options=ReadOptions(
            format,
            word_column,
            tag_column,
            labels,
            encoding,
            strict,
            map_labels=map_labels or {},
            nested=nested,
            reviewed=reviewed,
            keep_no_mask=keep_no_mask,
        ),
        limit=limit,
        max_length=max_length,
        retokenize=retokenize,
        gold_sentences=gold_sentences,
        augmenter=augmenter,
        raw_text=Path(raw_text) if raw_text else None,
        annotates=annotates,
    )


def make_example(
    nlp: Language, reference: Doc, *, retokenize: bool = False, gold_sentences: bool = False
) -> Example:
    """Pair a gold Doc with the unannotated one that the pipeline is to work on."""
    if retokenize:
        return Example(nlp.make_doc(reference.text), reference)
    predicted = copy_words(reference, vocab=nlp.vocab)
    # Text that was rebuilt from tokens is not what a sentence splitter was made for.
    if gold_sentences or reference.has_unknown_spaces:
        starts: Any = reference.to_array(["SENT_START"])
        predicted.from_array(["SENT_START"], starts)
    return Example(predicted, reference)


@dataclass(kw_only=True)
class Corpus:
    path: Path | None
    options: ReadOptions
    limit: int
    max_length: int
    retokenize: float
    gold_sentences: bool
    augmenter: Augmenter | None
    raw_text: Path | None
    annotates: list[str] | None
    _has_logged_repairs: bool = False

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if self.raw_text is None:
            return self._annotated(nlp)
        annotated = list(self._annotated(nlp))
        docs = read_raw_docs(self.raw_text, nlp, self.options.encoding)
        pieces = (piece for doc in docs for piece in split_doc(doc, self.max_length))
        return _interleave(annotated, [make_example(nlp, piece) for piece in pieces])

    def _annotated(self, nlp: Language) -> Iterator[Example]:
        for index, reference in enumerate(self._references(nlp)):
            example = make_example(
                nlp,
                reference,
                retokenize=int((index + 1) * self.retokenize) > int(index * self.retokenize),
                gold_sentences=self.gold_sentences,
            )
            yield from self.augmenter(nlp, example) if self.augmenter else [example]

    def _references(self, nlp: Language) -> Iterator[Doc]:
        if self.path is None:
            raise InputError(
                "The corpus has no path. Give --paths.train and --paths.dev on the command line, "
                "or set them under [paths] in the config."
            )
        report = Report()
        docs = read_annotation(self.path, nlp, self.options, report, self.annotates)
        for doc in itertools.islice(docs, self.limit or None):
            yield from split_doc(doc, self.max_length)
        if (lines := report.repair_lines()) and not self._has_logged_repairs:
            logger.warning("\n".join(lines))
            self._has_logged_repairs = True


def _interleave(annotated: list[Example], raw: list[Example]) -> Iterator[Example]:
    """Repeat the annotated examples until they are about half of the words, and spread both out.

    spaCy shuffles them anyway, unless it streams the corpus.
    """
    copies = round(sum(map(len, raw)) / max(sum(map(len, annotated)), 1))
    streams = annotated * max(copies, 1), raw
    placed = [(i / len(stream), example) for stream in streams for i, example in enumerate(stream)]
    return (example for _, example in sorted(placed, key=lambda pair: pair[0]))

"""The one path from annotation files to Docs, and from Docs to a `.spacy` file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from spacy_crfae.atomic import atomic_output
from spacy_crfae.corpus.dispatch import read_file
from spacy_crfae.corpus.folders import annotation_files
from spacy_crfae.corpus.options import ReadOptions
from spacy_crfae.corpus.records import ENTITY_ATTRIBUTES, SourcedDoc
from spacy_crfae.corpus.report import Report
from spacy_crfae.corpus.source import SourceFile
from spacy_crfae.errors import InputError

__all__ = ["ReadOptions", "Report", "read_docs", "read_sourced_docs", "write_docs"]

_DEFAULT_OPTIONS = ReadOptions()


def read_docs(
    path: Path, nlp: Language, options: ReadOptions = _DEFAULT_OPTIONS, report: Report | None = None
) -> Iterator[Doc]:
    """Read a file or a folder. The report is complete once the last Doc has been taken."""
    return (sourced.doc for sourced in read_sourced_docs(path, nlp, options, report))


def read_sourced_docs(
    path: Path, nlp: Language, options: ReadOptions = _DEFAULT_OPTIONS, report: Report | None = None
) -> Iterator[SourcedDoc]:
    """Like `read_docs`, with the place that each Doc and token came from."""
    report = report or Report()
    documents_before = report.counts.documents
    for file_path in annotation_files(path, report):
        file, is_empty = SourceFile(file_path, options, report), True
        for sourced in read_file(file, nlp):
            report.counts.add(sourced.doc)
            is_empty = False
            yield sourced
        if is_empty and file_path != path:
            file.skip(file.place(), "file with no annotated text")
    if report.counts.documents == documents_before:
        skipped = "".join(f" Skipped {len(at):,}: {why}." for why, at in report.skipped.items())
        problem = f"there is no annotated text here.{skipped} Check the path, or export it again."
        raise InputError.at(path, None, problem)


def write_docs(docs: Iterable[Doc], path: Path) -> None:
    """Save words, spacing, sentence bounds, entities and span groups as a DocBin."""
    if path.is_dir():
        raise InputError.at(path, None, "this is a folder. Name a .spacy file to write.")
    doc_bin = DocBin(attrs=ENTITY_ATTRIBUTES, docs=docs)
    with atomic_output(path) as draft:
        doc_bin.to_disk(draft)

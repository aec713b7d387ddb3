"""The one path from annotation files to Docs, and from Docs to a `.spacy` file."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from spacy_crfae.atomic import atomic_output
from spacy_crfae.corpus.align import docs_from_texts
from spacy_crfae.corpus.copies import merge_copies
from spacy_crfae.corpus.detect import Detected, detect_format
from spacy_crfae.corpus.formats import brat
from spacy_crfae.corpus.guesses import unreviewed_guesses
from spacy_crfae.corpus.offsets import correct_spans
from spacy_crfae.corpus.options import ReadOptions
from spacy_crfae.corpus.records import ENTITY_ATTRIBUTES, Place, SourcedDoc, SpannedText
from spacy_crfae.corpus.report import Incident, Report
from spacy_crfae.corpus.sentences import docs_from_sentences
from spacy_crfae.corpus.source import SourceFile
from spacy_crfae.errors import InputError

__all__ = ["ReadOptions", "Report", "read_docs", "read_sourced_docs", "write_docs"]

_DEFAULT_OPTIONS = ReadOptions()
_HIDDEN = re.compile(r"\.|~\$|__MACOSX$|Thumbs\.db$|desktop\.ini$")
_ABOUT_THE_DATA = re.compile(
    r"(readme|licen[cs]e|copying)(\.txt|\.rst)?|.*\.(md|conf)", re.IGNORECASE
)


def read_docs(
    path: Path, nlp: Language, options: ReadOptions = _DEFAULT_OPTIONS, report: Report | None = None
) -> Iterator[Doc]:
    """Read a file or a folder. The report is complete once the last Doc has been taken."""
    return (sourced.doc for sourced in read_sourced_docs(path, nlp, options, report))


def read_sourced_docs(
    path: Path, nlp: Language, options: ReadOptions = _DEFAULT_OPTIONS, report: Report | None = None
) -> Iterator[SourcedDoc]:
    """Read as `read_docs` does, with the place that each Doc and token came from."""
    report = report or Report()
    report.mapped_labels = dict.fromkeys(options.map_labels) | report.mapped_labels
    documents_before = report.counts.documents
    files = (SourceFile(file_path, options, report) for file_path in annotation_files(path, report))
    # The copies of a text may lie in several files, so all texts are read before any Doc is made.
    opened = [(source, _texts(source)) for source in map(detect_format, files)]
    texts = [text for _, own in opened for text in own]
    whole = SourceFile(path, options, report)
    left_out = unreviewed_guesses(texts, whole)
    left_out |= merge_copies([text for text in texts if text not in left_out], whole)
    for source, own in opened:
        is_empty = not own
        for sourced in _docs(source, (text for text in own if text not in left_out), nlp):
            report.counts.add(sourced.doc, nested=options.nested)
            is_empty = False
            yield sourced
        if is_empty and source.file.path != path:
            source.file.skip(source.file.place(), "file with no annotated text")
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


def annotation_files(path: Path, report: Report) -> list[Path]:
    """List a file, or a folder's files at any depth, in an order that is the same everywhere."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        problem = "this is not a file or a folder" if path.exists() else "no such file or folder"
        raise InputError.at(path, None, f"{problem}. Check the path.")
    files = list(_files_below(path))
    brat_texts = {brat.partner(file, ".txt") for file in files if file.suffix.lower() == ".ann"}
    brat_folders = {file.parent for file in brat_texts}
    found = []
    for file in files:
        if file in brat_texts:
            continue
        if _ABOUT_THE_DATA.fullmatch(file.name):
            report.skipped["file that is not annotation"].append(Incident(Place(file)))
        elif file.suffix.lower() == ".txt" and file.parent in brat_folders:
            report.skipped["brat text with no .ann file"].append(Incident(Place(file)))
        else:
            found.append(file)
    return found


def _files_below(folder: Path) -> Iterator[Path]:
    """`rglob` would pass over a folder that is linked, or that cannot be read."""
    for entry in sorted(one for one in folder.iterdir() if not _HIDDEN.match(one.name)):
        if entry.is_dir():
            if not folder.resolve().is_relative_to(entry.resolve()):  # which would never end
                yield from _files_below(entry)
        elif entry.is_file():
            yield entry
        elif entry.is_symlink():
            raise InputError.at(entry, None, "this is a broken link. Mend it, or remove it.")


def is_data(name: str) -> bool:
    """Tell by its path within a folder whether a file is neither hidden nor about the data."""
    return is_visible(name) and not _ABOUT_THE_DATA.fullmatch(name.rpartition("/")[2])


def is_visible(name: str) -> bool:
    return not any(map(_HIDDEN.match, name.split("/")))


def _texts(source: Detected) -> list[SpannedText]:
    source.file.note(str(source.file.options.format), first=True)
    texts = list(source.read()) if source.format.gives == "texts" else []
    for text in texts if not source.file.options.keep_no_mask else ():
        if any(span.is_no_mask for span in text.entities):
            source.file.note("without its NO_MASK spans, which --keep-no-mask keeps")
            text.entities = [span for span in text.entities if not span.is_no_mask]
    correct_spans(texts, source.file)
    return texts


def _docs(source: Detected, texts: Iterable[SpannedText], nlp: Language) -> Iterator[SourcedDoc]:
    if source.format.gives == "texts":
        return docs_from_texts(texts, nlp, source.file)
    if source.format.gives == "sentences":
        return docs_from_sentences(source.read(), nlp.vocab, source.file)
    return source.format.reader.read(source.file, nlp.vocab)

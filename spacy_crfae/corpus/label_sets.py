"""Which labels each file of a corpus annotates.

A file in which only drugs were marked has people too. Were those taken for O, the model would
unlearn them. So a file that lacks a label by more than chance is not held to annotate it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from spacy.language import Language
from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc
from tqdm import tqdm

from spacy_crfae import coverage
from spacy_crfae.corpus.reading import ReadOptions, Report, read_sourced_docs
from spacy_crfae.corpus.records import SourcedDoc
from spacy_crfae.errors import InputError
from spacy_crfae.nesting import labels_in
from spacy_crfae.overlap import sentences

# A whole corpus of complete files is doubted with about this probability.
_SIGNIFICANCE = 0.02
# With this many files, each may well be one document with a topic of its own.
_MANY_FILES = 10
_FEWEST_MISSED_NAMES = 3

Files = dict[Path, list[Doc]]


def read_annotation(
    path: Path,
    nlp: Language,
    options: ReadOptions,
    report: Report,
    annotates: Sequence[str] | None = None,
) -> Iterator[Doc]:
    """Read Docs that know their labels. `annotates` has LABEL for all files, or FILE=LABELS."""
    return (one.doc for one in read_sourced_annotation(path, nlp, options, report, annotates))


def read_sourced_annotation(
    path: Path,
    nlp: Language,
    options: ReadOptions,
    report: Report,
    annotates: Sequence[str] | None = None,
) -> Iterator[SourcedDoc]:
    sourced = read_sourced_docs(path, nlp, options, report)
    progress = tqdm(sourced, desc=f"Reading {path.name}", unit=" docs", disable=None, leave=False)
    if not (annotates or path.is_dir()):  # so that a single file is streamed
        yield from progress
        return
    files: Files = defaultdict(list)
    for one in (read := list(progress)):
        files[one.place.path].append(one.doc)
    docs, stated = list(chain(*files.values())), _stated(annotates or (), files)
    if absent := sorted(set().union(*stated.values()) - (found := labels_in(docs))):
        raise InputError(f"--annotates names {absent}, but the data has only {sorted(found)}.")
    inferred = _inferred(files, [one for one in files if one not in stated])
    for file, labels in (stated | inferred).items():
        for doc in files[file]:
            coverage.set_coverage(
                doc, [label for label in labels if coverage.annotates(doc, label)]
            )
    report.partial_files.update(inferred)
    yield from read


def _stated(options: Sequence[str], files: Files) -> dict[Path, set[str]]:
    known = labels_in(doc for docs in files.values() for doc in docs)
    everywhere, stated = set[str](), defaultdict[Path, set[str]](set)
    for option in options:
        name, _, listed = ("", "", option) if option in known else option.rpartition("=")
        labels = {listed} if listed in known else {one.strip() for one in listed.split(",")} - {""}
        if not name:
            everywhere |= labels
        elif paths := [path for path in files if _is_named(path, Path(name))]:
            for path in paths:
                stated[path] |= labels
        else:
            raise InputError(f"--annotates {option} names a file that is not in the data.")
    return {path: everywhere | stated[path] for path in files if everywhere or path in stated}


def _is_named(path: Path, name: Path) -> bool:
    """A file is named by the end of its path, or by a folder that holds it."""
    places = [path, *path.parents]
    return any(
        one.parts[-len(name.parts) :] == name.parts or one.resolve() == name.resolve()
        for one in places
    )


def _inferred(files: Files, wanted: list[Path]) -> dict[Path, set[str]]:
    if len(files) < 2 or not wanted:
        return {}
    own = {path: labels_in(docs) for path, docs in files.items()}
    everything = set().union(*own.values())
    if all(labels == everything for labels in own.values()):
        return {}
    units = {path: _units(docs, len(files)) for path, docs in files.items()}
    holders = Counter(label for some in units.values() for unit in some for label in unit)
    total, tests = sum(map(len, units.values())), len(files) * len(everything)
    inferred = {}
    for path in wanted:
        lacked = {
            label
            for label in everything - own[path]
            if _chance_of_none(holders[label], len(units[path]), total) * tests < _SIGNIFICANCE
        }
        for label in sorted(lacked):
            others = [other for other in files if label in own[other]]
            is_apart = own[path] and all(own[path].isdisjoint(own[other]) for other in others)
            marked = (doc for other in others for doc in files[other])
            if not is_apart and _count_missed(label, marked, files[path]) < _FEWEST_MISSED_NAMES:
                raise InputError.at(
                    path,
                    None,
                    f"has no {label}, though {others[0]} has many. If it was not annotated for "
                    f"that, list its labels with --annotates {path.name}={_listed(own[path])}. If "
                    f"all files are complete, give --annotates {_listed(everything)}.",
                )
        if lacked:
            inferred[path] = own[path]
    return inferred


def _units(docs: list[Doc], n_files: int) -> list[set[str]]:
    """The labels of each document or, where those are too few to tell, of each sentence."""
    if n_files >= _MANY_FILES or len(docs) >= _MANY_FILES:
        return [labels_in([doc]) for doc in docs]
    spans = (doc[one.start : one.end] for doc in docs for one in sentences(doc))
    return [{token.ent_type_ for token in span} - {""} for span in spans]


def _chance_of_none(holders: int, drawn: int, total: int) -> float:
    """That none of the units which hold a label is among `drawn` of all, taken at random."""
    fewer, more = sorted([holders, drawn])  # the formula is symmetric
    return math.prod(max(total - more - i, 0) / (total - i) for i in range(fewer))


def _count_missed(label: str, marked: Iterable[Doc], docs: list[Doc]) -> int:
    """How often names that other files give this label stand unmarked in these Docs."""
    names = {span.text: span for doc in marked for span in doc.ents if span.label_ == label}
    matcher = PhraseMatcher(vocab := docs[0].vocab)
    matcher.add(label, [Doc(vocab, [token.text for token in span]) for span in names.values()])
    found = (span for doc in docs for span in matcher(doc, as_spans=True))
    return sum(all(token.ent_iob_ == "O" for token in span) for span in found)


def _listed(labels: set[str]) -> str:
    return ",".join(sorted(labels))

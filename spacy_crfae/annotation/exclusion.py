"""The texts that an annotator has seen already, whatever became of them."""

from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language

from spacy_crfae.corpus import keys
from spacy_crfae.corpus.containers.json_records import (
    JSON_SUFFIXES,
    read_json_records,
    whole_characters,
)
from spacy_crfae.corpus.reading import ReadOptions, Report, annotation_files, read_docs
from spacy_crfae.corpus.source import SourceFile
from spacy_crfae.errors import InputError
from spacy_crfae.hashing import text_key
from spacy_crfae.lines import content_suffix


def seen_texts(paths: list[Path], nlp: Language, encoding: str) -> set[bytes]:
    """Return the keys of the texts in exports, training files, suggestions or plain text."""
    options, report = ReadOptions(encoding=encoding), Report()
    files = [file for path in paths for file in annotation_files(path, report)]
    texts = (text for file in files for text in _texts(SourceFile(file, options, report), nlp))
    return set(map(text_key, texts))


def _texts(file: SourceFile, nlp: Language) -> Iterator[str]:
    # The annotation readers would pass over tasks that were skipped, or are not yet done.
    if content_suffix(file.path) in JSON_SUFFIXES and (texts := list(_of_tasks(file))):
        yield from texts
        return
    try:
        docs = list(read_docs(file.path, nlp, file.options))
    except InputError:
        if content_suffix(file.path) not in (".txt", ".text") and file.path.stat().st_size:
            raise
        docs = []
    for doc in docs:
        yield doc.text
        if doc.has_annotation("SENT_START"):
            yield from (sentence.text for sentence in doc.sents)
    if content_suffix(file.path) in (".txt", ".text"):
        yield from (line for _, line in file.lines())


def _of_tasks(file: SourceFile) -> Iterator[str]:
    for record in read_json_records(file):
        match record.value:
            case {"data": dict(data)}:  # Label Studio's, where the user names the key
                values = list(data.values())
            case dict(fields):
                values = [fields[key] for key in keys.present(fields, keys.TEXT)]
            case _:
                values = []
        yield from (whole_characters(one, record.place) for one in values if isinstance(one, str))

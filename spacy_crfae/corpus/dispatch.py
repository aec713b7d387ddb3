"""Tell a file's format, and hand the file to that format's reader."""

from collections.abc import Iterator

from spacy.language import Language

from spacy_crfae.corpus.formats import columns, docbin
from spacy_crfae.corpus.records import SourcedDoc
from spacy_crfae.corpus.rows import SEPARATOR_NAMES, choose_separator
from spacy_crfae.corpus.sentences import docs_from_sentences
from spacy_crfae.corpus.source import SourceFile


def read_file(file: SourceFile, nlp: Language) -> Iterator[SourcedDoc]:
    if file.path.suffix == ".spacy":
        file.note("spacy")
        return docbin.read(file, nlp.vocab)
    file.note("columns")
    sentences = columns.read(file, choose_separator(file, SEPARATOR_NAMES))
    return docs_from_sentences(sentences, nlp.vocab, file)

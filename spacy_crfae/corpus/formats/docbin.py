"""spaCy's own `.spacy` files."""

from collections.abc import Iterator

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from spacy_crfae.corpus.records import SourcedDoc
from spacy_crfae.corpus.source import SourceFile


def read(file: SourceFile, vocab: Vocab) -> Iterator[SourcedDoc]:
    try:
        docs = DocBin().from_disk(file.path).get_docs(vocab)
        for number, doc in enumerate(docs, start=1):
            place = file.place(record=number)
            if len(doc):
                yield SourcedDoc(doc, place)
            else:
                file.skip(place, "record with no text")
    except (ValueError, KeyError, TypeError, IndexError):
        raise file.error(
            None,
            "this is not a whole DocBin. Write it again with `spacy crfae convert`, "
            "or name its real format with --format.",
        ) from None

"""One file, handed to the reader of its format."""

from collections.abc import Iterator

from spacy.language import Language

from spacy_crfae.corpus.align import docs_from_texts
from spacy_crfae.corpus.detect import JSON, JSON_FORMATS, detect_format, detect_json_format
from spacy_crfae.corpus.formats import brat, columns, conllu, docbin, ontonotes
from spacy_crfae.corpus.json_records import read_json_records
from spacy_crfae.corpus.records import SourcedDoc
from spacy_crfae.corpus.sentences import docs_from_sentences
from spacy_crfae.corpus.source import SourceFile
from spacy_crfae.corpus.span_keys import requiring_tag_key

_TOKEN_TO_A_LINE = {
    "columns": columns.read,
    "csv": columns.read_csv,
    "conllu": conllu.read,
    "ontonotes": ontonotes.read,
}


def read_file(file: SourceFile, nlp: Language) -> Iterator[SourcedDoc]:
    name = file.options.format or detect_format(file)
    if name == JSON or name in JSON_FORMATS:
        return _read_json(name, file, nlp)
    file.note(name)
    if name == "spacy":
        return docbin.read(file, nlp.vocab)
    if name == "brat":
        return docs_from_texts(brat.read(file), nlp, file)
    return docs_from_sentences(_TOKEN_TO_A_LINE[name](file), nlp.vocab, file)


def _read_json(name: str, file: SourceFile, nlp: Language) -> Iterator[SourcedDoc]:
    records = requiring_tag_key(read_json_records(file), file)
    if name == JSON:
        name, records = detect_json_format(records, file)
        if name == JSON:
            return iter(())
    file.note(name)
    read = JSON_FORMATS[name].read(records, file)
    if name == "huggingface":
        return docs_from_sentences(read, nlp.vocab, file)
    return docs_from_texts(read, nlp, file)

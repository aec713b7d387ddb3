"""Unannotated text, as documents."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc
from spacy.util import logger
from spacy.vocab import Vocab

from spacy_crfae.corpus.containers.json_records import JSON_SUFFIXES, read_json_records
from spacy_crfae.corpus.formats import docbin
from spacy_crfae.corpus.options import ReadOptions
from spacy_crfae.corpus.reading import annotation_files
from spacy_crfae.corpus.report import Report
from spacy_crfae.corpus.source import SourceFile, shown
from spacy_crfae.corpus.splitting import copy_words
from spacy_crfae.corpus.symbol_runs import TOO_MANY_SYMBOLS, stalls_tokenizer
from spacy_crfae.errors import InputError
from spacy_crfae.lines import MAX_LINE_LENGTH, content_suffix

# Plain text with no blank lines is cut at a line break after about this many characters.
_LONG_DOCUMENT = 5_000
# No training is long enough to read more than this.
MAX_RAW_WORDS = 2_000_000
_SENTENCIZER = Sentencizer()


def read_texts(path: Path, encoding: str = "utf-8") -> list[str]:
    """Read the `text` of JSON records, or plain text cut at blank lines, from a file or folder."""
    return [one if isinstance(one, str) else one.text for one in stream_texts(path, encoding)]


def stream_texts(
    path: Path, encoding: str = "utf-8", *, may_be_empty: bool = False
) -> Iterator[str | Doc]:
    """Yield those texts one by one. A `.spacy` file gives Docs, which have their own tokens."""
    report, is_empty = Report(), True
    for file_path in annotation_files(path, report):
        file = SourceFile(file_path, ReadOptions(encoding=encoding), report)
        suffix = content_suffix(file_path)
        texts: Iterable[str | Doc]
        if suffix == ".spacy":
            texts = (sourced.doc for sourced in docbin.read(file, Vocab()))
        else:
            texts = map(str.strip, (_records if suffix in JSON_SUFFIXES else _paragraphs)(file))
        for text in filter(len, texts):
            is_empty = False
            yield text
    if is_empty and not may_be_empty:
        raise InputError.at(path, None, "there is no text here.")


def read_raw_docs(path: Path, nlp: Language, encoding: str = "utf-8") -> list[Doc]:
    """Return the first `MAX_RAW_WORDS` or so, with sentence bounds and no other annotation."""
    docs, words = [], 0
    for text in stream_texts(path, encoding):
        if words >= MAX_RAW_WORDS:
            logger.warning(f"Only the first {MAX_RAW_WORDS:,} words of {path} are used.")
            break
        docs.append(unannotated_doc(text, nlp, path))
        words += len(docs[-1])
    return docs


def unannotated_doc(text: str | Doc, nlp: Language, source: Path) -> Doc:
    if isinstance(text, Doc):
        starts: Any = text.to_array(["SENT_START"])
        return copy_words(text, vocab=nlp.vocab).from_array(["SENT_START"], starts)
    if stalls_tokenizer(text, nlp):
        problem = f"in the text that begins {shown(text)}: {TOO_MANY_SYMBOLS}."
        raise InputError.at(source, None, problem)
    return _SENTENCIZER(nlp.make_doc(text))


def _records(file: SourceFile) -> Iterator[str]:
    for record in read_json_records(file):
        if len(text := record.get("text", str)) > MAX_LINE_LENGTH:
            raise record.place.error(f"the text has over {MAX_LINE_LENGTH:,} characters. Split it.")
        yield text


def _paragraphs(file: SourceFile) -> Iterator[str]:
    lines: list[str] = []
    length = 0
    for _, line in file.lines():
        if not line.strip() or length + len(line) > _LONG_DOCUMENT:
            yield "\n".join(lines)
            lines, length = [], 0
        lines.append(line.strip())
        length += len(line)
    yield "\n".join(lines)

"""Records with a list of words, and spans that count words: GLiNER, SpERT and their kin."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from spacy_crfae.corpus.containers.json_records import JsonRecord
from spacy_crfae.corpus.formats.json_spans import is_list_of_spans, read_span, span_items
from spacy_crfae.corpus.records import SpannedText, TextSpan
from spacy_crfae.corpus.source import SourceFile

_GLINER_KEY = "tokenized_text"
WORD_KEYS = (_GLINER_KEY, "tokens", "words")
# Beside a text, spans under any other key count its characters.
_TOKEN_SPAN_KEYS = ("ner", "entity_mentions")
SPAN_KEYS = (*_TOKEN_SPAN_KEYS, "entities", "spans", "label", "labels")


def recognises(value: Any) -> bool:
    if not isinstance(value, dict) or not any(value.get(key) for key in WORD_KEYS):
        return False
    has_text = value.keys() & {"text", "data", "content"}
    found = [value.get(key) for key in (_TOKEN_SPAN_KEYS if has_text else SPAN_KEYS)]
    return any(is_list_of_spans(spans) or (spans == [] and not has_text) for spans in found)


def read(records: Iterable[JsonRecord], file: SourceFile) -> Iterator[SpannedText]:
    sentences, is_gliner = [], False
    for record in records:
        key = record.key(file.options.word_column, WORD_KEYS)
        is_gliner |= key == _GLINER_KEY
        words = [word.as_string("token") for word in record.items(key)]
        items = span_items(record, SPAN_KEYS, file)
        spans = [read_span(item, file) for item in items or ()]
        sentence = SpannedText(record.place, " ".join(words), spans, words=words)
        sentence.is_partial, sentence.has_unknown_spaces = items is None, True
        sentences.append(sentence)
    votes = sum(_end_vote(span, one.words) for one in sentences for span in one.entities)
    is_inclusive = votes > 0 if votes else is_gliner
    file.note(f"spans that end {'on' if is_inclusive else 'just before'} the token at their end")
    for sentence in sentences:
        starts = [0, *itertools.accumulate(len(word) + 1 for word in sentence.words)]
        sentence.entities = [_in_text(span, starts, is_inclusive) for span in sentence.entities]
        yield sentence


def _end_vote(span: TextSpan, words: list[str]) -> int:
    """Give 1 if the span shows that ends are inclusive, -1 if exclusive, and 0 if neither."""
    if span.quote:
        quote = "".join(span.quote.split())
        ends = (span.end + 1, span.end)
        inclusive, exclusive = ("".join(words[span.start : end]) == quote for end in ends)
        if inclusive != exclusive:
            return inclusive - exclusive
    return (span.start == span.end) - (span.end == len(words))


def _in_text(span: TextSpan, starts: list[int], is_inclusive: bool) -> TextSpan:
    end = span.end + is_inclusive
    if not 0 <= span.start < end < len(starts):
        raise span.place.error(
            f"the {span.label} span from {span.start} to {span.end} does not cover any of the "
            f"{len(starts) - 1} tokens, or runs past them. Count tokens from 0, and not characters."
        )
    # A quote is spaced as the original text was, which has been lost.
    return span._replace(start=starts[span.start], end=starts[end] - 1, quote=None)

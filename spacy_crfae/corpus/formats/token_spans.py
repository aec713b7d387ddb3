"""Records with a list of words, and spans that count words: GLiNER, SpERT and their kin."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from spacy_crfae.corpus import keys
from spacy_crfae.corpus.containers.json_records import JsonRecord
from spacy_crfae.corpus.formats.json_spans import is_list_of_spans, read_span, span_items
from spacy_crfae.corpus.records import SpannedText, TextSpan
from spacy_crfae.corpus.source import SourceFile

_GLINER_KEY = "tokenized_text"
# Beside a text, spans under any other key count its characters.
_TOKEN_SPAN_KEYS = ("ner", "ners", "entity_mentions")
SPAN_KEYS = (*_TOKEN_SPAN_KEYS, "entities", "spans", "label", "labels")


def recognises(value: Any) -> bool:
    if _has_sentences(value):
        return bool(keys.present(value, SPAN_KEYS))
    if not isinstance(value, dict) or not any(value.get(key) for key in keys.WORDS):
        return False
    has_text = value.keys() & {"text", "data", "content"}
    found = [value.get(key) for key in (_TOKEN_SPAN_KEYS if has_text else SPAN_KEYS)]
    return any(is_list_of_spans(spans) or (spans == [] and not has_text) for spans in found)


def read(records: Iterable[JsonRecord], file: SourceFile) -> Iterator[SpannedText]:
    texts, is_usually_inclusive = [], False
    for record in records:
        has_sentences = _has_sentences(record.value)
        key = record.key(file.options.word_column, keys.WORDS)
        is_usually_inclusive |= has_sentences or key == _GLINER_KEY
        text = _read_sentences(record, file) if has_sentences else _read_one(record, key, file)
        text.text, text.has_unknown_spaces = " ".join(text.words), True
        texts.append(text)
    votes = sum(_end_vote(span, one.words) for one in texts for span in one.entities)
    is_inclusive = votes > 0 if votes else is_usually_inclusive
    file.note(f"spans that end {'on' if is_inclusive else 'just before'} the token at their end")
    for text in texts:
        starts = [0, *itertools.accumulate(len(word) + 1 for word in text.words)]
        text.entities = [_in_text(span, starts, is_inclusive) for span in text.entities]
        text.sentence_starts = [starts[index] for index in text.sentence_starts]
        yield text


def _has_sentences(value: Any) -> bool:
    match value:
        case {"sentences": [[str(), *_], *_]}:
            return True
    return False


def _read_one(record: JsonRecord, key: str, file: SourceFile) -> SpannedText:
    words = [word.as_string("token") for word in record.items(key)]
    items = span_items(record, SPAN_KEYS, file)
    spans = [read_span(item, file) for item in items or ()]
    return SpannedText(record.place, "", spans, words=words, is_partial=items is None)


def _read_sentences(record: JsonRecord, file: SourceFile) -> SpannedText:
    """Read a document as DyGIE and SciERC write it, with a list of spans for each sentence."""
    sentences = record.get("sentences", list)
    lists = record.get(key := record.key(file.options.tag_column, SPAN_KEYS), list)
    if len(lists) not in (0, len(sentences)):
        problem = f'"sentences" has {len(sentences)} lists, but "{key}" has {len(lists)}.'
        raise record.place.error(f"{problem} Give each sentence a list of spans.")
    parts = [
        _read_one(record.part({"tokens": words, key: spans}), "tokens", file)
        for words, spans in itertools.zip_longest(sentences, lists)
    ]
    starts = [0, *itertools.accumulate(len(part.words) for part in parts)][:-1]
    spans = [
        (first, one) for first, part in zip(starts, parts, strict=True) for one in part.entities
    ]
    # Most count the tokens of the whole document, and some those of each sentence.
    counts_anew = any(span.start < first for first, span in spans)
    shifted = ((first if counts_anew else 0, span) for first, span in spans)
    return SpannedText(
        record.place,
        "",
        [span._replace(start=span.start + shift, end=span.end + shift) for shift, span in shifted],
        words=[word for part in parts for word in part.words],
        sentence_starts=starts,
        is_partial=not lists,
    )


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

"""A text with character spans, made into a Doc with entities on its tokens."""

import bisect
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import get_words_and_spaces

from spacy_crfae.corpus.records import INCORRECT_SPANS_KEY, SourcedDoc, SpannedText, TextSpan
from spacy_crfae.corpus.source import SourceFile, shown
from spacy_crfae.corpus.symbol_runs import TOO_MANY_SYMBOLS, stalls_tokenizer
from spacy_crfae.nesting import CROSSES, depths, set_nested
from spacy_crfae.text.refining import refine
from spacy_crfae.text.retokenizing import token_bounds

CUT_TOKEN_FAULT = "span that cuts through a token"
CROSSING_FAULT = "span that crosses another"
_MISSING, _OUTSIDE = 0, 2


def docs_from_texts(
    records: Iterable[SpannedText], nlp: Language, file: SourceFile
) -> Iterator[SourcedDoc]:
    for record in records:
        doc = _Aligner(_tokenize(record, nlp, file), record, file).annotate()
        if record.text.strip():
            yield SourcedDoc(doc, record.place)
        else:
            file.skip(record.place, "record with no text")


def _tokenize(record: SpannedText, nlp: Language, file: SourceFile) -> Doc:
    text = record.text
    if record.words and text:
        try:
            words, spaces = get_words_and_spaces(list(filter(None, record.words)), text)
        except ValueError:
            pass  # Word pieces do not spell the text, and the offsets do not need them.
        else:
            file.note("with the file's own tokens")
            return Doc(nlp.vocab, words=words, spaces=spaces)
    if len(text) > nlp.max_length:
        raise record.place.error(
            f"the text is longer than spaCy's limit of {nlp.max_length:,} characters. "
            "Split it into shorter documents."
        )
    if stalls_tokenizer(text, nlp):
        raise record.place.error(f"{TOO_MANY_SYMBOLS}. Remove them, or put spaces between them.")
    file.note(f"tokenized for --lang {nlp.lang}")
    doc = nlp.make_doc(text)
    if doc.text != text:
        raise record.place.error(
            f"the tokenizer for --lang {nlp.lang} alters this text, so its offsets would be wrong. "
            "Use single spaces in the text, or another tokenizer."
        )
    return doc


class _Aligner:
    def __init__(self, doc: Doc, record: SpannedText, file: SourceFile) -> None:
        self._record = record
        self._file = file
        self._use(doc)

    def _use(self, doc: Doc) -> None:
        self._doc = doc
        self._token_starts = [token.idx for token in doc]
        self._token_ends = [token.idx + len(token) for token in doc]

    def annotate(self) -> Doc:
        record = self._record
        for span in record.entities:
            if not span.label:
                self._repair(span, "span with no label", "left unannotated")
        kept = self._without_clashes([span for span in record.entities if span.label])
        edges = {offset for span in kept for offset in (span.start, span.end)}
        if self._file.options.cuts_tokens:
            self._cut_tokens(edges)
        elif inside := edges.difference(self._token_starts, self._token_ends):
            self._unglue(inside)
        entities = list(self._whole_tokens(kept, "left unannotated"))

        iob: Any = numpy.full(len(self._doc), _MISSING if record.is_partial else _OUTSIDE, "uint64")
        # Whatever an annotator marked is not known to be O, even if it cannot be an entity.
        for span in (*record.entities, *record.unknown):
            iob[slice(*self._touched_tokens(span))] = _MISSING
        self._doc.from_array(["ENT_IOB"], iob)
        if starts := set(record.sentence_starts):
            is_start = [offset == 0 or offset in starts for offset in self._token_starts]
            flags: Any = numpy.where(is_start, 1, -1).astype("uint64")
            self._doc.from_array(["SENT_START"], flags)
        self._doc.has_unknown_spaces = record.has_unknown_spaces
        if not self._file.options.nested:
            self._doc.set_ents(entities, default="unmodified")
        elif entities or iob.any():  # the group alone would say that all of it is annotated
            set_nested(self._doc, entities)
        if wrong := list(self._whole_tokens(record.incorrect, "left out")):
            self._doc.spans[INCORRECT_SPANS_KEY] = wrong
        return self._doc

    def _unglue(self, offsets: set[int]) -> None:
        """Cut where the component would: another tokenizer glues names to markup and separators."""
        if shared := offsets.intersection(numpy.ravel(token_bounds(refine(self._doc))).tolist()):
            self._cut_tokens(shared)

    def _cut_tokens(self, offsets: set[int]) -> None:
        text, cuts = self._record.text, sorted({*offsets, *self._token_starts, *self._token_ends})
        words = [text[start:end] for start, end in itertools.pairwise(cuts)]
        if words:
            self._use(Doc(self._doc.vocab, *get_words_and_spaces(words, text)))

    def _without_clashes(self, spans: list[TextSpan]) -> list[TextSpan]:
        """Keep the spans that no longer or earlier one overlaps or, with --nested, crosses."""
        distinct: dict[tuple[int, int, str], TextSpan] = {}
        for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
            if span[:3] in distinct:
                self._repair(span, "span given twice", "kept once")
            distinct.setdefault(span[:3], span)
        kept, is_taken = [], bytearray(len(self._record.text))
        is_nested = self._file.options.nested
        for span, depth in zip(distinct.values(), depths(list(distinct)), strict=True):
            if is_nested and depth == CROSSES:
                self._repair(span, CROSSING_FAULT, "left out")
            elif not is_nested and is_taken.find(1, span.start, span.end) >= 0:
                self._file.report.passed_over += depth != CROSSES
                self._repair(span, "span that overlaps another", "left out")
            else:
                is_taken[span.start : span.end] = b"\1" * (span.end - span.start)
                kept.append(span)
        return kept

    def _whole_tokens(self, spans: Iterable[TextSpan], action: str) -> Iterator[Span]:
        for span in spans:
            start, end = self._touched_tokens(span)
            if (self._token_starts[start], self._token_ends[end - 1]) == (span.start, span.end):
                yield Span(self._doc, start, end, span.label, span_id=span.entity_id)
            else:
                context = f" in {shown(self._doc[start:end].text)}"
                self._repair(span, CUT_TOKEN_FAULT, action, context)

    def _touched_tokens(self, span: TextSpan) -> tuple[int, int]:
        start = bisect.bisect_right(self._token_ends, span.start)
        return start, max(start, bisect.bisect_left(self._token_starts, span.end))

    def _repair(self, span: TextSpan, fault: str, action: str, context: str = "") -> None:
        detail = f"{span.label} {shown(self._record.text[span.start : span.end])}{context}"
        self._file.repair(span.place, fault=fault, action=action, detail=detail)

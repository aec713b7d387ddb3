"""Tagged sentences, gathered into Docs."""

import itertools
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace

from spacy.tokens import Doc, Span
from spacy.training import biluo_tags_to_spans, iob_to_biluo
from spacy.vocab import Vocab

from spacy_crfae.corpus.align import CROSSING_FAULT
from spacy_crfae.corpus.records import SourcedDoc, TaggedSentence
from spacy_crfae.corpus.schemes import Scheme
from spacy_crfae.corpus.source import SourceFile, shown
from spacy_crfae.nesting import set_nested

# WikiANN writes its language before every word, as in en:Oslo.
_LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*:(?=.)")
# The Penn Treebank and OntoNotes write brackets in this way.
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPED_BRACKET = re.compile("|".join(_BRACKETS))


class SentenceCollector:
    """Gathers the tokens of a format that has one token to a line."""

    def __init__(self) -> None:
        self.sentences: list[TaggedSentence] = []
        self.is_in_sentence = False
        self._starts_document = False

    def add(self, word: str, tag: str, line: int) -> TaggedSentence:
        if not self.is_in_sentence:
            self.sentences.append(TaggedSentence(starts_document=self._starts_document))
            self.is_in_sentence, self._starts_document = True, False
        sentence = self.sentences[-1]
        # A whole file is held at once, and most of its strings are repeats.
        sentence.words.append(sys.intern(word))
        sentence.tags.append(sys.intern(tag))
        sentence.lines.append(line)
        return sentence

    def end_sentence(self) -> None:
        self.is_in_sentence = False

    def start_document(self) -> None:
        self.is_in_sentence, self._starts_document = False, True


def docs_from_sentences(
    sentences: list[TaggedSentence], vocab: Vocab, file: SourceFile
) -> Iterator[SourcedDoc]:
    if not sentences:
        return
    _restore_words(sentences, file)
    scheme = Scheme(sentences, file)
    file.note(scheme.name)
    inner = list(_inner_levels(sentences, file))
    starts = [index for index, sentence in enumerate(sentences) if sentence.starts_document]
    bounds = sorted({0, *starts, len(sentences)}) if starts else range(len(sentences) + 1)
    for start, end in itertools.pairwise(bounds):
        document = sentences[start:end]
        lines = [line for sentence in document for line in sentence.lines]
        doc = _join(document, scheme, vocab)
        sourced = SourcedDoc(doc, file.place(lines[0], document[0].record), lines)
        if file.options.nested and doc.has_annotation("ENT_IOB"):
            levels = (iob_to_biluo([t for one in level[start:end] for t in one]) for level in inner)
            spans = [span for tags in levels for span in biluo_tags_to_spans(doc, tags)]
            keep_nested(sourced, spans, file)
        yield sourced


def _inner_levels(sentences: list[TaggedSentence], file: SourceFile) -> Iterator[list[list[str]]]:
    """Yield, for each further level of tags, those of each sentence as IOB2."""
    for depth in range(max(len(row) for one in sentences for row in one.inner_tags or [()])):
        level = [
            replace(one, tags=[row[depth] if row[depth:] else "O" for row in one.inner_tags])
            for one in sentences
        ]
        scheme = Scheme(level, file)
        yield [[tag or "O" for tag in scheme.to_iob2(one)] for one in level]


def keep_nested(sourced: SourcedDoc, inner: Iterable[Span], file: SourceFile) -> None:
    """Add these spans to the Doc's entities, less any that cross another."""
    doc, place, lines = sourced
    for span in set_nested(doc, [*doc.ents, *inner]):
        own_place = file.place(lines[span.start]) if lines else place
        detail = f"{span.label_} {shown(span.text)}"
        file.repair(own_place, fault=CROSSING_FAULT, action="left out", detail=detail)


def _restore_words(sentences: list[TaggedSentence], file: SourceFile) -> None:
    """Spell the words as running text does, which is what the model will be given."""
    words = {word for sentence in sentences for word in sentence.words}
    restored = {word: word for word in words}
    prefixed = sum(bool(_LANGUAGE_PREFIX.match(word)) for word in words)
    if prefixed > max(1, 0.9 * len(words)):
        file.note("without the language code before each word")
        restored = {
            word: word[prefix.end() :] if (prefix := _LANGUAGE_PREFIX.match(word)) else word
            for word in words
        }
    for word in filter(_ESCAPED_BRACKET.search, words):
        file.note("with brackets for -LRB- and the like")
        restored[word] = _ESCAPED_BRACKET.sub(lambda match: _BRACKETS[match[0]], restored[word])
    for sentence in sentences:
        sentence.words = [restored[word] for word in sentence.words]


def _join(sentences: list[TaggedSentence], scheme: Scheme, vocab: Vocab) -> Doc:
    return Doc(
        vocab,
        words=[word for sentence in sentences for word in sentence.words],
        spaces=[space for sentence in sentences for space in sentence.spaces or ()] or None,
        sent_starts=[index == 0 for sentence in sentences for index in range(len(sentence.words))],
        ents=[tag or "" for sentence in sentences for tag in scheme.to_iob2(sentence)],
    )

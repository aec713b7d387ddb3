"""Records with a text and a list of character spans, which differ in little but their keys."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from spacy_crfae.corpus import keys
from spacy_crfae.corpus.containers.json_records import JsonRecord
from spacy_crfae.corpus.formats.json_spans import read_span, span_items
from spacy_crfae.corpus.guesses import compare_with_guesses
from spacy_crfae.corpus.records import INCORRECT_SPANS_KEY, SpannedText
from spacy_crfae.corpus.source import SourceFile, shown
from spacy_crfae.nesting import NESTED_KEY


@dataclass(frozen=True)
class TextWithOffsets:
    span_keys: Sequence[str]
    container: type = list
    # A tool that exports a text more than once gives each copy the same value under this key.
    id_key: str | None = None

    def recognises(self, value: Any) -> bool:
        found = keys.present(value, self.span_keys)
        return any(isinstance(value[key], self.container) for key in found)

    def read(self, records: Iterable[JsonRecord], file: SourceFile) -> Iterator[SpannedText]:
        return (self.read_one(record, file) for record in records)

    def read_one(self, record: JsonRecord, file: SourceFile) -> SpannedText:
        text = record.text(file.options.word_column, keys.TEXT)
        items = span_items(record, self.span_keys, file)
        spans = [read_span(item, file, text) for item in items or ()]
        task_id = record.task_id(self.id_key) if self.id_key else None
        return SpannedText(record.place, text, spans, is_partial=items is None, task_id=task_id)


class _Doccano(TextWithOffsets):
    def read_one(self, record: JsonRecord, file: SourceFile) -> SpannedText:
        spanned = super().read_one(record, file)
        compare_with_guesses(spanned, record.fields)
        return spanned


class _Tab(TextWithOffsets):
    """The Text Anonymization Benchmark's own files, which have each annotator's mentions."""

    def recognises(self, value: Any) -> bool:
        versions = value.get("annotations") if isinstance(value, dict) else None
        is_version = super().recognises
        return isinstance(versions, dict) and any(map(is_version, versions.values()))

    def read(self, records: Iterable[JsonRecord], file: SourceFile) -> Iterator[SpannedText]:
        for record in records:
            text = record.text(file.options.word_column, keys.TEXT)
            for version in map(record.part, record.get("annotations", dict).values()):
                spans = [read_span(one, file, text) for one in version.items("entity_mentions")]
                yield SpannedText(record.place, text, spans, task_id=str(record.place))


class _Pairs(TextWithOffsets):
    """spaCy 2's training pairs: `[text, {"entities": [[start, end, label]]}]`."""

    def recognises(self, value: Any) -> bool:
        return isinstance(value, list) and len(value) == 2 and isinstance(value[0], str)

    def read_one(self, record: JsonRecord, file: SourceFile) -> SpannedText:
        if not self.recognises(record.value):
            raise record.place.error(
                f'expected [text, {{"entities": [...]}}], not {shown(record.value)}. Correct it.'
            )
        text, annotations = record.value
        fields = annotations if isinstance(annotations, dict) else {"entities": annotations}
        text_key = str(file.options.word_column or "text")
        return super().read_one(record.part({**fields, text_key: text}), file)


class _DocJson(TextWithOffsets):
    """What `Doc.to_json` writes, with the bounds of its tokens and sentences."""

    def recognises(self, value: Any) -> bool:
        match value:
            case {"text": str(), "tokens": [{"id": _, "start": _, "end": _} as token, *_]}:
                return "text" not in token
        return isinstance(value, dict) and value.get("tokens") == [] and value.get("text") == ""

    def read_one(self, record: JsonRecord, file: SourceFile) -> SpannedText:
        spanned = super().read_one(record, file)
        spanned.words = [spanned.text[start:end] for start, end in _bounds(record, "tokens")]
        spanned.sentence_starts = [start for start, _ in _bounds(record, "sents")]
        if isinstance(groups := record.value.get("spans"), dict):
            spanned.incorrect, inner = (
                [read_span(item, file) for item in record.part(groups).items(key)]
                for key in (INCORRECT_SPANS_KEY, NESTED_KEY)
            )
            known = {span[:3] for span in spanned.entities}
            inner = [span for span in inner if span[:3] not in known]
            if not file.options.nested:
                file.report.passed_over += len(inner)
            elif NESTED_KEY in groups:
                spanned.entities, spanned.is_partial = spanned.entities + inner, False
        return spanned


def _bounds(record: JsonRecord, key: str) -> list[tuple[int, int]]:
    return [(item.get("start", int), item.get("end", int)) for item in record.items(key)]


DOCCANO = _Doccano(keys.SPANS, id_key="id")
TAB = _Tab(["entity_mentions"])
DATATURKS = TextWithOffsets(["annotation"])
CLUENER = TextWithOffsets(["label", "labels", "entities"], container=dict)
PAIRS = _Pairs(["entities"])
DOC_JSON = _DocJson(["ents"])

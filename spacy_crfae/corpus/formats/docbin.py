"""spaCy's own `.spacy` files."""

from collections.abc import Iterable, Iterator

from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_crfae.corpus.records import INCORRECT_SPANS_KEY, SourcedDoc
from spacy_crfae.corpus.sentences import keep_nested
from spacy_crfae.corpus.source import SourceFile
from spacy_crfae.coverage import COVERAGE_KEY, SOFT_SPANS_KEY, set_coverage
from spacy_crfae.errors import InputError
from spacy_crfae.nesting import NESTED_KEY


def read(file: SourceFile, vocab: Vocab) -> Iterator[SourcedDoc]:
    try:
        docs = DocBin().from_disk(file.path).get_docs(vocab)
        for number, doc in enumerate(docs, start=1):
            sourced = SourcedDoc(doc, file.place(record=number))
            if len(doc):
                _apply_options(sourced, file)
                yield sourced
            else:
                file.skip(sourced.place, "record with no text")
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, IndexError):
        raise file.error(
            None,
            "this is not a whole DocBin. Write it again with `spacy crfae convert`, "
            "or name its real format with --format.",
        ) from None


def _group(doc: Doc, file: SourceFile) -> list[Span] | None:
    """Return the span group that --tag-column names, or "sc", or the only one with entities."""
    own = INCORRECT_SPANS_KEY, SOFT_SPANS_KEY, COVERAGE_KEY
    names = [name for name in doc.spans if name not in own]
    if file.options.nested and file.options.tag_column is not None:
        names = [name for name in names if name == str(file.options.tag_column)]
    elif NESTED_KEY in names or not file.options.nested:
        names = [name for name in names if name == NESTED_KEY]
    elif len(names) > 1:
        raise file.error(None, f"it has the span groups {names}. Name one with --tag-column.")
    if names and file.options.nested:
        file.note(f'with the span group "{names[0]}"')
    return _mapped(doc.spans[names[0]], file) if names else None


def _apply_options(sourced: SourcedDoc, file: SourceFile) -> None:
    doc, group = sourced.doc, _group(sourced.doc, file)
    if file.options.map_labels:
        _map_labels(doc, file)
    if not file.options.nested:
        own = {(span.start, span.end, span.label) for span in doc.ents}
        file.report.passed_over += sum((s.start, s.end, s.label) not in own for s in group or ())
    elif group is not None or doc.has_annotation("ENT_IOB"):
        if not doc.has_annotation("ENT_IOB"):
            doc.set_ents([], default="outside")  # as `spancat` takes it
        keep_nested(sourced, [span for span in group or () if span.label_], file)


def _mapped(spans: Iterable[Span], file: SourceFile) -> list[Span]:
    return [
        Span(span.doc, span.start, span.end, label, kb_id=span.kb_id, span_id=span.id)
        for span in spans
        if (label := file.mapped_label(span.label_))
    ]


def _map_labels(doc: Doc, file: SourceFile) -> None:
    entities = doc.ents
    doc.set_ents([], outside=list(entities), default="unmodified")
    doc.set_ents(_mapped(entities, file), default="unmodified")
    if COVERAGE_KEY in doc.spans:
        labels = map(file.mapped_label, doc.spans[COVERAGE_KEY].attrs["labels"])
        set_coverage(doc, set(filter(None, labels)))
    if INCORRECT_SPANS_KEY in doc.spans:
        doc.spans[INCORRECT_SPANS_KEY] = _mapped(doc.spans[INCORRECT_SPANS_KEY], file)

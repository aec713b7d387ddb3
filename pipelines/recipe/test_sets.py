"""The sets that people annotated, and how the teacher's labels are compared with theirs."""

from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from pipelines.recipe.language import ReadyPipeline
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.reading import ReadOptions, read_docs

Entity = tuple[int, int, int, str]  # the Doc's number, the start, the end and the label


@dataclass(frozen=True)
class AnnotatedSet:
    docs: list[Doc]
    labels: dict[str, str]  # the set's label for each of the pipeline's that it has
    ready: ReadyPipeline

    def blanks(self, nlp: Language) -> list[Doc]:
        """The set's own tokens and sentences, with no entities."""
        return [make_example(nlp, doc).predicted for doc in self.docs]

    def gold(self) -> set[Entity]:
        return {
            self._trimmed(number, span, span.label_)
            for number, doc in enumerate(self.docs)
            for span in doc.ents
            if span.label_ in self.labels.values()
        }

    def compared(self, number: int, span: Span) -> Entity | None:
        """A prediction as the set would mark it, or None if the set has no such label."""
        label = self.labels.get(span.label_)
        return self._trimmed(number, span, label) if label else None

    def _trimmed(self, number: int, span: Span, label: str) -> Entity:
        """The teacher counts a leading article and a closing possessive, and the sets do not."""
        bare = self.ready.bare(span)
        return number, bare.start, bare.end, label


def read_test_sets(ready: ReadyPipeline, folder: Path, nlp: Language) -> dict[str, AnnotatedSet]:
    """`folder` holds the sets that the pipeline's recipe.yml names."""
    sets = {}
    for name, one in ready.test_sets.items():
        path, options = folder / one["path"], ReadOptions(None, *one.get("columns", ()))
        docs: list[Doc] = []
        for file in sorted(path.iterdir()) if path.is_dir() else [path]:
            read, size = read_docs(file, nlp, options), one.get("sentences_a_document")
            docs += map(_joined, minibatch(read, size)) if size else read
        docs = list(map(_in_lower_case, docs)) if one.get("in_lower_case") else docs
        sets[name] = AnnotatedSet(docs, one["labels"], ready)
    return sets


def _joined(sentences: list[Doc]) -> Doc:
    doc = Doc.from_docs(sentences)
    doc.has_unknown_spaces = True  # so that `make_example` passes its sentence bounds on
    return doc


def _in_lower_case(doc: Doc) -> Doc:
    lower = Doc(doc.vocab, words=[token.lower_ for token in doc])
    columns = ["SENT_START", "ENT_IOB", "ENT_TYPE"]
    return lower.from_array(columns, doc.to_array(columns))  # type: ignore[arg-type]

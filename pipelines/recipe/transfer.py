"""Labels that come across from English, through the multilingual teacher."""

from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch
from tqdm import tqdm

from pipelines.recipe import labels
from pipelines.recipe.gold import Gold
from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.targets import sentence_splitter
from pipelines.recipe.teacher import TeacherTraining
from pipelines.recipe.text import Offsets, Text, from_offsets, offsets_of
from spacy_crfae.evaluation.loading import find_component

_GOLD_DOCS_AT_ONCE = 500


def labelled_across(
    ready: ReadyPipeline, passages: list[str], training: TeacherTraining, gold: Gold | None
) -> tuple[list[Text], list[Text]]:
    """Return the passages with labels, and the gold data with those that it lacked.

    A first teacher knows only English. With gold data it completes that, and a second learns both.
    """
    course, completed = training.course([]), list[Text]()
    if gold is not None:
        completed = list(_completed(gold, _Labeller(ready, training, course.run())))
        course = training.course(completed)
    labeller = _Labeller(ready, training, course.run(), gold)
    folder: Path = course.folder / f"labels-{labels.passage_hash(repr(ready.never_first))}"
    if parts := labels.in_parts(labels.unlabelled(passages, folder)):
        labels.label_parts(labeller, parts, folder, teacher="multilingual")
    return labels.labelled_texts(passages, folder), completed


class _Labeller:
    def __init__(
        self,
        ready: ReadyPipeline,
        training: TeacherTraining,
        teacher: Language,
        gold: Gold | None = None,
    ) -> None:
        """The teacher has learnt from `gold` where the entities of its labels begin."""
        self.teacher, self._targets, self._nlp = (
            teacher,
            training.targets,
            sentence_splitter(ready.lang),
        )
        self._never_first, self._learnt = ready.never_first, gold.checked if gold else {}

    def __call__(self, passages: list[str]) -> list[list[Offsets]]:
        return list(map(self.entities, self.tagged(passages)))

    def tagged(self, passages: list[str]) -> Iterator[Doc]:
        return self.teacher.pipe(self._targets.docs(passages, self._nlp))

    def entities(self, doc: Doc) -> list[Offsets]:
        spans = (
            span if span.label_ in self._learnt else without_opening(span, self._never_first)
            for span in doc.ents
        )
        return offsets_of(filter(len, spans))


def without_opening(span: Span, words: list[str]) -> Span:
    """A capital makes such a word part of a name, unless it opens a sentence."""
    start = span.start
    while start < span.end:
        token = span.doc[start]
        if not (token.is_space or (token.lower_ if token.is_sent_start else token.text) in words):
            break
        start += 1
    return Span(span.doc, start, span.end, span.label_)


def _completed(gold: Gold, labeller: _Labeller) -> Iterator[Text]:
    find_component(labeller.teacher).token_probabilities = True
    progress = tqdm(gold.train, desc="Completing the gold data", unit=" docs")
    for docs in minibatch(progress, _GOLD_DOCS_AT_ONCE):
        for doc, tagged in zip(docs, labeller.tagged([doc.text for doc in docs]), strict=True):
            yield from_offsets(doc.text, gold.completed(doc, tagged, labeller.entities(tagged)))

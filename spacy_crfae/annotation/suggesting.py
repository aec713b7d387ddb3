"""From any amount of raw text to a few pre-annotated tasks."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.util import minibatch
from tqdm import tqdm

from spacy_crfae.annotation.selection import Candidate, select, weigh
from spacy_crfae.annotation.tasks import Entity, Task
from spacy_crfae.corpus.containers.json_records import whole_characters
from spacy_crfae.corpus.splitting import split_doc
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import find_component, pipeline_entities, up_to
from spacy_crfae.hashing import text_key
from spacy_crfae.scale.annotator import RenewedPipeline, find_problem
from spacy_crfae.scale.plan import input_files, plan_parts, read_part
from spacy_crfae.scale.records import Record

# A longer text is cut between sentences, since nobody annotates a long one well.
MAX_PASSAGE_TOKENS = 150
_PART_SIZE = 200_000


class Passage(NamedTuple):
    text: str
    source: str


@dataclass(kw_only=True)
class Suggester:
    model: RenewedPipeline
    component: str | None
    excluded: set[bytes]
    passages: int = 0
    skipped: int = 0

    def suggest(self, path: Path, limit: int, *, format: str | None, encoding: str) -> list[Task]:
        find_component(self.model.pipeline(), self.component)
        chosen = select(self._candidates(path, format, encoding), limit)
        if not chosen:
            problem = "--exclude has every passage here." if self.skipped else "there is no text."
            raise InputError.at(path, None, problem)
        nlp = self.model.pipeline()
        docs = nlp.pipe(one.item.text for one in chosen)
        return [
            Task(
                doc[:],
                [
                    Entity.within(doc[:], span, span._.crfae_score)
                    for span in pipeline_entities(nlp, doc)
                ],
                one.item.source,
                one.worth,
            )
            for one, doc in zip(chosen, docs, strict=True)
        ]

    def _candidates(self, path: Path, format: str | None, encoding: str) -> Iterator[Candidate]:
        parts = plan_parts(input_files(path), format=format, size=_PART_SIZE, encoding=encoding)
        for part in tqdm(parts, "Weighing", unit=" parts", disable=None, leave=False):
            nlp = self.model.pipeline()
            component = find_component(nlp, self.component)
            passages = (
                one for record in read_part(part, encoding) for one in self._cut(record, nlp)
            )
            for batch in minibatch(passages, nlp.batch_size):
                docs = up_to(component, nlp, [passage.text for passage in batch])
                yield from weigh(component, list(docs), batch)

    def _cut(self, record: Record, nlp: Language) -> Iterator[Passage]:
        source = f"{record.source.name}, {record.unit} {record.number}"
        if problem := find_problem(record, nlp):
            raise InputError(f"{source}: {problem}.")
        text = whole_characters(record.fields["text"], source)
        pieces = [text] if text.strip() else []
        if len(text) > MAX_PASSAGE_TOKENS and len(doc := nlp.make_doc(text)) > MAX_PASSAGE_TOKENS:
            pieces = [one.text.strip() for one in split_doc(Sentencizer()(doc), MAX_PASSAGE_TOKENS)]
        is_excluded = text_key(text) in self.excluded
        for piece in pieces:
            self.passages += 1
            if is_excluded or (len(pieces) > 1 and text_key(piece) in self.excluded):
                self.skipped += 1
            else:
                yield Passage(piece, source)

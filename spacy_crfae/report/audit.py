"""An audit's sentences as records, as tasks for correction, and as a page."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy_crfae.annotation.audit import AuditedSentence
from spacy_crfae.annotation.tasks import Entity, Task
from spacy_crfae.atomic import atomic_output
from spacy_crfae.corpus.records import Place, SourcedDoc
from spacy_crfae.evaluation.findings import Mention
from spacy_crfae.report.excerpts import ExcerptWriter
from spacy_crfae.report.page import load_template

FORMAT = 1


def write_records(sentences: list[AuditedSentence], gold: list[SourcedDoc], output: Path) -> None:
    with atomic_output(output) as draft, draft.open("w", encoding="utf-8") as stream:
        stream.writelines(json.dumps(_record(one, gold)) + "\n" for one in sentences)


def as_tasks(sentences: list[AuditedSentence], gold: list[SourcedDoc]) -> Iterator[Task]:
    """Each task is marked as the model proposes."""
    for one in sentences:
        yield Task(one.span, _entities(one, one.proposed), str(_place(one, gold)), one.score)


def write_page(
    sentences: list[AuditedSentence],
    gold: list[SourcedDoc],
    output: Path,
    *,
    nested: bool,
    **facts: Any,
) -> None:
    mentions = (mention for one in sentences for mention in one.annotated + one.proposed)
    writer = ExcerptWriter(
        sorted({mention.span.label_ for mention in mentions}), [], [] if nested else None
    )
    rows = [
        (
            one.score,
            _place(one, gold),
            ", ".join(dict.fromkeys(finding.kind for finding in one.disagreements)),
            writer.render(one.span, one.annotated),
            writer.render(one.span, one.proposed),
        )
        for one in sentences
    ]
    with atomic_output(output) as draft:
        draft.write_text(load_template("audit.html").render(rows=rows, **facts), encoding="utf-8")


def _record(sentence: AuditedSentence, gold: list[SourcedDoc]) -> dict[str, Any]:
    text, place = sentence.span.text, _place(sentence, gold)

    def listed(mentions: list[Mention]) -> list[dict[str, Any]]:
        return [
            {"start": start, "end": end, "label": label, "text": text[start:end]}
            | ({} if score is None else {"score": score})
            for start, end, label, score in _entities(sentence, mentions)
        ]

    return {
        "format": FORMAT,
        "text": text,
        "score": sentence.score,
        "file": str(place.path),
        "line": place.line,
        "record": place.record,
        "document": sentence.document + 1,
        "offset": sentence.span.start_char,
        "annotated": listed(sentence.annotated),
        "proposed": listed(sentence.proposed),
    }


def _entities(sentence: AuditedSentence, mentions: list[Mention]) -> list[Entity]:
    return [Entity.within(sentence.span, mention.span, mention.score) for mention in mentions]


def _place(sentence: AuditedSentence, gold: list[SourcedDoc]) -> Place:
    _, place, lines = gold[sentence.document]
    return place._replace(line=lines[sentence.span.start]) if lines else place

"""What reading found: how each file was understood, counts, and repairs."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc

from spacy_crfae.corpus.records import INCORRECT_SPANS_KEY, Place
from spacy_crfae.nesting import all_entities

RECORDS_IN_DETAIL = 5
# Fewer inner spans than this number, or this share of the entities, are likelier to be slips.
_MANY_NESTED, _MANY_NESTED_SHARE = 3, 0.02


class Incident(NamedTuple):
    place: Place
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.place}: {self.detail}" if self.detail else str(self.place)


@dataclass
class Counts:
    documents: int = 0
    sentences: int = 0
    has_sentence_bounds: bool = False
    tokens: int = 0
    unannotated_tokens: int = 0
    incorrect_spans: int = 0
    entities: Counter[str] = field(default_factory=Counter)
    inner_entities: int = 0  # which `entities` counts too

    def add(self, doc: Doc, *, nested: bool = False) -> None:
        self.documents += 1
        self.tokens += len(doc)
        sentence_starts, entity_iob = doc.to_array(["SENT_START", "ENT_IOB"]).T
        self.sentences += 1 + int((sentence_starts[1:] == 1).sum())
        self.has_sentence_bounds |= bool(sentence_starts[1:].any())
        self.unannotated_tokens += int((entity_iob == 0).sum())
        self.incorrect_spans += len(doc.spans.get(INCORRECT_SPANS_KEY, ()))
        entities = all_entities(doc, nested=nested)
        self.entities.update(entity.label_ for entity in entities)
        self.inner_entities += len(entities) - len(doc.ents) if nested else 0

    def __str__(self) -> str:
        parts = [
            counted(self.documents, "document"),
            self.has_sentence_bounds and counted(self.sentences, "sentence"),
            counted(self.tokens, "token"),
            counted(self.entities.total(), "entity", "entities"),
            self.inner_entities and f"{self.inner_entities:,} of them inside others",
            self.unannotated_tokens and counted(self.unannotated_tokens, "unannotated token"),
            self.incorrect_spans and counted(self.incorrect_spans, "incorrect span"),
        ]
        return ", ".join(part for part in parts if isinstance(part, str))


def measure(docs: Iterable[Doc]) -> Counts:
    counts = Counts()
    for doc in docs:
        counts.add(doc)
    return counts


@dataclass
class Report:
    # For each file, what it was taken to be.
    choices: dict[Path, list[str]] = field(default_factory=lambda: defaultdict(list))
    # The last table's columns that hold tags, counted from 1. One named as predictions is last.
    tag_columns: list[int] = field(default_factory=list)
    counts: Counts = field(default_factory=Counts)
    # The new name of each label in --map-labels, or None for as long as the data has not had it.
    mapped_labels: dict[str, str | None] = field(default_factory=dict)
    # Changes to the annotation, by kind.
    repairs: dict[str, list[Incident]] = field(default_factory=lambda: defaultdict(list))
    # Records and files that hold no annotation, by reason.
    skipped: dict[str, list[Incident]] = field(default_factory=lambda: defaultdict(list))
    # How many spans --nested would have kept.
    passed_over: int = 0
    # The labels of each file that was found not to annotate all.
    partial_files: dict[Path, set[str]] = field(default_factory=dict)

    def lines(self, *, every_record: bool = False) -> list[str]:
        lines = list(self._choice_lines())
        lines += _incident_lines("Skipped", self.skipped, every_record=False)
        lines += self.repair_lines(every_record=every_record)
        if mapped := [f"{old} to {new}" for old, new in self.mapped_labels.items() if new]:
            lines.append(f"Mapped {', '.join(mapped)}")
        if absent := [old for old, new in self.mapped_labels.items() if not new]:
            lines.append(f"Warning: --map-labels names {', '.join(absent)}, which this data lacks.")
        if self.passed_over >= max(_MANY_NESTED, _MANY_NESTED_SHARE * self.counts.entities.total()):
            lines.append(
                f"This data has {self.passed_over:,} more spans, which --nested would keep."
            )
        lines.append(f"Found {self.counts}")
        if labels := sorted(self.counts.entities.items()):
            lines.append("Labels: " + ", ".join(f"{label} {count:,}" for label, count in labels))
        return lines

    def repair_lines(self, *, every_record: bool = False) -> list[str]:
        partial = (
            f"{path} marks only {', '.join(sorted(labels))}, so it says nothing of other labels."
            for path, labels in self.partial_files.items()
        )
        return [*_incident_lines("Repaired", self.repairs, every_record=every_record), *partial]

    def _choice_lines(self) -> Iterator[str]:
        alike = defaultdict(list)
        for path, choices in self.choices.items():
            alike["; ".join(choices)].append(path)
        for description, (first, *others) in alike.items():
            more = f" and {counted(len(others), 'more file')}" if others else ""
            yield f"Read {first}{more} as {description}"


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def _incident_lines(
    verb: str, incidents_by_kind: dict[str, list[Incident]], *, every_record: bool
) -> Iterator[str]:
    for kind, incidents in incidents_by_kind.items():
        yield f"{verb} {len(incidents):,}: {kind}"
        for incident in incidents[:RECORDS_IN_DETAIL]:
            yield f"  {incident}"
        others = [incident.place for incident in incidents[RECORDS_IN_DETAIL:]]
        if every_record:
            for path, places in itertools.groupby(others, key=lambda place: place.path):
                positions = dict.fromkeys(place.position for place in places)
                yield f"  also {path}, {'; '.join(positions)}"
        elif others:
            yield f"  and {len(others):,} more"

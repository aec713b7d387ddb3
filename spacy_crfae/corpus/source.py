"""One file as it is being read: its lines, the user's options, and the report to add to."""

import reprlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from spacy_crfae.corpus.options import ReadOptions
from spacy_crfae.corpus.records import Place
from spacy_crfae.corpus.report import Incident, Report
from spacy_crfae.errors import InputError
from spacy_crfae.lines import MAX_LINE_LENGTH, read_lines, within_fences

_brief = reprlib.Repr()
_brief.maxstring = 60
shown = _brief.repr


@dataclass(frozen=True)
class SourceFile:
    path: Path
    options: ReadOptions
    report: Report
    # A model's reply was saved whole, and only what lies within its code fences is read.
    is_fenced: bool = False

    def opened_as(self, format: str) -> "SourceFile":
        return replace(self, options=replace(self.options, format=format))

    def lines(self, max_length: int = MAX_LINE_LENGTH) -> Iterator[tuple[int, str]]:
        lines = read_lines(
            self.path,
            encoding=self.options.encoding,
            max_length=max_length,
            length_remedy="Put each token or record on a line of its own.",
        )
        return within_fences(lines) if self.is_fenced else lines

    def mapped_label(self, label: str) -> str | None:
        """Give the label's name under --map-labels, or None if it is dropped."""
        if label not in self.options.map_labels:
            return label
        self.report.mapped_labels[label] = new = self.options.map_labels[label]
        return None if new == "O" else new

    def place(self, line: int | None = None, record: int | None = None) -> Place:
        return Place(self.path, line, record)

    def error(self, line: int | None, problem: str) -> InputError:
        return self.place(line).error(problem)

    def note(self, choice: str, *, first: bool = False) -> None:
        """Tell the user something that was decided about this file."""
        if choice not in (choices := self.report.choices[self.path]):
            choices.insert(0 if first else len(choices), choice)

    def skip(self, place: Place, reason: str) -> None:
        self.report.skipped[reason].append(Incident(place))

    def repair(self, place: Place, *, fault: str, action: str, detail: str) -> None:
        if self.options.strict:
            raise place.error(
                f"{fault}: {detail}. Correct it, or leave out --strict to have it {action}."
            )
        self.report.repairs[f"{fault}, {action}"].append(Incident(place, detail))

"""One file as it is being read: its lines, the user's options, and the report to add to."""

import itertools
import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy_crfae.corpus.options import ReadOptions
from spacy_crfae.corpus.records import Place
from spacy_crfae.corpus.report import Incident, Report
from spacy_crfae.errors import InputError

MAX_LINE_LENGTH = 1_000_000
ENCODING_REMEDY = (
    "Save it as UTF-8 text, or name its encoding with --encoding (such as cp1252 or utf-16)."
)

_brief = reprlib.Repr()
_brief.maxstring = 60
shown = _brief.repr


@dataclass(frozen=True)
class SourceFile:
    path: Path
    options: ReadOptions
    report: Report

    def lines(self, max_length: int = MAX_LINE_LENGTH) -> Iterator[tuple[int, str]]:
        """Yield each line's number and text, with its line ending as it was saved."""
        with self.path.open(encoding=self.options.encoding, newline="") as stream:
            for number in itertools.count(1):
                try:
                    line = stream.readline(max_length + len("\r\n"))
                except UnicodeError as error:
                    raise self._encoding_error(number + _lines_before(error)) from None
                if not line:
                    return
                if "\0" in line:
                    raise self.error(
                        number,
                        f"a NUL character shows that this is not {self.options.encoding} text. "
                        + ENCODING_REMEDY,
                    )
                if len(line) > max_length and len(line.rstrip("\r\n")) > max_length:
                    raise self.error(
                        number,
                        f"the line is longer than the limit of {max_length:,} characters. "
                        "Put each token or record on a line of its own.",
                    )
                # Files that were joined together have byte-order marks in the middle too.
                yield number, line.removeprefix("\ufeff")

    def place(self, line: int | None = None, record: int | None = None) -> Place:
        return Place(self.path, line, record)

    def error(self, line: int | None, problem: str) -> InputError:
        return self.place(line).error(problem)

    def note(self, choice: str) -> None:
        """Tell the user something that was decided about this file."""
        if choice not in self.report.choices[self.path]:
            self.report.choices[self.path].append(choice)

    def skip(self, place: Place, reason: str) -> None:
        self.report.skipped[reason].append(Incident(place))

    def repair(self, place: Place, *, fault: str, action: str, detail: str) -> None:
        if self.options.strict:
            raise place.error(
                f"{fault}: {detail}. Correct it, or leave out --strict to have it {action}."
            )
        self.report.repairs[f"{fault}, {action}"].append(Incident(place, detail))

    def _encoding_error(self, line: int) -> InputError:
        return self.error(line, f"this is not {self.options.encoding} text. {ENCODING_REMEDY}")


def _lines_before(error: UnicodeError) -> int:
    # Python decodes a block at a time, so the bad byte may lie some lines ahead.
    if isinstance(error, UnicodeDecodeError):
        return error.object.count(b"\n", 0, error.start)
    return 0

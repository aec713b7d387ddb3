"""The annotation files under a path."""

import re
from pathlib import Path

from spacy_crfae.corpus.formats import brat
from spacy_crfae.corpus.records import Place
from spacy_crfae.corpus.report import Incident, Report
from spacy_crfae.errors import InputError

_HIDDEN = re.compile(r"\.|~\$|__MACOSX$|Thumbs\.db$|desktop\.ini$")
_ABOUT_THE_DATA = re.compile(
    r"(readme|licen[cs]e|copying)(\.txt|\.rst)?|.*\.(md|conf)", re.IGNORECASE
)


def annotation_files(path: Path, report: Report) -> list[Path]:
    """List a file, or a folder's files at any depth, in an order that is the same everywhere."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        problem = "this is not a file or a folder" if path.exists() else "no such file or folder"
        raise InputError.at(path, None, f"{problem}. Check the path.")
    files = [
        file
        for file in sorted(path.rglob("*"), key=lambda file: file.parts)
        if file.is_file() and not any(map(_HIDDEN.match, file.relative_to(path).parts))
    ]
    brat_texts = {brat.partner(file, ".txt") for file in files if file.suffix.lower() == ".ann"}
    brat_folders = {file.parent for file in brat_texts}
    found = []
    for file in files:
        if file in brat_texts:
            continue
        if _ABOUT_THE_DATA.fullmatch(file.name):
            report.skipped["file that is not annotation"].append(Incident(Place(file)))
        elif file.suffix.lower() == ".txt" and file.parent in brat_folders:
            report.skipped["brat text with no .ann file"].append(Incident(Place(file)))
        else:
            found.append(file)
    return found

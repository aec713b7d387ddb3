"""A bulk redaction. Files go by their numbers throughout, since their names may be people's."""

import json
from dataclasses import asdict, replace
from pathlib import Path

from spacy_crfae.atomic import atomic_output
from spacy_crfae.errors import InputError
from spacy_crfae.messages import say, warn
from spacy_crfae.scale import document_input
from spacy_crfae.scale.document_input import DOCUMENT
from spacy_crfae.scale.job import Job, Summary
from spacy_crfae.scale.plan import format_of, input_files, into_parts, read_part, slices_of
from spacy_crfae.scale.records import Slice
from spacy_crfae.scale.redacting import RedactingWorker, RedactOptions
from spacy_crfae.scale.stores import Location

_UNREAD = "this kind of file is not read. Save it as text, or give --input-format"
_UNREADABLE = {
    "jsonl": "this is not JSON Lines in that encoding, with a record on each line",
    "text": "this is not text in that encoding",
    "parquet": "this is not Parquet with one column named text",
    DOCUMENT: "this file cannot be read",
}


def redact_files(job: Job, options: RedactOptions, *, index: Path | None) -> Summary:
    """`index` gets the input's name for each file's number."""
    redactor = options.redactor(job.load())
    if redactor.caveat:
        warn(redactor.caveat)
    if (
        redactor.guarantee
        and set(redactor.guarantee.labels) <= set(redactor.labels)
        and not options.leave
    ):
        say(f"Guaranteed: {redactor.guarantee}")
    del redactor
    files = input_files(job.source, takes_all=True)
    pieces = [
        piece
        for number, path in enumerate(files.values(), 1)
        for piece in _slices(
            job, Slice(path=path, name=f"file {number}", format=DOCUMENT, number=number)
        )
    ]
    documents, records = (
        [p for p in pieces if (p.format == DOCUMENT) == flag] for flag in (True, False)
    )
    parts = [*into_parts(records, job.part_size), *into_parts(documents, job.part_size)]
    _check_kept(options.keep, [part for part in parts if part[0].format != DOCUMENT], job.encoding)
    if index:
        lines = (json.dumps({"file": number, "name": name}) for number, name in enumerate(files, 1))
        with atomic_output(index) as draft:
            draft.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    worker = RedactingWorker(**job.worker_settings(parts), options=options)
    unread = {piece.number for piece in documents if piece.problem}
    read = {
        name: path for number, (name, path) in enumerate(files.items(), 1) if number not in unread
    }
    described = {f"--{name}": value for name, value in asdict(options).items()}
    return job.run(worker, read, described | {"list of files": len(files)}, verb="Redacting")


def _slices(job: Job, whole: Slice) -> list[Slice]:
    """A file that cannot be read is withheld. The reader's own message would quote it."""
    try:
        whole = replace(whole, format=_format(whole.path, job.input_format))
    except InputError:
        return [replace(whole, problem=_UNREAD)]
    try:
        if isinstance(whole.path, Path) and not whole.path.is_file():
            raise FileNotFoundError
        return list(slices_of(whole, job.part_size, job.encoding))
    except (InputError, OSError):
        problem = _UNREADABLE.get(
            whole.format, "this is no table in that encoding with a column named text"
        )
        return [replace(whole, format=DOCUMENT, problem=problem)]


def _format(path: Location, given: str | None) -> str:
    is_document = given is None and path.suffix.lower() in document_input.SUFFIXES
    return DOCUMENT if is_document else format_of(path, given)


def _check_kept(keep: list[str], parts: list[list[Slice]], encoding: str) -> None:
    missing = set(keep)
    for record in (record for part in parts for record in read_part(part, encoding)):
        missing -= set(record.fields) if isinstance(record.fields, dict) else set()
        if not missing:
            return
    if missing:
        raise InputError(f"--keep names {', '.join(sorted(missing))}, which no record has.")

"""The output folder, which is also the whole record of a job's progress."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from spacy_crfae.errors import InputError
from spacy_crfae.hashing import digest_file
from spacy_crfae.scale.document_input import SUFFIXES
from spacy_crfae.scale.records import Slice
from spacy_crfae.scale.stores import Location, entries, whole_output

FORMAT = 1


@dataclass
class Receipt:
    """What became of one part's records."""

    records: int = 0
    words: int = 0
    entities: int = 0
    rejects: list[dict[str, Any]] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)  # the files that stand in for the part's own


@dataclass(frozen=True)
class OutputFolder:
    path: Location
    suffix: str

    @property
    def rejects_path(self) -> Location:
        return self.path / "rejects.jsonl"

    @property
    def _progress(self) -> Location:
        return self.path / ".progress"

    def part_path(self, number: int) -> Location:
        return self.path / f"part-{number:06}.{self.suffix}"

    def is_finished(self, number: int) -> bool:
        if not self._receipt_path(number).exists():
            return False
        if self.part_path(number).exists():
            return True
        names = self.read_receipt(number).documents
        return bool(names) and all((self.path / name).exists() for name in names)

    def write_document(self, source: Slice, content: bytes) -> str:
        """Return its name, which has nothing of the source's but a suffix that we know."""
        suffix = source.path.suffix.lower()
        name = f"document-{source.number:06}{suffix if suffix in SUFFIXES else '.txt'}"
        with whole_output(self.path / name) as draft:
            draft.write_bytes(content)
        return name

    def write_receipt(self, number: int, receipt: Receipt) -> None:
        _write_json(self._receipt_path(number), asdict(receipt))

    def write_part(self, number: int, write: Callable[[Path], None], receipt: Receipt) -> None:
        """Whichever of the part and its receipt comes last must appear whole or not at all."""
        is_local = isinstance(self.path, Path)
        with whole_output(self.part_path(number)) as draft:
            write(draft)
            if is_local:
                self.write_receipt(number, receipt)
        if not is_local:  # where a part may be cut short, as over SFTP
            self.write_receipt(number, receipt)

    def read_receipt(self, number: int) -> Receipt:
        return Receipt(**_read_json(self._receipt_path(number)))

    def gather_rejects(self, numbers: list[int]) -> None:
        """`numbers` are those of the parts that have any."""
        if not numbers:
            self.rejects_path.unlink(missing_ok=True)
            return
        with whole_output(self.rejects_path) as draft, draft.open("w", encoding="utf-8") as file:
            for number in numbers:
                file.writelines(f"{json.dumps(one)}\n" for one in self.read_receipt(number).rejects)

    @contextmanager
    def claim(self, job: dict[str, Any]) -> Iterator[None]:
        """Start the job that has this description here, or resume it."""
        path = self._progress / "job.json"
        if self.path.exists() and not self.path.is_dir():
            raise InputError.at(self.path, None, "this is a file. OUTDIR names a folder.")
        if not path.exists() and (self._has_parts() or self.rejects_path.exists()):
            raise InputError.at(self.path, None, "it holds other output. Use another folder.")
        with self._locked():
            if self._has_parts():
                self._check_same_job(_read_json(path), job)
            else:
                _write_json(path, {"format": FORMAT, **job})
            yield

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """A store has no locks. Two runs of one job write the same bytes there, so do no harm."""
        if not isinstance(self.path, Path):
            yield
            return
        try:
            lock = FileLock(str(self._progress / "lock"), blocking=False).acquire()
        except Timeout:
            raise InputError.at(self.path, None, "another command is writing here.") from None
        with lock:
            try:
                yield
            finally:
                for draft in (*self.path.glob(".part-*"), *self.path.glob(".document-*")):
                    shutil.rmtree(draft, ignore_errors=True)  # what killed workers left

    def _has_parts(self) -> bool:
        names = (name for name, _ in entries(self.path)) if self.path.exists() else ()
        return any(name.startswith(("part-", "document-")) for name in names)

    def _check_same_job(self, earlier: dict[str, Any], job: dict[str, Any]) -> None:
        if (version := earlier.get("format")) != FORMAT:
            raise InputError.at(self.path, None, f"has format {version}. Upgrade spacy-crfae.")
        if changed := [name for name, value in job.items() if earlier.get(name) != value]:
            problem = f"it holds the output of a job with another {' and '.join(changed)}."
            raise InputError.at(self.path, None, f"{problem} Use another folder, or empty it.")

    def _receipt_path(self, number: int) -> Location:
        return self._progress / f"{number:06}.json"


def digest_files(files: Iterable[tuple[str, Location]]) -> str:
    """Hash the files' names and contents, and not their paths, so that a job can move."""
    total = hashlib.sha256()
    for name, path in files:
        total.update(ascii(name).encode() + digest_file(path))
    return total.hexdigest()


def _write_json(path: Location, value: dict[str, Any]) -> None:
    with whole_output(path) as draft:
        draft.write_text(json.dumps(value), encoding="utf-8")


def _read_json(path: Location) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        raise InputError.at(path, None, "this file is damaged. Delete it.") from None

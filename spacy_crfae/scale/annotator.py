"""The worker that turns one part of the input into one part of the output."""

import gc
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from typing_extensions import Self

from spacy_crfae.corpus.source import shown
from spacy_crfae.corpus.symbol_runs import TOO_MANY_SYMBOLS, stalls_tokenizer
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import (
    entity_finders,
    import_code,
    load_pipeline,
    nested_key,
    use_gpu,
)
from spacy_crfae.scale.folder import OutputFolder, Receipt
from spacy_crfae.scale.plan import read_part
from spacy_crfae.scale.records import Record, Slice
from spacy_crfae.scale.writers import create_writer

# A vocabulary keeps every word that it meets, so the pipeline is loaded afresh after this many
# new strings. A memory zone would also bound it, but switches off the tokenizer's cache.
MAX_NEW_STRINGS = 200_000


@dataclass(kw_only=True)
class RenewedPipeline:
    """A pipeline that is loaded when it is first needed, and again whenever it has grown."""

    model: str
    code: Path | None
    gpu_id: int
    _nlp: Language | None = field(default=None, init=False)
    _first_strings: int = field(default=0, init=False)

    def pipeline(self) -> Language:
        if self._nlp is None:
            import_code(self.code)
            use_gpu(self.gpu_id)
        elif len(self._nlp.vocab.strings) > self._first_strings + MAX_NEW_STRINGS:
            self._nlp = None
            gc.collect()
        if self._nlp is None:
            self._nlp = load_entity_pipeline(self.model)
            self._first_strings = len(self._nlp.vocab.strings)
        return self._nlp


@dataclass(kw_only=True)
class PartWorker(RenewedPipeline):
    parts: list[list[Slice]]
    encoding: str
    output: OutputFolder
    luggage: dict[str, bytes] = field(default_factory=dict)
    _unpacked: tempfile.TemporaryDirectory | None = field(default=None, init=False)

    def __call__(self, number: int) -> None:
        raise NotImplementedError

    def pipeline(self) -> Language:
        if self.luggage:
            self._unpack()
        return super().pipeline()

    def packed(self) -> Self:
        """Take the pipeline's folder and the code along, for workers that share no disk."""
        files = {f"model/{name}": path for name, path in files_in(Path(self.model)).items()}
        files |= {"code.py": self.code} if self.code else {}
        return replace(self, luggage={name: path.read_bytes() for name, path in files.items()})

    def _unpack(self) -> None:
        self._unpacked = tempfile.TemporaryDirectory(prefix="crfae-")
        folder = Path(self._unpacked.name)
        for name, content in self.luggage.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        self.model = str(folder / "model") if (folder / "model").exists() else self.model
        self.code, self.luggage = self.code and folder / "code.py", {}


@dataclass(kw_only=True)
class Annotator(PartWorker):
    nested_field: str = "spans"

    def __call__(self, number: int) -> None:
        nlp, receipt = self.pipeline(), Receipt()
        key = nested_key(nlp)
        added = {"ents": None} | ({self.nested_field: key} if key else {})
        writer = create_writer(self.output.suffix, self.parts[number], added)
        for records in minibatch(read_part(self.parts[number], self.encoding), nlp.batch_size):
            for record, result in zip(records, _annotate(nlp, records), strict=True):
                if isinstance(result, str):
                    receipt.rejects.append(record.as_reject(result))
                    continue
                try:
                    writer.add(record, result)
                except (ValueError, OverflowError, RecursionError) as error:
                    receipt.rejects.append(record.as_reject(f"it cannot be written ({error})"))
                    continue
                receipt.records += 1
                receipt.words += len(result)
                receipt.entities += len(result.spans[key] if key else result.ents)
        self.output.write_part(number, writer.write, receipt)


def files_in(folder: Path) -> dict[str, Path]:
    found = sorted(filter(Path.is_file, folder.rglob("*")))
    return {path.relative_to(folder).as_posix(): path for path in found}


def load_entity_pipeline(model: str, lang: str | None = None) -> Language:
    nlp = load_pipeline(model, lang=lang)
    if not entity_finders(nlp) and not nlp.has_pipe("span_ruler"):
        raise InputError(f"'{model}' has no component that finds entities, only {nlp.pipe_names}.")
    # A pipeline that fails on any text must stop the job, and not have every record rejected.
    if isinstance(result := one_by_one_on_failure(nlp.pipe, ["This is a test."])[0], str):
        raise InputError(f"'{model}' cannot tag even a short text: {result}")
    return nlp


def _annotate(nlp: Language, records: list[Record]) -> Iterator[Doc | str]:
    """Give for each record its Doc, or the reason why it has none."""
    problems = [find_problem(record, nlp) for record in records]
    pairs = zip(records, problems, strict=True)
    results = iter(
        one_by_one_on_failure(
            nlp.pipe, [record.fields["text"] for record, problem in pairs if not problem]
        )
    )
    return (problem or next(results) for problem in problems)


def find_problem(record: Record, nlp: Language, *, quotes: bool = True) -> str | None:
    if record.problem:
        return record.problem
    if not isinstance(record.fields, dict):
        return "this is not a JSON object"
    if "text" not in record.fields:
        return 'there is no "text"' + f", only {shown(list(record.fields))}" * quotes
    if not isinstance(text := record.fields["text"], str):
        return f'"text" is {shown(text)}, and not a string' if quotes else '"text" is not a string'
    if len(text) > nlp.max_length:
        return f"the text has over {nlp.max_length:,} characters"
    return TOO_MANY_SYMBOLS if stalls_tokenizer(text, nlp) else None


def one_by_one_on_failure(
    work: Callable[[list[str]], Iterable[Any]], texts: list[str]
) -> list[Any]:
    """Give for each text its result, or as a string the reason why it has none."""
    try:
        return list(work(texts))
    except Exception as error:  # a pipeline may hold anyone's components
        # torch's error is known by its name, since torch may not be installed.
        if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError":
            raise InputError("A worker ran out of memory. Run it again to resume.") from None
        if len(texts) == 1:
            return [f"the pipeline failed on it ({type(error).__name__}: {error!s:.300})"]
    return [result for text in texts for result in one_by_one_on_failure(work, [text])]

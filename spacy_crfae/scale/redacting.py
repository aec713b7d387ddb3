"""The worker of `spacy crfae redact`. Only redacted text and the kept fields leave it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from spacy.language import Language
from spacy.util import minibatch

from spacy_crfae.errors import InputError
from spacy_crfae.redaction.redactor import Found, Redactor
from spacy_crfae.scale.annotator import PartWorker, find_problem, one_by_one_on_failure
from spacy_crfae.scale.document_input import DOCUMENT
from spacy_crfae.scale.folder import Receipt
from spacy_crfae.scale.plan import read_part
from spacy_crfae.scale.records import Record
from spacy_crfae.scale.writers import create_writer


@dataclass(frozen=True, kw_only=True)
class RedactOptions:
    style: str
    hide: list[str] | None
    leave: list[str]
    keep: list[str]
    component: str | None

    def redactor(self, nlp: Language) -> Redactor:
        return Redactor(nlp, hide=self.hide, leave=self.leave, component=self.component)


@dataclass(kw_only=True)
class RedactingWorker(PartWorker):
    options: RedactOptions

    def __call__(self, number: int) -> None:
        nlp, part, receipt = self.pipeline(), self.parts[number], Receipt()
        writer = create_writer(self.output.suffix, part, {}, only=["text", *self.options.keep])
        for record, found in self._found(nlp, read_part(part, self.encoding)):
            try:
                if isinstance(found, str):
                    raise InputError(found)
                is_markdown = record.source.path.suffix.lower() in (".md", ".markdown")
                text = found.redacted(self.options.style, is_markdown=is_markdown)
                if record.source.format == DOCUMENT:
                    receipt.documents.append(
                        self.output.write_document(record.source, text.encode())
                    )
                else:
                    doc: Any = nlp.make_doc(text) if self.output.suffix == "spacy" else None
                    writer.add(
                        replace(record, fields=self._kept(record, found) | {"text": text}), doc
                    )
            except (ValueError, OverflowError, RecursionError):
                # What a cause has in brackets may quote the record.
                cause = found if isinstance(found, str) else "it cannot be written"
                cause = cause.partition(" (")[0]
                receipt.rejects.append(
                    {"file": record.source.name, record.unit: record.number, "cause": cause}
                )
                continue
            receipt.records += 1
            receipt.words += found.n_tokens
            receipt.entities += len(found.hidden)
        if part[0].format == DOCUMENT:
            self.output.write_receipt(number, receipt)
        else:
            self.output.write_part(number, writer.write, receipt)

    def _found(
        self, nlp: Language, records: Iterator[Record]
    ) -> Iterator[tuple[Record, Found | str]]:
        redactor = self.options.redactor(nlp)
        for batch in minibatch(records, nlp.batch_size):
            problems = [find_problem(record, nlp, quotes=False) for record in batch]
            texts = [
                one.fields["text"] for one, bad in zip(batch, problems, strict=True) if not bad
            ]
            results = iter(one_by_one_on_failure(redactor.find, texts))
            yield from zip(batch, (problem or next(results) for problem in problems), strict=True)

    def _kept(self, record: Record, found: Found) -> dict[str, Any]:
        kept = (name for name in self.options.keep if name in record.fields and name != "text")
        return {name: found.without_names(record.fields[name], self.options.style) for name in kept}

"""Every annotation format. To add one, write its reader and give it a row in `FORMATS`.

A reader has `read`, and `recognises` if it is told by one record, by all the records, or by a
file's first lines.
"""

import pkgutil
from typing import Any, Literal, NamedTuple


class Format(NamedTuple):
    # Every `spacy` command loads this table, so a reader is imported only when it is needed.
    location: str
    told_by: Literal["record", "records", "lines", "suffix", "default"] = "record"
    gives: Literal["texts", "sentences", "docs"] = "texts"

    @property
    def reader(self) -> Any:
        return pkgutil.resolve_name(f"{__name__}.{self.location}")


# They are tried in this order, since keys such as "label" are used by more than one.
FORMATS = {
    "spacy": Format("docbin", "suffix", "docs"),
    "brat": Format("brat", "suffix"),
    "webanno": Format("webanno", "lines"),
    "ontonotes": Format("ontonotes", "lines", "sentences"),
    "conllu": Format("conllu", "lines", "sentences"),
    "iob": Format("joined_tags", "lines", "sentences"),
    "span-rows": Format("entity_rows", "records"),
    "strings": Format("entity_strings", "records"),
    "tab": Format("text_with_offsets:TAB"),
    "tuples": Format("text_with_offsets:PAIRS"),
    "huggingface": Format("hugging_face", gives="sentences"),
    "token-spans": Format("token_spans"),
    "label-studio": Format("label_studio"),
    "doc-json": Format("text_with_offsets:DOC_JSON"),
    "prodigy": Format("prodigy"),
    "doccano": Format("text_with_offsets:DOCCANO"),
    "dataturks": Format("text_with_offsets:DATATURKS"),
    "cluener": Format("text_with_offsets:CLUENER"),
    "inline": Format("inline_tags", "default"),
    "csv": Format("columns", "default", "sentences"),
    "columns": Format("columns", "default", "sentences"),
}

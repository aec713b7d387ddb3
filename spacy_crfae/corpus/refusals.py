"""What to tell the user about a file that is in none of the formats."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from spacy_crfae.corpus import keys, possessive
from spacy_crfae.corpus.containers.json_records import JsonRecord
from spacy_crfae.corpus.formats import entity_strings
from spacy_crfae.corpus.formats.json_spans import is_list_of_spans
from spacy_crfae.corpus.schemes import is_clear_tag
from spacy_crfae.corpus.source import SourceFile, shown
from spacy_crfae.errors import InputError

_RECORDS_FOR_ADVICE, _KEYS_SHOWN = 100, 20
_WITH_OFFSETS = '{"text": "Ida left", "label": [[0, 3, "PER"]]}'
_WITH_STRINGS = '{"text": "Ida left", "entities": {"PER": ["Ida"]}}'
_REMEDY_BY_SUFFIX = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), "Save the sheet as CSV in UTF-8."),
    **dict.fromkeys((".zip", ".bz2", ".xz", ".tgz", ".7z", ".tar"), "Unpack it first."),
    ".arrow": "Write it as Parquet, with Dataset.to_parquet.",
}
# Each of these is known by a pattern in its first lines.
_UNREADABLE_FORMATS = {
    "PubTator": r"^[^|\s]+\|t\|",
    "WebAnno TSV 2": r"\A ?# (?:de\.tudarmstadt|webanno)\.",
    "HTML": r"(?i)\A\s*<(?:!doctype html|html)",
    "XML or SGML markup": r"\A\s*<(?:[?!]|[A-Za-z][^<>]*+>(?![ \t,;]++\S++$))|\w</[\w:.-]++>",
    "YAML": r"\A(?:#.*\n)*+(?:---$|version: |nlu:$)|^ *- (?:intent|text): ",
    "Markdown": r"^## intent:",
}


def refuse_suffix(suffix: str, file: SourceFile) -> None:
    if suffix in _REMEDY_BY_SUFFIX:
        raise file.error(None, f"{suffix} files cannot be read. {_REMEDY_BY_SUFFIX[suffix]}")


def refuse_known_lines(lines: list[str], file: SourceFile) -> None:
    tagged = sum(any(map(is_clear_tag, re.split(r'[\s,;|"]+', line))) for line in lines)
    for name, pattern in _UNREADABLE_FORMATS.items() if 2 * tagged < len(lines) else ():
        if possessive.compile(pattern, re.MULTILINE).search("\n".join(lines)):
            raise file.error(
                None,
                f"this is {name}, which cannot be read. Export it with a token and its tag on "
                f"each line, or as JSON Lines like {_WITH_OFFSETS}.",
            )


def no_annotation_error(records: Sequence[JsonRecord], file: SourceFile) -> InputError:
    first, sample = records[0], records[:_RECORDS_FOR_ADVICE]
    if known := _known_record(first.value):
        return first.place.error(known)
    objects = [record.value for record in sample if isinstance(record.value, dict)]
    seen = list(dict.fromkeys(key for fields in objects for key in fields))[:_KEYS_SHOWN]
    listed = ", ".join(map(shown, seen))
    where = f"with the keys {listed}" if seen else f"such as {shown(first.value)}"
    advice = next(filter(None, map(_advice, objects)), None)
    for key in () if advice else seen:
        named = replace(file, options=replace(file.options, tag_column=key))
        if entity_strings.recognises(sample, named) and not advice:
            advice = f"Read its entity strings with --tag-column {key}."
    advice = advice or f"Write each like {_WITH_OFFSETS} or {_WITH_STRINGS}."
    return first.place.error(f"found no entity annotation in records {where}. {advice}")


def _known_record(value: Any) -> str | None:
    if keys.present(value, ["paragraphs"]):
        return "this is spaCy 2's JSON with paragraphs. Run `spacy convert` on it first."
    if keys.present(value, ["project_file_version", "string_index_type"]):
        return (
            "this is an Azure AI Language project, whose texts lie in other files. Write each "
            f"text with its labels, like {_WITH_OFFSETS}."
        )
    is_reply = isinstance(value, dict) and value.keys() & {"role", "choices", "custom_id"}
    if is_reply or keys.present(value, ["messages", "conversations", "conversation"]):
        return (
            "this is a chat with a language model, in which a text cannot be told from its prompt. "
            f"Write each text with its answer, like {_WITH_STRINGS}."
        )
    return None


def _advice(fields: dict[str, Any]) -> str | None:
    """Name an option only if the record shows that it would work."""
    lists = {key: value for key, value in fields.items() if isinstance(value, list)}
    for key, items in lists.items():
        if is_list_of_spans(items):
            return f"Read its spans with --tag-column {key}."
        others = (name for name in lists if name != key and len(lists[name]) == len(items))
        if "O" in items and (words := next(others, None)):
            return f"Read its tags with --word-column {words} --tag-column {key}."
    return None

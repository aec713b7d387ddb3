"""Records that name their entities and give no offsets, as a language model's output does."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from spacy_crfae.corpus import keys
from spacy_crfae.corpus.containers.json_records import JsonRecord, whole_characters
from spacy_crfae.corpus.formats import entity_rows, hugging_face, inline_tags
from spacy_crfae.corpus.formats.answers import UnreadableAnswerError, bare, mentions_in
from spacy_crfae.corpus.formats.json_spans import has_offsets
from spacy_crfae.corpus.mentions import Mention, are_token_tags, mark_mentions, occurs
from spacy_crfae.corpus.records import SpannedText
from spacy_crfae.corpus.schemes import DEFAULT_LABEL
from spacy_crfae.corpus.source import SourceFile, shown

_USUAL_ANSWERS = (*keys.SPANS, "spans", "ner")
_ANSWER_KEY = re.compile(
    r"entit|^ner|ner$|output|response|answer|annot|predict|extract|result|tag|label|completion"
    r"|mention|marked|target|llm|gpt"
)
# Lists by label may lie beside the text, under keys like these or in capitals.
_PEOPLE_KEY = re.compile(r"per|persons?|people")
_LABEL_KEY = re.compile(
    rf"{_PEOPLE_KEY.pattern}|(?:organi[sz]ation|org|location|loc|gpe|place|date|product|misc)s?"
)
_WHOLE_SHARE = 0.9
_Reading = tuple[SpannedText, list[Mention]]


def recognises(records: Sequence[JsonRecord], file: SourceFile) -> bool:
    """The first record that has either offsets or a string from its text decides."""
    for record in map(_as_object, records):
        if not isinstance(record.value, dict) or hugging_face.recognises(record.value):
            return False
        if any(map(has_offsets, _answers(record.value, file).values())):
            return False
        if _has_answer(record, file):
            return True
        if entity_rows.quotes_its_text(record, file):
            return entity_rows.has_rows(records, file)
    return _is_inline(records, file)


def read(records: Sequence[JsonRecord], file: SourceFile) -> Iterator[SpannedText]:
    records = list(map(_as_object, records))
    if entity_rows.has_rows(records, file) and not any(_has_answer(one, file) for one in records):
        readings = [
            (record, [entity_rows.mention(entity) for entity in entities])
            for record, entities in entity_rows.by_text(records, file)
        ]
    else:
        is_inline = _is_inline(records, file)
        readings = [_read_one(record, file, is_inline=is_inline) for record in records]
    labels = _usual_spellings(readings, file)
    for record, mentions in readings:
        record.entities = [one._replace(label=labels[one.label]) for one in record.entities]
        mark_mentions(record, [one._replace(label=labels[one.label]) for one in mentions], file)
        yield record


def _as_object(record: JsonRecord) -> JsonRecord:
    match record.value:
        case [str(text), answer]:
            return record.part({"text": text, "entities": answer})
        case str(text):
            return record.part({"text": text})
    return record


def _has_answer(record: JsonRecord, file: SourceFile) -> bool:
    answers = _answers(record.fields, file)
    text = record.fields.get(_text_key(record.fields, answers, file))
    return isinstance(text, str) and any(_shows_entities(*one, text) for one in answers.items())


def _answers(fields: dict[str, Any], file: SourceFile) -> dict[str, Any]:
    """Give the values that may hold the entities, by their keys, the likeliest first."""
    if (given := file.options.tag_column) is not None:
        return {str(given): fields[str(given)]} if fields.get(str(given)) is not None else {}
    names = keys.present(fields, _USUAL_ANSWERS)
    names += [key for key in fields if _ANSWER_KEY.search(keys.plain_name(key))]
    answers = {key: fields[key] for key in names if isinstance(fields[key], str | list | dict)}
    strings, labels = (keys.first_value(fields, one) for one in (["entities"], ["labels", "types"]))
    if isinstance(strings, list) and isinstance(labels, list) and len(strings) == len(labels):
        pairs = [[*pair] for pair in zip(strings, labels, strict=True)]
        if all(isinstance(one, str) for pair in pairs for one in pair):
            return {"entities": pairs}
    return answers or _beside_the_text(fields)


def _beside_the_text(fields: dict[str, Any]) -> dict[str, Any]:
    """Gather {"text": ..., "PER": [...]} into one answer. A post's own location is no such list."""
    own = keys.present(fields, (*keys.TEXT, "id"))
    has_capitals = not any(map(str.isupper, own))
    named = {
        key: value
        for key, value in fields.items()
        if key not in own
        and ((has_capitals and key.isupper()) or _LABEL_KEY.fullmatch(key.lower()))
    }
    if not any(
        isinstance(value, list) or key.isupper() or _PEOPLE_KEY.fullmatch(key.lower())
        for key, value in named.items()
    ):
        return {}
    named |= {key: value for key, value in fields.items() if isinstance(value, list)}
    return {", ".join(named): named}


def _text_key(fields: dict[str, Any], answers: dict[str, Any], file: SourceFile) -> str:
    """Name the key of the text: a usual one, or else the only other that holds several words."""
    if file.options.word_column is not None:
        return str(file.options.word_column)
    usual = [key for key in keys.present(fields, keys.TEXT) if isinstance(fields[key], str)]
    others = [
        key
        for key, value in fields.items()
        if isinstance(value, str) and " " in value and key not in answers
        if not re.search("prompt|instruction|system", key.lower())
    ]
    return usual[0] if usual else others[0] if len(others) == 1 else "text"


def _shows_entities(key: str, answer: Any, text: str) -> bool:
    if isinstance(answer, str) and inline_tags.has_tags(bare(answer)):
        return True
    try:
        mentions = mentions_in(answer, text)
    except UnreadableAnswerError:
        return False
    # Bare words under "labels" are a text's classes.
    takes_bare_words = "entit" in key.lower()
    return not are_token_tags([one.label for one in mentions]) and any(
        occurs(one.string, text) for one in mentions if one.label or takes_bare_words
    )


def _is_inline(records: Sequence[JsonRecord], file: SourceFile) -> bool:
    return inline_tags.are_tagged([_only_text(_as_object(one), file) or "" for one in records])


def _only_text(record: JsonRecord, file: SourceFile) -> str | None:
    """Give the text that may have inline tags, where a record lacks a text or an answer."""
    answers = _answers(record.fields, file)
    text = record.fields.get(_text_key(record.fields, answers, file))
    if text is None:
        marked = [bare(one) for one in answers.values() if isinstance(one, str)]
        return max(marked, key=inline_tags.has_tags, default=None)
    return text if isinstance(text, str) and not answers else None


def _read_one(record: JsonRecord, file: SourceFile, *, is_inline: bool) -> _Reading:
    if is_inline and (marked := _only_text(record, file)) is not None:
        file.note("inline tags")
        return inline_tags.required(whole_characters(marked, record.place), record.place), []
    answers = _answers(record.fields, file)
    text = record.text(text_key := _text_key(record.fields, answers, file), ())
    spanned = SpannedText(record.place, text)
    key = _answer_key(record, answers, text)
    if key is None or answers[key] == "":
        spanned.is_partial = True
        return spanned, []
    file.note(f'text under "{text_key}", entities under "{key}"')
    try:
        return spanned, _read_answer(answers[key], spanned)
    except UnreadableAnswerError:
        spanned.is_partial = True
        fault, detail = "answer that cannot be read", shown(answers[key])
        file.repair(record.place, fault=fault, action="left unannotated", detail=detail)
        return spanned, []


def _answer_key(record: JsonRecord, answers: dict[str, Any], text: str) -> str | None:
    usual = keys.present(answers, _USUAL_ANSWERS)
    if len(answers) < 2 or (usual and isinstance(answers[usual[0]], list | dict)):
        return next(iter(answers), None)
    showing = [key for key, answer in answers.items() if _shows_entities(key, answer, text)]
    if len(showing) > 1 and showing[0] not in usual:
        problem = f"there are entities under {' and '.join(showing)}."
        raise record.place.error(f"{problem} Choose one with --tag-column {showing[0]}.")
    return next(iter(showing or answers))


def _read_answer(answer: Any, record: SpannedText) -> list[Mention]:
    """List the answer's strings or, if it is the text with inline tags, put those on the record."""
    if not isinstance(answer, str):
        return mentions_in(answer, record.text)
    if (tagged := inline_tags.untagged(bare(answer), record.place)) is None:
        raise UnreadableAnswerError
    is_echo = tagged.text.split() == record.text.split()
    if not (tagged.entities or is_echo):
        return mentions_in(answer, record.text)
    if (moved := inline_tags.moved_onto(record.text, tagged)) is not None:
        record.entities = moved
        return []
    strings = [tagged.text[one.start : one.end] for one in tagged.entities]
    # The text was reworded. If it was also cut short, the rest is not known to be O.
    is_list = "".join(tagged.text.split()) == "".join("".join(strings).split())
    record.is_partial = not is_list and len(tagged.text) < _WHOLE_SHARE * len(record.text)
    return [
        Mention(string, one.label) for string, one in zip(strings, tagged.entities, strict=True)
    ]


def _usual_spellings(readings: list[_Reading], file: SourceFile) -> dict[str, str]:
    """Map each label to the commonest of those that differ from it only in case or spacing."""
    counts: Counter[str] = Counter()
    for record, mentions in readings:
        labels = [one.label for one in mentions] + [one.label for one in record.entities]
        counts.update(whole_characters(label, record.place) for label in labels)
    if counts.keys() == {""}:
        return {"": DEFAULT_LABEL}
    alike = defaultdict(list)
    for label, _ in counts.most_common():
        alike[keys.plain_name(label)].append(label)
    for usual, *others in alike.values():
        if others:
            file.note(f"{', '.join(others)} taken as {usual}")
    return {label: alike[keys.plain_name(label)][0].strip() for label in counts}

"""A language model's answer about one text, read as the entity strings that it lists."""

import contextlib
import re
from typing import Any

from spacy_crfae.corpus import keys
from spacy_crfae.corpus.containers.python_literals import PARSE_ERRORS, parsed
from spacy_crfae.corpus.mentions import Mention, occurs

_FENCED = re.compile(r"```\w*(.*?)(?:```|\Z)", re.DOTALL)
_NOTHING = re.compile(
    r"(?:none|n/?a|-|(?:there (?:are|were) )?no (?:named )?entit(?:y|ies)\b.{0,40})\W*", re.I
)
_TABLE_HEADER = re.compile(r"^\|.*\n\|[ :]*-[ :|-]*$", re.MULTILINE)
_DATA_START = re.compile(r"""\{\s*["'}]|\[\s*["'{(\[\]]""")
# This is a line like PER: ["Ida"], which lies in no object.
_LIST_BY_LABEL = re.compile(r"""^[-* ]*[\w ]{1,40}\**: ?\[["'\]]""", re.MULTILINE)
_BULLET = re.compile(r"^(?:[-*\u2022]|\d+[.)])\s+")
# spacy-llm asks for lines like "1. Ida | True | PER | is a name".
_VERDICT = re.compile(r"([^|]+)\|\s*(true|false)\s*\|([^|]+)(?:\|.*)?", re.IGNORECASE)
_PAIR = re.compile(r"(.{1,300}?)(?:: | - | \u2013 | -> |\||\t)(.+)|(.{1,300}) [(\[]([^()]+)[)\]]")
_LABEL = re.compile(r"[^\W\d][\w/&.-]*(?: [\w/&.-]+){0,3}")
_LISTS = (*keys.SPANS, "spans", "ner", "extractions", "results", "result", "output", "items")


class UnreadableAnswerError(ValueError):
    """It was cut short, or is a refusal, or has a shape that is not known."""


def bare(answer: str) -> str:
    """Strip an answer of the reasoning before it, and of a code fence and the talk around that."""
    answer = answer.rpartition("</think>")[2]
    return "\n".join(_FENCED.findall(answer) or [answer]).strip()


def mentions_in(answer: Any, text: str, label: str = "") -> list[Mention]:
    """List the strings in an answer. `label` is the one under which it was listed, if any."""
    match answer:
        case None:
            return []
        case str() | int() | float() if label and not isinstance(answer, bool):
            return _listed_under(label, str(answer).strip(), text)
        case str():
            return _in_prose(bare(answer), text)
        case dict():
            return _in_object(answer, text, label)
        case list():
            return [one for item in answer for one in _in_item(item, text, label)]
    raise UnreadableAnswerError


def _in_item(item: Any, text: str, label: str) -> list[Mention]:
    match item:
        case str() if not label and not occurs(item, text):
            return _in_line(item, text) or [Mention(item, "")]
        case str():
            return [] if _NOTHING.fullmatch(item) and item not in text else [Mention(item, label)]
        case list() if not label and len(pair := [one for one in item if type(one) is str]) == 2:
            return _in_pair(pair[0], pair[1], text)
    return mentions_in(item, text, label)


def _in_object(fields: dict[str, Any], text: str, label: str) -> list[Mention]:
    for key in keys.present(fields, _LISTS):
        if isinstance(fields[key], list | dict) and keys.plain_name(key) not in ("label", "labels"):
            # In {"model": {"entities": [...]}}, entities with labels of their own keep them.
            return mentions_in(fields[key], text, "" if _are_labelled(fields[key]) else label)
    own_label, string = keys.label_and_string(fields, keys.STRING)
    if string is None and isinstance(own_label, str) and len(fields) > 1:
        listed = [value for value in fields.values() if isinstance(value, list)]
        if len(listed) == 1:  # {"type": "PER", "names": ["Ida"]}
            return mentions_in(listed[0], text, own_label)
    own_label = own_label[0] if isinstance(own_label, list) and len(own_label) == 1 else own_label
    if string is not None and (label or isinstance(own_label, str) or "text" in fields):
        return [Mention(string, label or (own_label if isinstance(own_label, str) else ""))]
    if label or keys.present(fields, (*keys.START, "error")):
        raise UnreadableAnswerError
    strings = keys.first_value(fields, keys.STRING)
    labels = keys.first_value(fields, keys.LABEL)
    if isinstance(strings, list) and isinstance(labels, list) and len(strings) == len(labels):
        return mentions_in([[*pair] for pair in zip(strings, labels, strict=True)], text)
    return [
        one
        for key, value in fields.items()
        for one in (
            _in_pair(key, value, text) if isinstance(value, str) else mentions_in(value, text, key)
        )
    ]


def _are_labelled(items: list[Any] | dict[str, Any]) -> bool:
    return all(isinstance(one, dict) and keys.present(one, keys.LABEL) for one in items or [None])


def _in_pair(first: str, second: str, text: str) -> list[Mention]:
    """Read a string and its label, whichever comes first."""
    first, second = first.strip(), second.strip()

    def merit(label: str, strings: str) -> tuple[bool, ...]:
        is_found = any(occurs(one.string, text) for one in _listed_under(label, strings, text))
        is_empty = not strings or bool(_NOTHING.fullmatch(strings))
        is_label = bool(_LABEL.fullmatch(label))
        return is_empty, is_found, is_label, not occurs(label, text), label.isupper()

    label, strings = max((second, first), (first, second), key=lambda pair: merit(*pair))
    return _listed_under(label, strings, text)


def _listed_under(label: str, strings: str, text: str) -> list[Mention]:
    """Part the strings at commas and the like, unless the text has them so: Acme, Inc."""
    if not strings or (_NOTHING.fullmatch(strings) and strings not in text):
        return []
    if strings.startswith("[") and strings not in text:
        with contextlib.suppress(*PARSE_ERRORS):
            return mentions_in(parsed(strings), text, label)
        if not strings.endswith("]"):
            raise UnreadableAnswerError
        strings = strings[1:-1]
    if occurs(strings, text):
        return [Mention(strings, label)]
    parts = re.split(r"[;|\n]" if re.search(r"[;|\n]", strings) else ", ?(?![0-9]{3})", strings)
    return [Mention(part.strip(' "'), label) for part in parts if part.strip(' "')]


def _in_prose(answer: str, text: str) -> list[Mention]:
    if _NOTHING.fullmatch(answer):
        return []
    if (opening := _DATA_START.search(answer)) and not _LIST_BY_LABEL.search(answer):
        end = max(map(answer.rfind, "]}")) + 1
        # Objects may follow one another with no array around them.
        data = re.sub(r"\}[ \r]*\n\s*\{", "},{", answer[opening.start() : end])
        with contextlib.suppress(*PARSE_ERRORS):
            if not _DATA_START.search(answer, end):
                return mentions_in(parsed(f"[{data}]"), text)
        raise UnreadableAnswerError
    return _in_lines(answer, text)


def _in_lines(answer: str, text: str) -> list[Mention]:
    mentions: list[Mention] = []
    answer, heading, is_read = _TABLE_HEADER.sub("", answer), "", False
    for line in filter(None, (line.replace("**", "").strip() for line in answer.splitlines())):
        item = _BULLET.sub("", line)
        if item.endswith(":"):
            heading = item[:-1] if _LABEL.fullmatch(item[:-1]) else ""
        elif (found := _in_line(item, text)) is not None:
            mentions += found
            is_read = True
        elif item != line:
            mentions += _in_item(item, text, heading)
            is_read = True
    if not is_read or (mentions and not any(occurs(one.string, text) for one in mentions)):
        raise UnreadableAnswerError
    return mentions


def _in_line(line: str, text: str) -> list[Mention] | None:
    """Read `PER: Ida, Ivo`, `Ida - PER` or `Ida (PER)`. Any other line gives None."""
    line = line.strip("| ")
    if verdict := _VERDICT.fullmatch(line):
        is_entity = verdict[2].lower() == "true"
        return [Mention(verdict[1].strip(), verdict[3].strip())] if is_entity else []
    parts = [_PAIR.fullmatch(part.strip()) for part in re.split(r";|(?<=\)),", line)]
    pairs = parts if all(parts) else [_PAIR.fullmatch(line)]
    halves = [(pair[1] or pair[3], pair[2] or pair[4]) for pair in pairs if pair]
    found = [one for first, second in halves for one in _in_pair(first, second, text)]
    return found if all(pairs) and all(_LABEL.fullmatch(one.label) for one in found) else None

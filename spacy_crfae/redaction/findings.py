"""Stretches of text that may have to be hidden."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# What a rule or another component has found passes any threshold.
CERTAIN = 1.0
RULE_LABELS = "EMAIL", "URL", "IP", "PHONE", "CARD", "ACCOUNT"
_PERSON = re.compile(r"(?i)per(s|son|sons)?|people|patient|.*name")
# Neighbours with one label and only this between them are one name.
_WITHIN_A_NAME = re.compile(r"[ \u00a0]?|[-._]")


class Finding(NamedTuple):
    start: int
    end: int
    label: str
    score: float  # the highest threshold at which it is hidden
    is_by_rule: bool = False


def is_person(label: str) -> bool:
    return bool(_PERSON.fullmatch(label))


def merged(findings: Iterable[Finding], text: str) -> list[Finding]:
    """In order, and with no overlap. A rule's label comes first, and then the likeliest."""
    joined: list[Finding] = []
    for one in sorted(findings):
        if joined:
            last = joined[-1]
            is_name = last.label == one.label and not one.is_by_rule
            if one.start < last.end or (
                is_name and _WITHIN_A_NAME.fullmatch(text, last.end, one.start)
            ):
                best = one if (one.is_by_rule, one.score) > (last.is_by_rule, last.score) else last
                joined[-1] = Finding(last.start, max(last.end, one.end), *best[2:])
                continue
        joined.append(one)
    return joined

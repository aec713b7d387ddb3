"""Addresses and numbers, for which a model has no labels. Cheap patterns find the candidates."""

import functools
import ipaddress
import re
from collections.abc import Iterator

import phonenumbers
from linkify_it import LinkifyIt
from linkify_it.tlds import TLDS
from stdnum import iban, luhn

from spacy_crfae.redaction.findings import CERTAIN, Finding
from spacy_crfae.text.addresses import find_addresses

_HOST_HINT = re.compile(r"[.@](?<=\w.)[^\W\d_]{2}|://")
_AROUND_A_HOST = re.compile(r"[^\s<>\"]{0,256}")
_IP = re.compile(
    r"(?<!\d)(?<!\d\.)\d{1,3}(?:\.\d{1,3}){3}(?!\d)"
    r"|(?<![\w.])[0-9a-fA-F]{0,4}(?::[0-9a-fA-F.]{0,15}){2,7}"
)
_IP_HINT = re.compile(r"\.\d{1,3}\.\d{1,3}\.\d|::|:[0-9a-fA-F]{1,4}:[0-9a-fA-F]{1,4}:")
_IBAN = re.compile(r"(?<!\w)[A-Za-z]{2}\d\d(?: ?[A-Za-z0-9]{4}){2,7}(?: ?[A-Za-z0-9]{1,3})?(?!\w)")
_IBAN_HINT = re.compile(r"\d(?<=\b[A-Za-z]{2}\d)\d ?\w{4}")
# Seven digits or more, in groups, with any bracket and extension.
_NUMBER = re.compile(
    r"\d(?:(?:\)?[ .\u2013/-]? ?\(?)\d){6,}(?P<extension> ?(?:x|ext\.? ?)\d{1,6})?"
)
_BEFORE_A_NUMBER = re.compile(r"(?:\(?\+ ?\(?|\()\Z")
_DATE = r"\d{1,2}[./-]\d{1,2}[./-](?:\d\d){1,2}|(?:19|20)\d\d[./-][01]?\d[./-][0-3]?\d"
_YEAR = r"(?:1[5-9]|20)\d\d"
# Dates with or without an hour, runs of years, and decimals.
_OTHER_NUMBER = re.compile(
    rf"(?:{_DATE})(?: \d\d?| ?[\u2013-] ?(?:{_DATE}))?|{_YEAR}(?: ?[ \u2013/-] ?{_YEAR})+|\d+\.\d+"
)
_DIGIT, _NOT_A_DIGIT = re.compile(r"\d"), re.compile(r"\D")
# A number without a country code may be from anywhere, and these cover the usual lengths.
_REGIONS = "US", "GB", "DE"
_CARD_DIGITS, _FEWEST_ACCOUNT_DIGITS, _MOST_PHONE_CHARACTERS = range(12, 20), 8, 40


def find_by_rule(text: str) -> Iterator[Finding]:
    for finder in (
        (_addresses, _ip_addresses, _ibans, _numbers) if _DIGIT.search(text) else [_addresses]
    ):
        yield from (Finding(*found, CERTAIN, is_by_rule=True) for found in finder(text))


def _addresses(text: str) -> Iterator[tuple[int, int, str]]:
    """The tokenizer's own come first. The library also knows a bare host by its ending."""
    done = 0
    while hint := _HOST_HINT.search(text, done):
        before = text[max(hint.start() - 256, done) : hint.start()]
        start = hint.start() - len(_AROUND_A_HOST.findall(before[::-1])[0])
        done = hint.end() + len(_AROUND_A_HOST.findall(text[hint.end() : hint.end() + 256])[0])
        # "It is over.In the end" has no host.
        for link in _linkify().match(text[start:done]) or ():
            if link.schema or not link.raw.rpartition(".")[2].istitle():
                label = "EMAIL" if link.schema == "mailto:" else "URL"
                yield start + link.index, start + link.last_index, label
    for start, end in find_addresses(text) if done else ():
        yield start, end, "URL" if "/" in text[start:end] or "@" not in text[start:end] else "EMAIL"


@functools.cache
def _linkify() -> LinkifyIt:
    # These endings are more often those of files.
    endings = [one for one in TLDS if one.lower() not in ("md", "py", "sh", "zip", "mov")]
    return LinkifyIt(options={"fuzzy_link": True, "fuzzy_email": True}).tlds(endings)


def _ip_addresses(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _IP.finditer(text) if _IP_HINT.search(text) else ():
        try:
            ipaddress.ip_address(address := match[0].rstrip("."))
        except ValueError:
            continue
        if any(map(str.isdigit, address)):  # and not a scope, as in "a::b"
            yield match.start(), match.start() + len(address), "IP"


def _ibans(text: str) -> Iterator[tuple[int, int, str]]:
    """The pattern may take in the next short words, so they are given up one by one."""
    for match in _IBAN.finditer(text) if _IBAN_HINT.search(text) else ():
        number = match[0]
        while number and not iban.is_valid(number, check_country=False):
            number = number.rpartition(" ")[0]
        if number:
            yield match.start(), match.start() + len(number), "ACCOUNT"


def _numbers(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _NUMBER.finditer(text):
        start, end = match.span()
        if before := _BEFORE_A_NUMBER.search(text, max(start - 4, 0), start):
            is_closed = ")" in match[0].partition("(")[0]
            start = before.start() + (before[0][0] == "(" and not is_closed)
        is_amount = text[start - 1 : start] in ("$", "£", "€")
        is_other = is_amount or _OTHER_NUMBER.fullmatch(text, start, end) or _is_ip(match[0])
        if not is_other and (label := _number_label(text[start:end])):
            yield start, end, label


def _is_ip(number: str) -> bool:
    return any(end - start == len(number) for start, end, _ in _ip_addresses(number))


def _number_label(number: str) -> str | None:
    digits = _NOT_A_DIGIT.sub("", number)
    is_plain = "+" not in number and "x" not in number
    if is_plain and len(digits) in _CARD_DIGITS and digits.isascii() and luhn.is_valid(digits):
        return "CARD"
    if len(number) <= _MOST_PHONE_CHARACTERS and any(
        phonenumbers.is_possible_number_string(number, region) for region in _REGIONS
    ):
        return "PHONE"
    return "ACCOUNT" if len(digits) >= _FEWEST_ACCOUNT_DIGITS else None

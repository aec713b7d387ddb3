"""Where a stretch of text without spaces is cut, before the language's own rules see its parts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spacy_crfae.text.addresses import find_addresses

# spaCy's rules take quadratic time, so they are given nothing beyond these limits.
LONGEST = 100
_MOST_SYMBOLS = 16

_ALWAYS = "|\\\\\u2022\u2020\u2021\u3001\u3002\u3008-\u3011\u3014-\u301b"
_SEPARATOR = re.compile(
    rf"""\s+ | [{_ALWAYS}]
    | (?<![^(\["\u201c])[-~]{{1,3}}(?=[A-Z][a-z])  # a signature
    | (?<=[a-z]{{2}})--+$
    | (?P<between_words>
        [()\[\]{{}}<>=;`\u201c\u201d\u201e\u00ab\u00bb]
      | "(?![\u05d0-\u05ea])               # Hebrew abbreviates with it
      | ,(?<!\d,) | ,(?!\d)
      | :(?<!\w:) | :(?<!\d:)(?![a-z]) | :(?![\da-z])  # not 10:30, nor Kund:innen or EU:n
      | (?<=[a-z]{{2}})[+\#^](?=[A-Z0-9])
      | [!?](?=[A-Z][a-z])
    )""",
    re.VERBOSE,
)
# The vowel signs of many scripts are no letters to `re`, so all of their blocks count as letters.
_LETTER = r"(?:[^\W_]|[\u0300-\u1dff\ua66f-\uabff])"
_WORDS = re.compile(rf"{_LETTER}(?:.*{_LETTER})?", re.DOTALL)
_SYMBOL = re.compile(rf"(?!{_LETTER}).")
_RUN = re.compile(rf"{_LETTER}+|(.)\1{{0,{LONGEST - 1}}}", re.DOTALL)


class Part(NamedTuple):
    text: str
    is_token: bool  # or else the language's rules may cut it further


def separate(chunk: str) -> Iterator[Part]:
    """The parts spell the chunk. Punctuation around its words is left to the language's rules."""
    done = 0
    for start, end in find_addresses(chunk):
        yield from _between_addresses(chunk, done, start)
        address = chunk[start:end]
        is_slow = address.count(":") > _MOST_SYMBOLS  # for `like_url`, which every lexeme is asked
        yield from _bounded(address) if is_slow else [Part(address, is_token=True)]
        done = end
    yield from _between_addresses(chunk, done, len(chunk))


def peel(token: str) -> Iterator[Part]:
    """Cut at separators around a word too, as in `=>Ann`, where the language's rules gave up."""
    done = 0
    for separator in _SEPARATOR.finditer(token) if _WORDS.search(token) else ():
        yield from _bounded(token[done : separator.start()])
        yield Part(separator[0], is_token=True)
        done = separator.end()
    yield from _bounded(token[done:])


def _between_addresses(chunk: str, done: int, end: int) -> Iterator[Part]:
    words = _WORDS.search(chunk, done, end)
    first = done if done else words.start() if words else end
    last = end if end < len(chunk) else words.end() if words else done
    for separator in _SEPARATOR.finditer(chunk, done, end):
        if not separator["between_words"] or first <= separator.start() < last:
            yield from _bounded(chunk[done : separator.start()])
            yield Part(separator[0], is_token=True)
            done = separator.end()
    yield from _bounded(chunk[done:end])


def _bounded(text: str) -> Iterator[Part]:
    if len(text) > LONGEST or (len(text) > _MOST_SYMBOLS < len(_SYMBOL.findall(text))):
        yield from (Part(run[0], is_token=True) for run in _RUN.finditer(text))
    elif text:
        yield Part(text, is_token=False)

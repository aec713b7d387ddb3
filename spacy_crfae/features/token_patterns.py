"""Patterns for spaCy's Matcher: checked, and mended where they could never match."""

import re
import unicodedata
from typing import Any

from spacy.matcher import Matcher
from spacy.schemas import validate_token_pattern
from spacy.tokens import Token
from spacy.vocab import Vocab

from spacy_crfae.errors import InputError
from spacy_crfae.features.gazetteer import TokenPattern

_UNSEEN_ATTRS = ("ENT_", "SENT_START", "IS_SENT_START")
_SPELLING_ATTRS = ("ORTH", "TEXT", "LOWER")
# Soft hyphens, zero-width spaces and direction marks come along when a term is copied from a page.
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


def plain_spelling(term: str) -> str:
    return " ".join(unicodedata.normalize("NFC", term.translate(_INVISIBLE)).split())


def check_token_pattern(pattern: TokenPattern) -> None:
    if problems := validate_token_pattern(pattern):
        raise InputError(f"not a valid token pattern: {'; '.join(problems)}")
    for key in (key for token in pattern for key in token):
        if key.upper().startswith(_UNSEEN_ATTRS):
            raise InputError(
                f"a gazetteer cannot match on {key}, which differs between training and "
                "prediction. Remove it from the pattern."
            )
    for name in (name for token in pattern for name in token.get("_", ())):
        if not Token.has_extension(name):
            raise InputError(f"`token._.{name}` is not registered. Pass its code with --code.")
    try:
        Matcher(Vocab(), validate=False).add("trial", [pattern])
    except (re.error, ValueError) as error:
        raise InputError(f"not a valid token pattern: {error}") from None


def mended(pattern: TokenPattern) -> TokenPattern:
    """Put LOWER's values in lower case, and give each word of a value a token of its own."""
    tokens: TokenPattern = []
    for token in pattern:
        token = {key: _respelt(value, key.upper()) for key, value in token.items()}
        match list(token.items()):
            case [(key, str(words))] if key.upper() in _SPELLING_ATTRS and words.strip():
                tokens += [{key: word} for word in words.split()]
            case _:
                tokens.append(token)
    return tokens


def _respelt(value: Any, attr: str) -> Any:
    match value:
        case str() if attr in _SPELLING_ATTRS and value.strip():
            return plain_spelling(value.lower() if attr == "LOWER" else value)
        case dict():
            return {
                test: [_respelt(one, attr) for one in inner] if test in ("IN", "NOT_IN") else inner
                for test, inner in value.items()
            }
    return value

"""Which of a vocabulary's getters the kernels can stand in for, when they make a new lexeme.

Calling all of spaCy's getters is most of the cost of a new word.
"""

import sys
from functools import partial
from typing import Any

from spacy.attrs import LANG, LOWER, NORM, PREFIX, SHAPE, SUFFIX
from spacy.lang import lex_attrs
from spacy.util import _get_attr_unless_lookup
from spacy.vectors import Vectors
from spacy.vocab import Vocab

_SETTERS = {LANG: "lang", LOWER: "lower", PREFIX: "prefix", SHAPE: "shape", SUFFIX: "suffix"}
_N_FLAGS = 64
# What each gives for a token with a letter or a digit, by the names in `lexemes.pxi`.
_STAND_INS = {
    lex_attrs.lower: "LOWER",
    lex_attrs.prefix: "FIRST",
    lex_attrs.suffix: "LAST_THREE",
    lex_attrs.word_shape: "SHAPE",
}
_METHODS = {
    lex_attrs.is_alpha: str.isalpha,
    lex_attrs.is_ascii: str.isascii,
    lex_attrs.is_digit: str.isdigit,
    lex_attrs.is_lower: str.islower,
    lex_attrs.is_title: str.istitle,
    lex_attrs.is_upper: str.isupper,
}
_CONSTANTS = {
    lex_attrs.get_lang,
    lex_attrs.is_bracket,
    lex_attrs.is_currency,
    lex_attrs.is_left_punct,
    lex_attrs.is_punct,
    lex_attrs.is_quote,
    lex_attrs.is_right_punct,
    lex_attrs.is_space,
}

Step = tuple[int, str | None, str, Any]  # an attribute, its setter, a stand-in, and what that needs


def plan_lexemes(vocab: Any) -> list[Step] | None:
    """None if the vocabulary is of a kind that must make its lexemes itself."""
    getters = vocab.lex_attr_getters
    is_known = all(attr < _N_FLAGS or attr == NORM or attr in _SETTERS for attr in getters)
    if not (is_known and type(vocab) is Vocab and type(vocab.vectors) is Vectors):
        return None
    return [(attr, _SETTERS.get(attr), *_stand_in(getter)) for attr, getter in getters.items()]


def _stand_in(getter: Any) -> tuple[str, Any]:
    function = getter.func if isinstance(getter, partial) else getter
    if function in _STAND_INS:
        return _STAND_INS[function], None
    if function in _CONSTANTS:
        return "CONSTANT", getter("word")
    if function in (lex_attrs.like_email, lex_attrs.like_url):
        return "LIKE_ADDRESS", getter
    if function is lex_attrs.is_stop:
        return "LOWER_IS_IN", getter.keywords["stops"]
    if function is _get_attr_unless_lookup and getter.args[0] is lex_attrs.lower:
        return "LOOKUP_OR_LOWER", getter.args[1]
    if (english := sys.modules.get("spacy.lang.en.lex_attrs")) and getter is english.like_num:
        return "LIKE_NUMBER", (frozenset([*english._num_words, *english._ordinal_words]), getter)
    return "CALL", _METHODS.get(getter, getter)

"""Quicker ways to the same attributes of a new lexeme, which are most of a new word's cost."""

from functools import partial
from operator import itemgetter
from typing import Any

from spacy.lang import lex_attrs
from spacy.util import _get_attr_unless_lookup
from spacy.vocab import Vocab

from spacy_crfae import kernels

_BUILT_IN = {
    lex_attrs.lower: str.lower,
    lex_attrs.prefix: itemgetter(0),
    lex_attrs.suffix: itemgetter(slice(-3, None)),
    lex_attrs.is_alpha: str.isalpha,
    lex_attrs.is_ascii: str.isascii,
    lex_attrs.is_digit: str.isdigit,
    lex_attrs.is_lower: str.islower,
    lex_attrs.is_space: str.isspace,
    lex_attrs.is_title: str.istitle,
    lex_attrs.is_upper: str.isupper,
}
_FALSE_OF_WORDS = (
    lex_attrs.is_bracket,
    lex_attrs.is_currency,
    lex_attrs.is_left_punct,
    lex_attrs.is_punct,
    lex_attrs.is_quote,
    lex_attrs.is_right_punct,
    lex_attrs.like_email,
    lex_attrs.like_url,
)


def quicken_getters(vocab: Vocab) -> None:
    """Only spaCy's own getters are replaced, and a pickle of the vocabulary has spaCy's again."""
    if compiled := kernels.compiled():
        getters = vocab.lex_attr_getters  # type: ignore[attr-defined]
        getters.update({attr: _quicker(getter, compiled) for attr, getter in getters.items()})


def _quicker(getter: Any, compiled: Any) -> Any:
    if getter in _FALSE_OF_WORDS:
        return compiled.FalseOfWords(getter)
    if getter is lex_attrs.word_shape:
        return compiled.Shape(getter)
    if not isinstance(getter, partial):
        return _BUILT_IN.get(getter, getter)
    if getter.func is lex_attrs.get_lang:
        return compiled.Constant(getter, getter(""))
    if getter.func is lex_attrs.is_stop:
        return compiled.LowerIsIn(getter, getter.keywords["stops"])
    if getter.func is _get_attr_unless_lookup and getter.args[0] is lex_attrs.lower:
        return compiled.LookupOrLower(getter, getter.args[1])
    return getter

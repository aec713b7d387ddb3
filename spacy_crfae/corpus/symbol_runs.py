"""Runs of symbols, over which spaCy's tokenizer takes quadratic time."""

import re

from spacy.language import Language
from spacy.tokenizer import Tokenizer

from spacy_crfae.corpus import possessive
from spacy_crfae.text.tokenizer import Tokenizer as OurTokenizer

MAX_PUNCTUATION_RUN = 1_000
TOO_MANY_SYMBOLS = (
    f"the text has more than the limit of {MAX_PUNCTUATION_RUN:,} punctuation marks or symbols "
    "in a row"
)
_LONG_WORD = re.compile(rf"(?<!\S)\S{{{MAX_PUNCTUATION_RUN + 1},}}")
_SYMBOLS = possessive.compile(r"(?:[^\w\s]|_)++")
# These are slow even with letters between them, as in 's's's, US$US$ and a:a@a:a@.
_SLOW_MARKS = "'\u2019$:@"


def stalls_tokenizer(text: str, nlp: Language) -> bool:
    return has_spacys_tokenizer(nlp) and any(
        max(sum(map(word.count, _SLOW_MARKS)), 0, *map(len, _SYMBOLS.findall(word)))
        > MAX_PUNCTUATION_RUN
        for word in _LONG_WORD.findall(text)
    )


def has_spacys_tokenizer(nlp: Language) -> bool:
    return isinstance(nlp.tokenizer, Tokenizer) and not isinstance(nlp.tokenizer, OurTokenizer)

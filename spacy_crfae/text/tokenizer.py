"""spaCy's rule-based tokenizer, made to cut at markup and separators too, in linear time."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from spacy import tokenizer, util
from spacy.attrs import LANG
from spacy.lang.lex_attrs import get_lang
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_crfae import kernels
from spacy_crfae.text.lexemes import plan_lexemes
from spacy_crfae.text.markup import Kind, cuts_at, find_markup
from spacy_crfae.text.separators import LONGEST, peel, separate
from spacy_crfae.text.spelling import INVISIBLE, plain_spelling, respell

NAME = "spacy-crfae.Tokenizer.v1"
# A ready pipeline may add this suffix rule, which names no word.
PERIOD_AFTER_A_YEAR = r"(?<=[0-9]{4})\."
_SPACYS = "spacy.Tokenizer.v1"
_MAX_LENGTH = 2**30  # as in spaCy, whose offsets have 32 bits
_MOST_SPARE_STRINGS = 100_000
_BY_VOCAB: "WeakValueDictionary[int, Tokenizer]" = WeakValueDictionary()
_SPARES: dict[str, "Tokenizer"] = {}


def create_tokenizer() -> Callable[[Language], "Tokenizer"]:
    def build(nlp: Language) -> Tokenizer:
        return Tokenizer(nlp.vocab, nlp.Defaults.tokenizer_exceptions, *_rules(nlp.Defaults))

    return build


def tokenizer_for(vocab: Vocab) -> "Tokenizer":
    """The one that was made for this vocabulary, or else a spare with its language's rules.

    A spare has a vocabulary of its own, which no memory zone frees, and so is renewed when large.
    """
    if (own := _BY_VOCAB.get(id(vocab))) is not None:
        return own
    lang = vocab.lang
    if lang not in _SPARES or len(_SPARES[lang].vocab.strings) > _MOST_SPARE_STRINGS:
        bare, defaults = Vocab({LANG: partial(get_lang, lang=lang)}), _defaults(lang)
        _SPARES[lang] = Tokenizer(bare, defaults.tokenizer_exceptions, *_rules(defaults))
    return _SPARES[lang]


def tokenizer_config(lang: str) -> dict[str, str] | None:
    """The block for `[nlp.tokenizer]`, or None if the language has a tokenizer of its own."""
    own = util.get_lang_class(lang).default_config["nlp"]["tokenizer"]
    return {"@tokenizers": NAME} if own["@tokenizers"] == _SPACYS else None


class Piece(NamedTuple):
    text: str
    norm: str | None  # None where it is the lexeme's


class Tokenizer(tokenizer.Tokenizer):
    """It has the settings, the methods and the saved form of spaCy's, which holds no cache.

    A *chunk* is a stretch of text with no whitespace and no edge of markup in it, or a stretch of
    whitespace. Its tokens depend on nothing else, so they are worked out once.
    """

    def __init__(self, vocab: Vocab, *rules: Any, **named_rules: Any) -> None:
        super().__init__(vocab, *rules, **named_rules)
        _BY_VOCAB[id(vocab)] = self

    def __call__(self, text: str) -> Doc:
        if len(text) >= _MAX_LENGTH:
            raise ValueError(f"A text must have under {_MAX_LENGTH:,} characters.")
        words, spaces, norms = self._chunks.gather(self._sections(text), self._phrases)
        doc = Doc(self.vocab, words, spaces)
        for place, norm in norms:
            doc[place].norm_ = norm
        return doc

    def split(self, chunk: str) -> list[Piece]:
        """The tokens of one chunk. It is cut as its plain spelling would be."""
        if chunk in self.rules or chunk.isspace():
            return list(self._by_rules(chunk))
        plain, offsets = respell(chunk)
        pieces = list(self._split_plain(plain))
        if plain == chunk:
            return pieces
        norms: dict[int, str | None] = {0: None}
        place = 0
        for piece in pieces:
            norms[offsets[place]] = piece.norm
            place += len(piece.text)
        found = []
        for start, end in pairwise([*norms, len(chunk)]):
            word = chunk[start:end].rstrip(INVISIBLE)
            found += [Piece(word, norms[start] or self._plain_norm(word))] if word else []
            found += [Piece(rest, None)] if (rest := chunk[start + len(word) : end]) else []
        return found

    def explain(self, text: str) -> list[tuple[str, str]]:
        """As spaCy's, with `MARKUP`, and `SEPARATED` for a token that none of its rules made."""
        is_markup = bytearray(len(text))
        for start, end, kind in find_markup(text):
            if kind != Kind.ASIDE:
                is_markup[start:end] = b"\1" * (end - start)
        reasons, place = {}, 0
        for chunk in re.findall(r"\s+|\S+", text):
            is_short = len(chunk) <= LONGEST
            start = place
            for reason, word in super().explain(chunk) if is_short else ():
                reasons[start, word] = reason
                start += len(word)
            place += len(chunk)
        return [
            ("MARKUP" if is_markup[t.idx] else reasons.get((t.idx, t.text), "SEPARATED"), t.text)
            for t in self(text)
            if not t.is_space
        ]

    def _flush_cache(self) -> None:
        """spaCy calls this whenever a rule changes."""
        super()._flush_cache()
        for name in ("_chunks", "_phrases", "_phrase_pattern", "_literals"):
            self.__dict__.pop(name, None)

    @cached_property
    def _chunks(self) -> Any:
        return kernels.fastest().Chunks(
            self.split,
            self.vocab,
            specials=frozenset(self.rules),
            literals=self._literals,
            plan_lexemes=plan_lexemes,
        )

    @cached_property
    def _phrases(self) -> frozenset[str]:
        """The special cases that are looked for first, since a space or a cut would part them."""
        usual = _defaults(self.vocab.lang).tokenizer_exceptions
        return frozenset(
            text
            for text in self.rules
            if len(text.split()) > 1
            or (text not in usual and (find_markup(text) or len(list(separate(text))) > 1))
        )

    @cached_property
    def _phrase_pattern(self) -> re.Pattern:
        longest_first = sorted(self._phrases, key=len, reverse=True)
        return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")

    @cached_property
    def _literals(self) -> frozenset[str] | None:
        """The words that the rules name, as "km". They treat all others of one case alike.

        That is known only of a language's own rules, so this is None once they are changed.
        """
        own = self.prefix_search, self.suffix_search, self.infix_finditer, self.url_match
        *usual, token_match, url_match = _rules(_defaults(self.vocab.lang))
        patterns = list(map(_pattern, own))
        if isinstance(patterns[1], str):
            patterns[1] = patterns[1].removesuffix(f"|{PERIOD_AFTER_A_YEAR}$")
        if self.token_match or token_match or patterns != list(map(_pattern, [*usual, url_match])):
            return None
        named = re.findall("[a-z]{2,}", " ".join(map(str, patterns)).lower())
        return frozenset([*named, "www", "mailto"])

    def _sections(self, text: str) -> list[str]:
        """The text, cut wherever markup or one of `_phrases` begins or ends."""
        if not (marks := find_markup(text)) and not self._phrases:
            return [text]
        cuts = set(cuts_at(marks, text))
        for phrase in self._phrase_pattern.finditer(text) if self._phrases else ():
            cuts.difference_update(range(*phrase.span()))
            cuts.update(phrase.span())
        return [text[start:end] for start, end in pairwise([0, *sorted(cuts), len(text)])]

    def _split_plain(self, chunk: str) -> Iterator[Piece]:
        is_matched = self.token_match and len(chunk) <= LONGEST and self.token_match(chunk)
        is_whole = is_matched or chunk in self.rules
        for text, is_token in [(chunk, False)] if is_whole else separate(chunk):
            is_word = text.isalpha() and self._literals is not None and text not in self.rules
            if is_token or is_word:
                yield Piece(text, None)
            elif is_whole:
                yield from self._by_rules(text)
            else:
                yield from (part for piece in self._by_rules(text) for part in self._peeled(piece))

    def _peeled(self, piece: Piece) -> Iterator[Piece]:
        is_done = piece.norm or len(piece.text) == 1 or piece.text.isalnum()
        if is_done or piece.text in self.rules or len(parts := list(peel(piece.text))) == 1:
            yield piece
            return
        for text, is_token in parts:
            yield from [Piece(text, None)] if is_token else self._by_rules(text)

    def _by_rules(self, text: str) -> Iterator[Piece]:
        if text not in self.rules and text.isspace():
            yield Piece(text, None)
            return
        for token in super().__call__(text):
            yield Piece(token.text, None if token.norm == token.lex.norm else token.norm_)

    def _plain_norm(self, word: str) -> str | None:
        plain = plain_spelling(word)
        return self.vocab[plain].norm_ if plain != word and plain.strip() else None


def _defaults(lang: str) -> Any:
    try:
        return util.get_lang_class(lang or "xx").Defaults
    except ImportError:
        return Language.Defaults


def _rules(defaults: Any) -> tuple[Any, ...]:
    return (
        util.compile_prefix_regex(defaults.prefixes).search if defaults.prefixes else None,
        util.compile_suffix_regex(defaults.suffixes).search if defaults.suffixes else None,
        util.compile_infix_regex(defaults.infixes).finditer if defaults.infixes else None,
        defaults.token_match,
        defaults.url_match,
    )


def _pattern(method: Any) -> Any:
    """A regular expression's source, or else the function itself."""
    return getattr(getattr(method, "__self__", None), "pattern", method)

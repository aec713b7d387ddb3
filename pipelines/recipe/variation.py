"""The teacher's text as people would write it: other names, other case, chat, lists and email."""

import random
import re
from collections.abc import Callable, Iterator

from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.phrases import Phrases
from pipelines.recipe.text import Piece, Text, count_characters, joined, lines_of

_SWAPPED_PASSAGES, _SWAPPED_NAMES = 0.35, 0.4
_WRAPPED_PASSAGES, _DECORATED_PASSAGES = 0.05, 0.05
_STRESSED_WORDS = 0.08  # in a passage that has any in capitals
# How many passages are made up for each thousand characters of the teacher's.
_MADE_UP = 0.45
_EMOJI = ["😂", "❤", "🔥", "😭", "🙏", "👍", "😍", ":)", ":D", "<3", "!!!", "..."]
# These are the weights of: as it is, lower case, some names in lower case, capitals, a headline's
# case, and some ordinary words in capitals.
_CASES = 69, 18, 3, 4, 4, 2
_CASES_OF_KIND = {
    "post": (48, 42, 2, 3, 3, 2),
    "headline": (25, 5, 0, 10, 60, 0),
    "ticket": (15, 0, 0, 45, 0, 40),
}


class Variation:
    def __init__(self, ready: ReadyPipeline, texts: list[Text]) -> None:
        """Names are drawn from `texts`."""
        self._rng = random.Random(0)
        self._phrases = Phrases(ready, texts, self._rng)

    @property
    def labels(self) -> set[str]:
        """Those of the made-up passages."""
        return self._phrases.labels

    def seed(self, seed: str) -> None:
        self._rng.seed(seed)

    def varied(self, text: Text) -> Text:
        if self._rng.random() < _SWAPPED_PASSAGES:
            text = self._with_other_names(text)
        if self._rng.random() < _DECORATED_PASSAGES:
            text = joined(map(self._as_post, lines_of(text)), "\n\n")
        elif self._rng.random() < _WRAPPED_PASSAGES:
            text = self._wrapped(text)
        return self.in_some_case(text)

    def made_up(self, beside: list[Text]) -> Iterator[Text]:
        if not (kinds := self._phrases.kinds):
            return
        count = round(_MADE_UP * count_characters(beside) / 1000)
        for kind in self._rng.choices(list(kinds), list(kinds.values()), k=count):
            maker = {"list": self._list, "table": self._table}.get(kind)
            text = self._phrases.fill(maker() if maker else f"{{{kind}}}")
            if kind in ("headline", "ticket"):
                text[0] = text[0].respelt(text[0].text[:1].upper() + text[0].text[1:])
            text = self._as_post(text) if kind == "post" else text
            yield self.in_some_case(text, kind)

    def in_some_case(self, text: Text, kind: str = "") -> Text:
        rng, small = self._rng, self._phrases.small_words
        if kind == "headline" and rng.random() < 0.5:  # whose every word then has a capital
            small = []
        stressed = 3 * _STRESSED_WORDS if kind else _STRESSED_WORDS

        def in_headline(word: re.Match) -> str:
            return word[0] if word[0] in small else word[0][0].upper() + word[0][1:]

        def with_stress(words: re.Match) -> str:
            return words[0].upper() if rng.random() < stressed else words[0]

        ways: list[Callable[[Piece], str]] = [
            lambda one: one.text,
            lambda one: one.text.lower(),
            lambda one: one.text.lower() if one.label and rng.random() < 0.5 else one.text,
            lambda one: one.text.upper(),
            lambda one: re.sub(r"(?<![\w'\u2019])\w+", in_headline, one.text),
            lambda one: (
                one.text if one.label else re.sub(r"\w{3,}( \w{4,})?", with_stress, one.text)
            ),
        ]
        (recase,) = rng.choices(ways, _CASES_OF_KIND.get(kind, _CASES))
        return [piece.respelt(recase(piece)) for piece in text]

    def _with_other_names(self, text: Text) -> Text:
        """A name that recurs gets the same replacement each time."""
        names = {piece[:2]: piece for piece in text if piece.label}
        drawn = [name for name in names if self._rng.random() < _SWAPPED_NAMES]
        others = {name: self._phrases.like(names[name]) for name in drawn}
        return [
            piece if (other := others.get(piece[:2], piece)).text == piece.text else other
            for piece in text
        ]

    def _wrapped(self, text: Text) -> Text:
        """Hard line breaks, as in an email, fall inside names too."""
        width, column, wrapped = self._rng.randint(50, 78), 0, []
        for piece in text:
            characters = list(piece.text)
            for i, character in enumerate(characters):
                if character == " " and column >= width:
                    characters[i] = "\n"
                column = 0 if characters[i] == "\n" else column + 1
            wrapped.append(piece.respelt("".join(characters)))
        return wrapped

    def _as_post(self, text: Text) -> Text:
        rng, post = self._rng, []
        for piece in text:
            if piece.label in ("PERSON", "ORG", "GPE", "EVENT") and rng.random() < 0.07:
                words = [word for word in re.findall(r"\w+", piece.text) if not word.islower()]
                post += [Piece("#"), Piece("".join(words), piece.label)] if words else [piece]
            else:
                post.append(piece)
        handle = "@{word}" + rng.choice(["", "_", "_x", "{1-999}"])
        site = rng.choice(["https://", "http://", "https://www.", "www."]) + "{word}"
        url = f"{site}.{rng.choice(['com', 'org', 'co'])}/{{word}}"
        opening = rng.choice(["", "", "", f"{handle} ", f"RT {handle}: "])
        endings = rng.sample(
            [url, "#{hashtag}", rng.choice(_EMOJI), handle], rng.choice([0, 0, 1, 1, 2])
        )
        ending = "".join(f" {one}" for one in endings)
        return [Piece(self._phrases.expand(opening)), *post, Piece(self._phrases.expand(ending))]

    def _list(self) -> str:
        slot = self._rng.choice(
            ["PERSON", "PERSON", "FIRST", "FIRST", "GPE", "GPE", "ORG", "PRODUCT"]
        )
        bullet = self._rng.choice(["", "", "", "- ", "* ", "• "])
        column = self._phrases.columns.get(slot)
        heading = f"{column}:\n" if column and self._rng.random() < 0.3 else "{heading}"
        gap = "\n" if bullet else self._rng.choice(["\n", "\n", "\n", "\t"])
        return heading + gap.join([f"{bullet}{{{slot}}}"] * self._rng.randint(2, 7))

    def _table(self) -> str:
        columns = self._phrases.columns
        labels = self._rng.sample(list(columns), self._rng.randint(2, 4))
        gap = self._rng.choice(["\t", "\t", " | ", "    ", ", "])
        row = gap.join("{date}" if label == "DATE" else f"{{{label}}}" for label in labels)
        return "\n".join(
            [gap.join(map(columns.__getitem__, labels)), *[row] * self._rng.randint(2, 5)]
        )

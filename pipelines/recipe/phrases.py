"""Names to put into text, and the made-up passages that take them. phrases.yml has the notation."""

import random
import re
import string
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.text import Piece, Text

_RULE = re.compile(r"\{([a-z_]+|\d+-\d+)\}")
_SLOT = re.compile(r"\{([A-Z_]+)(?::([^}]+))?\}")
_NAME = re.compile(r"\w[\w.'&-]*( [\w.'&-]+){0,5}")
# Listed names are repeated, so that they are not lost among the teacher's.
_COPIES_OF_LISTED = 10


class Phrases:
    """Each distinct name of the labelled text is as likely as any other of its label."""

    def __init__(self, ready: ReadyPipeline, texts: Iterable[Text], rng: random.Random) -> None:
        self._ready, self._rng, written = ready, rng, defaultdict[str, Any](dict, ready.phrases)
        self.kinds: dict[str, float] = written["kinds"]
        self.small_words: list[str] = list(written["small_words"])
        self.columns: dict[str, str] = written["columns"]
        self._rules = {"hashtag": ["{word}"], **written["rules"]}
        self._labels = {"FIRST": "PERSON", **written["labels"]}
        slots = re.findall(r"\{([A-Z_]+)[:}]", repr(self._rules))
        self.labels = {self._labels.get(slot) or slot for slot in (*slots, *self.columns)}
        found = defaultdict(set)
        for text, label, _ in (piece for one in texts for piece in one if piece.label):
            if self._is_name(text) or (label in ("DATE", "PERCENT") and text[0].isdigit()):
                found[label].add(text)
        found["FIRST"] = {name.split()[0] for name in found["PERSON"] if name.count(" ") == 1}
        self._names = {label: sorted(names) for label, names in found.items()}
        for label, names in written["names"].items():
            self._names[label] = self._names.get(label, []) + _COPIES_OF_LISTED * names
        self._alike = defaultdict(list)
        for label, names in self._names.items():
            for name in names:
                self._alike[label, self._form(name)].append(name)

    def like(self, piece: Piece) -> Piece:
        """Another name that fits the same sentence, or the same one if there is none."""
        text, label, _ = piece
        if label == "MONEY" and re.match(r"[$£€]", text) and "amount" in self._rules:
            return Piece(self.expand("{amount}"), label)
        is_whole_date = label == "DATE" and len(re.findall(r"\b\d+\b", text)) == 2 == text.count(
            " "
        )
        if is_whole_date and "digits_date" in self._rules:
            return Piece(self.expand("{digits_date}"), label)  # for a day, a month and a year
        others = self._alike.get((label, self._form(text)))
        if label in ("DATE", "PERCENT") or not (others and self._is_name(text)):
            return piece
        return Piece(self._rng.choice(others), label)

    def fill(self, template: str) -> Text:
        parts = _SLOT.split(self.expand(template.replace("{MONEY}", "{money}")))
        text = [Piece(parts[0])]
        for slot, given, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            name = given or self._rng.choice(self._names.get(slot) or [""])
            text += [Piece(name, (self._labels.get(slot) or slot) * bool(name)), Piece(after)]
        return text

    def expand(self, template: str) -> str:
        return _RULE.sub(lambda match: self._choose(match[1]), template)

    def _choose(self, rule: str) -> str:
        if rule == "word":
            return "".join(self._rng.choices(string.ascii_lowercase, k=self._rng.randint(4, 9)))
        if rule in self._rules:
            return self.expand(self._rng.choice(self._rules[rule]))
        least, most = rule.split("-")
        return str(self._rng.randint(int(least), int(most))).zfill(len(least))

    def _is_name(self, text: str) -> bool:
        first, _, rest = text.partition(" ")
        bare = rest if first in self._ready.articles else text
        is_possessive = text.endswith(tuple(self._ready.possessives))
        return (
            bool(_NAME.fullmatch(bare))
            and not (bare[0].islower() or bare[0].isdigit())
            and not is_possessive
        )

    def _form(self, name: str) -> tuple[str, bool, bool]:
        first = name.partition(" ")[0]
        return first * (first in self._ready.articles), " " in name, name.endswith("s")

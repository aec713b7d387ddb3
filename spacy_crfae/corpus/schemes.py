"""Tags in any scheme (IO, IOB1, IOB2, IOBES, BILOU, BMES), rewritten as IOB2."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from spacy_crfae.corpus.records import Place, TaggedSentence
from spacy_crfae.corpus.source import SourceFile, shown

OUTSIDE_TAGS = frozenset({"O", "o"})
# In a file that has no O, one of these takes its place.
OUTSIDE_WORDS = ("OTHER", "OUTSIDE", "OUT", "NONE", "0")
UNANNOTATED_TAGS = frozenset({"-", "_"})
# The label of files with one kind of entity, whose tags are just B, I and O.
DEFAULT_LABEL = "ENTITY"
NO_START_FAULT = "entity with no start tag"

_PREFIXED = re.compile(r"([BIESLUM])(?:[-_] *(\S.*))?|([bieslum])-(\S.*)")
_SUFFIXED = re.compile(r"(\S+)[-_]([BI])")
_BETWEEN_TAGS = re.compile(r"[\s|,;#+/]+")
_INTEGER = re.compile(r"-?[0-9]{1,9}")
# Among tags with labels, a bare I has that of the tag before it.
_LABEL_BEFORE = "\0"
_CLOSING, _CONTINUING = frozenset("ELSU"), frozenset("IMEL")


class Tag(NamedTuple):
    # A scheme's letter, or "" for an unannotated token.
    position: str
    label: str = ""


def split_tag(text: str) -> Tag | None:
    """Split a tag that marks a position. Bare labels and other words give None."""
    if text in OUTSIDE_TAGS:
        return Tag("O")
    if match := _PREFIXED.fullmatch(text):
        return Tag((match[1] or match[3]).upper(), match[2] or match[4] or DEFAULT_LABEL)
    if match := _SUFFIXED.fullmatch(text):
        return Tag(match[2], match[1])
    return None


def is_clear_tag(text: str) -> bool:
    """Whether the text is a tag wherever it stands. A lone I or B is as likely to be a word."""
    return text in OUTSIDE_TAGS or (len(text) > 1 and split_tag(text) is not None)


def outside_word(tags: Collection[str]) -> str | None:
    """Find the word, such as OTHER, that these tags have in place of O."""
    found = (tag for word in OUTSIDE_WORDS for tag in tags if tag.upper() == word)
    return next(found, None) if OUTSIDE_TAGS.isdisjoint(tags) else None


def is_integer(text: str) -> bool:
    return bool(_INTEGER.fullmatch(text))


def label_for_integer(number: int, file: SourceFile, place: Place) -> str:
    labels = file.options.labels
    if not labels:
        raise place.error(
            f"the tag {number} is a number. Say what the numbers stand for, in order from 0, "
            "as in --labels O,B-PER,I-PER."
        )
    if number >= len(labels):
        raise place.error(
            f"the tag {number} has no name, as --labels lists only {len(labels)}. "
            "List every tag, in order from 0."
        )
    return labels[number] if number >= 0 else "-"


class Scheme:
    """The way that one file uses its tags.

    It takes the whole file to tell: an entity that starts with I- is regular in IOB1, but a slip
    in IOB2.
    """

    def __init__(self, sentences: Sequence[TaggedSentence], file: SourceFile) -> None:
        self._file = file
        self._tags, is_bare = _parse_tags(sentences, file)
        positions = {tag.position for tag in self._tags.values()}
        self._marks_starts = any(self._has_needless_start(sentence) for sentence in sentences)
        self._marks_ends = "B" in positions and bool(positions & _CLOSING)
        self.name = "bare labels" if is_bare else f"{self._name(positions)} tags"

    def to_iob2(self, sentence: TaggedSentence) -> list[str | None]:
        """Rewrite a sentence's tags, with None for unannotated tokens."""
        rewritten: list[str | None] = []
        for index, (previous, tag) in enumerate(self._pairs(sentence)):
            continues = tag.position in _CONTINUING and _is_open(previous, tag.label)
            if self._marks_ends and not continues and _is_open(previous, previous.label):
                self._repair(sentence, index - 1, "entity with no end tag", "ended there")
            if self._marks_starts and not continues and tag.position in _CONTINUING:
                self._repair(sentence, index, NO_START_FAULT, "started there")
            if tag.label:
                label = self._file.mapped_label(tag.label)
                rewritten.append(f"{'I' if continues else 'B'}-{label}" if label else "O")
            else:
                rewritten.append(tag.position or None)
        return rewritten[:-1]

    def _pairs(self, sentence: TaggedSentence) -> Iterator[tuple[Tag, Tag]]:
        """Pair each tag with the one before it, with an O on either side of the sentence."""
        tags = [Tag("O")]
        for text, line in zip(sentence.tags, sentence.lines, strict=True):
            tag = self._tags[text]
            if tag.label == _LABEL_BEFORE:
                tag = tag._replace(label=tags[-1].label)
                if tag.position not in _CONTINUING or not _is_open(tags[-1], tag.label):
                    raise self._file.place(line, sentence.record).error(
                        f"the tag {text} has no label, and continues no entity. Give it one."
                    )
            tags.append(tag)
        return itertools.pairwise([*tags, Tag("O")])

    def _has_needless_start(self, sentence: TaggedSentence) -> bool:
        """IOB1 writes B- only to part two entities with the same label."""
        return any(
            tag.position == "B" and previous.label != tag.label
            for previous, tag in self._pairs(sentence)
        )

    def _name(self, positions: set[str]) -> str:
        for letters, name in (("M", "BMES"), ("LU", "BILOU"), ("ES", "IOBES")):
            if positions.intersection(letters):
                return name
        if "B" not in positions:
            return "IO"
        return "IOB2" if self._marks_starts else "IOB1"

    def _repair(self, sentence: TaggedSentence, index: int, fault: str, action: str) -> None:
        place = self._file.place(sentence.lines[index], sentence.record)
        detail = f"{shown(sentence.words[index])} {sentence.tags[index]}"
        self._file.repair(place, fault=fault, action=action, detail=detail)


def _is_open(tag: Tag, label: str) -> bool:
    return bool(label) and tag.label == label and tag.position not in _CLOSING


def _holds_several_tags(text: str) -> bool:
    parts = _BETWEEN_TAGS.split(text)
    return len(parts) > 1 and all(map(is_clear_tag, parts))


def _parse_tags(
    sentences: Sequence[TaggedSentence], file: SourceFile
) -> tuple[dict[str, Tag], bool]:
    """Map each distinct tag to its meaning, and say whether the file uses bare labels."""
    places: dict[str, Place] = {}
    for sentence in sentences:
        for text, line in zip(sentence.tags, sentence.lines, strict=True):
            if text not in places:
                places[text] = file.place(line, sentence.record)
    names = {text: text for text in places if text not in UNANNOTATED_TAGS}
    if all(is_integer(text) for text in names):
        names = {text: label_for_integer(int(text), file, places[text]) for text in names}
    names = {text: name for text, name in names.items() if name not in UNANNOTATED_TAGS}
    if outside := outside_word(names.values()):
        file.note(f"{outside} taken as O")
        names = {text: "O" if name == outside else name for text, name in names.items()}
    split = {text: split_tag(name) for text, name in names.items()}
    # Among bare labels, one such as E-MAIL only looks as if it had a position.
    has_positions = any(tag and tag.position in "BI" for tag in split.values())
    is_bare = None in split.values() and not has_positions
    has_labels = any(tag and names[text][1:] for text, tag in split.items())

    tags = dict.fromkeys(places, Tag(""))
    for text, name in names.items():
        tag = split[text]
        if _holds_several_tags(name):
            raise places[text].error(
                f"{shown(name)} is several tags. Give each token one tag; where entities are "
                "nested, keep the outer one, or part the tags with | and use --nested."
            )
        if is_bare and name not in OUTSIDE_TAGS and name and not is_integer(name):
            tag = Tag("I", name)
        if tag is None:
            example = "PER" if is_bare else "B-PER"
            raise places[text].error(
                f"{shown(name)} is not a tag like the others. Write a tag such as {example}, "
                "the letter O outside entities, or - for a token that is not annotated."
            )
        is_unlabelled = has_labels and not is_bare and tag.label and not name[1:]
        tags[text] = tag._replace(label=_LABEL_BEFORE) if is_unlabelled else tag
    return tags, is_bare

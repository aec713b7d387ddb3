"""Entities that are given as strings, found wherever they occur in their text as whole words."""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spacy_crfae.corpus.records import Place, SpannedText, TextSpan
from spacy_crfae.corpus.schemes import outside_word
from spacy_crfae.corpus.source import SourceFile, shown
from spacy_crfae.nesting import CROSSES, depths

# This bounds the time that matching takes at each word of a text.
MAX_MENTION_PIECES = 100
_MAX_STEM_LENGTH = 40
# A piece is a word with its accents, a mark, or a character of a script that has no spaces.
_PIECE = re.compile(r"(?:[^\W_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|[\u0300-\u036f])+|\S")
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011\u2013\u2014", "''\"\"----")

_NO_ENTITY = ("O", "NONE")
_TOKEN_TAG = re.compile(r"[BI][-_]")

_Spelling = tuple[str, ...]
_Bounds = tuple[int, int]


class Mention(NamedTuple):
    string: str
    # This is "" where none was given.
    label: str
    place: Place | None = None


def are_token_tags(labels: list[str]) -> bool:
    """Whether these label single tokens, which must be read in order and not looked for."""
    outside = labels.count(outside_word(labels) or "O")
    return 2 * outside > len(labels) or any(map(_TOKEN_TAG.match, labels))


def occurs(string: str, text: str) -> bool:
    """Whether the text holds the string, whatever the case and the spacing."""
    wanted, (pieces, positions) = _folded(_spelling(string)), _indexed(text)
    if not wanted:
        return False
    rarest = min(range(len(wanted)), key=lambda index: len(positions.get(wanted[index], ())))
    starts = (at - rarest for at in positions.get(wanted[rarest], ()))
    return any(pieces[start : start + len(wanted)] == wanted for start in starts)


# One text is searched for many strings in turn.
@functools.lru_cache(maxsize=1)
def _indexed(text: str) -> tuple[_Spelling, dict[str, list[int]]]:
    pieces, positions = _folded(_spelling(text)), defaultdict(list)
    for at, piece in enumerate(pieces):
        positions[piece].append(at)
    return pieces, positions


def mark_mentions(record: SpannedText, mentions: Iterable[Mention], file: SourceFile) -> None:
    """Add every occurrence of each mention to the record, or leave it unannotated if in doubt."""
    labelled: dict[_Spelling, dict[str, Mention]] = defaultdict(dict)
    for mention in mentions:
        mapped = file.options.map_labels.get(mention.label, mention.label)
        # An answer may end in a full stop of its own.
        is_whole = not mention.string.endswith(".") or occurs(mention.string, record.text)
        spelling = _spelling(mention.string if is_whole else mention.string[:-1])
        if spelling and mention.label.upper() not in _NO_ENTITY:
            labelled[spelling].setdefault(mapped, mention)
    occurrences = _occurrences(record.text, set(map(_folded, labelled)))
    certain: dict[_Bounds, dict[str, Mention]] = defaultdict(dict)
    absent = []
    for spelling, by_label in labelled.items():
        found, mention = occurrences.get(_folded(spelling), {}), next(iter(by_label.values()))
        # "us" is not "US", but a model that answers in another case can only mean what is there.
        meant = spelling if spelling in found or len(found) != 1 else next(iter(found))
        for bounds in found.get(meant, ()):
            certain[bounds] |= by_label
        if not found:
            absent.append(spelling)
            _repair(record, mention, "string that is not in the text", "left out", file)
        elif meant not in found:
            _repair(record, mention, "string that fits several spellings", "left unannotated", file)
    record.entities += _unambiguous(record, certain, file)
    # What did not become an entity is not known to be O either.
    doubtful = [one for found in occurrences.values() for all_ in found.values() for one in all_]
    doubtful += _traces(record.text, absent)
    record.unknown += [TextSpan(*bounds, "", record.place) for bounds in doubtful]


def _spelling(string: str) -> _Spelling:
    return tuple(unicodedata.normalize("NFC", match[0]) for match in _pieces(string))


def _pieces(text: str) -> Iterator[re.Match[str]]:
    return _PIECE.finditer(text.translate(_PLAIN_MARKS))


def _folded(spelling: _Spelling) -> _Spelling:
    return tuple(unicodedata.normalize("NFKC", piece).casefold() for piece in spelling)


def _occurrences(
    text: str, wanted: set[_Spelling]
) -> dict[_Spelling, dict[_Spelling, list[_Bounds]]]:
    """For each of these folded spellings, give the text's own spellings and where each lies."""
    prefixes = {one[:n] for one in wanted for n in range(1, min(len(one), MAX_MENTION_PIECES) + 1)}
    bounds, spelling = [match.span() for match in _pieces(text)], _spelling(text)
    folded = _folded(spelling)
    found: dict[_Spelling, dict[_Spelling, list[_Bounds]]] = defaultdict(lambda: defaultdict(list))
    for start in range(len(folded)):
        for end in range(start + 1, len(folded) + 1):
            if (key := folded[start:end]) not in prefixes:
                break
            if key in wanted:
                found[key][spelling[start:end]].append((bounds[start][0], bounds[end - 1][1]))
    return found


def _unambiguous(
    record: SpannedText, found: dict[_Bounds, dict[str, Mention]], file: SourceFile
) -> Iterator[TextSpan]:
    """Yield the occurrences that have one label and cross no other."""
    ordered = sorted(found, key=lambda bounds: (bounds[0], -bounds[1]))
    levels = dict(zip(ordered, depths([(*one, "") for one in ordered]), strict=True))
    crossed = bytearray(len(record.text))
    for start, end in (bounds for bounds in ordered if levels[bounds] == CROSSES):
        crossed[start:end] = b"\1" * (end - start)
    outermost = {one for bounds in ordered if not levels[bounds] for one in found[bounds].values()}
    outer_labels: Iterable[str] = ()
    for bounds in ordered:
        (label, mention), *others = found[bounds].items()
        if not levels[bounds]:
            outer_labels = found[bounds]
        elif levels[bounds] > 0:
            # A string that stands alone elsewhere, as Ivo does beside Ivo Lund, is just a part.
            is_part = label in outer_labels or not file.options.nested
            if len(list(outer_labels)) > 1 or (is_part and mention in outermost):
                continue
        if crossed.find(1, *bounds) >= 0:
            _repair(record, mention, "string that crosses another", "left unannotated", file)
        elif others:
            _repair(record, mention, "string with several labels", "left unannotated", file)
        else:
            yield TextSpan(*bounds, mention.label, mention.place or record.place)


def _traces(text: str, absent: list[_Spelling]) -> Iterator[_Bounds]:
    """Yield the words that a misspelt or uninflected string may have meant: Oslos for Oslo."""
    stems = {piece for spelling in absent for piece in spelling if piece[1:]}
    for match in _pieces(text) if stems else ():
        word = unicodedata.normalize("NFC", match[0])
        if word in stems or any(word[:n] in stems for n in range(3, _MAX_STEM_LENGTH)):
            yield match.span()


def _repair(
    record: SpannedText, mention: Mention, fault: str, action: str, file: SourceFile
) -> None:
    detail = f"{mention.label} {shown(mention.string)}".lstrip()
    file.repair(mention.place or record.place, fault=fault, action=action, detail=detail)

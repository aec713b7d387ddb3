"""A user's terms and patterns, as a feature and as the labels of a first model."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.matcher import Matcher, PhraseMatcher
from spacy.tokens import Doc, Span
from spacy.util import filter_spans
from thinc.api import Config

from spacy_crfae.errors import InputError
from spacy_crfae.features.gazetteer import plain_entry
from spacy_crfae.features.gazetteer_sources import read_pattern_file
from spacy_crfae.features.views import read_tokens
from spacy_crfae.messages import say, warn
from spacy_crfae.workflow.reconstructing import add_feature

Pattern = dict[str, Any]  # as `entity_ruler` takes it

_FEWEST_MATCHES = 10
# A list covers the training text better than new text, and gives away any labels that it made.
_DROPOUT, _DROPOUT_WITHOUT_GOLD = 0.3, 0.7


def read_pattern_files(paths: Iterable[Path]) -> list[Pattern]:
    """They are given the plain spelling, in which the network reads all text."""
    entries = ((one["label"], one["pattern"]) for path in paths for one in read_pattern_file(path))
    return [{"label": label, "pattern": pattern} for label, pattern in map(plain_entry, entries)]


def add_patterns_feature(config: Config, *, has_gold: bool) -> None:
    config["paths"]["patterns"] = None
    feature = {
        "@misc": "spacy-crfae.GazetteerFeature.v1",
        "patterns": "${paths.patterns}",
        "role": "input",
        "dropout": _DROPOUT if has_gold else _DROPOUT_WITHOUT_GOLD,
    }
    add_feature(config, "patterns", feature)


def report_matches(patterns: list[Pattern], docs: list[Doc], nlp: Language) -> None:
    """Say how many patterns match, as the gazetteer does: in any case, and even if they overlap."""
    phrases, by_tokens = PhraseMatcher(nlp.vocab, attr="LOWER"), Matcher(nlp.vocab)
    for number, pattern in enumerate(one["pattern"] for one in patterns):
        if isinstance(pattern, str):
            phrases.add(str(number), [nlp.make_doc(pattern)])
        else:
            by_tokens.add(str(number), [pattern])
    docs = read_tokens(docs, reads_markup=True).docs
    found = [match for doc in docs if len(phrases) for match in phrases(doc)]
    found += [m for doc in docs if len(by_tokens) for m in by_tokens(doc, allow_missing=True)]
    matching = len({key for key, *_ in found})
    summary = f"{matching:,} of {len(patterns):,} patterns match the data, {len(found):,} times."
    if matching:
        say(summary)
    else:
        warn(f"{summary} The model cannot learn what they are worth. Check their spelling.")


def label_by_patterns(docs: list[Doc], patterns: list[Pattern], nlp: Language) -> None:
    """The matches become entities, and the rest is left unknown."""
    found = list(matches(patterns, docs, nlp))
    if (count := sum(map(len, found))) < _FEWEST_MATCHES:
        raise InputError(
            f"The patterns match the raw text {count} times, and at least {_FEWEST_MATCHES} are "
            "needed. Give more terms or more text. A term with a capital letter matches only as "
            "it is written."
        )
    for doc, spans in zip(docs, found, strict=True):
        doc.set_ents(spans, default="missing")


def matches(patterns: list[Pattern], docs: list[Doc], nlp: Language) -> Iterator[list[Span]]:
    """Yield each Doc's longest matches. A term with no capital letter matches in any case."""
    as_written, in_any_case = PhraseMatcher(nlp.vocab), PhraseMatcher(nlp.vocab, attr="LOWER")
    by_tokens = Matcher(nlp.vocab)
    for label, pattern in ((one["label"], one["pattern"]) for one in patterns):
        if not isinstance(pattern, str):
            by_tokens.add(label, [pattern])
        elif pattern == pattern.lower():
            in_any_case.add(label, [nlp.make_doc(pattern)])
        else:
            as_written.add(label, [nlp.make_doc(pattern), nlp.make_doc(pattern.upper())])
    matchers: list[Any] = [one for one in (as_written, in_any_case, by_tokens) if len(one)]
    for doc, view in zip(docs, read_tokens(docs, reads_markup=True).docs, strict=True):
        try:
            found = [Span(doc, a, b, key) for matcher in matchers for key, a, b in matcher(view)]
        except ValueError as error:
            problem = "Without annotated data, a pattern can test only the words themselves."
            raise InputError(f"{problem} spaCy says: {error}") from None
        yield filter_spans(span for span in found if span.text.strip())

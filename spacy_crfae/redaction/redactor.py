"""From texts to what must be hidden in them, and `spacy_crfae.redact`."""

import warnings
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Span
from spacy.util import minibatch

from spacy_crfae.corpus.symbol_runs import TOO_MANY_SYMBOLS, stalls_tokenizer
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import entity_labels, find_component
from spacy_crfae.libraries import require
from spacy_crfae.pipeline.component import token_probabilities_of
from spacy_crfae.pipeline.token_probabilities import TokenProbabilities
from spacy_crfae.redaction.findings import CERTAIN, RULE_LABELS, Finding, merged
from spacy_crfae.redaction.layout import Layout, is_json
from spacy_crfae.redaction.names import Names, Words, runs_of
from spacy_crfae.redaction.styles import STYLES, replaced

# Without a calibration, a miss is taken to cost about six times as much as a false alarm.
DEFAULT_THRESHOLD = 0.15


def redact(
    nlp: Language,
    text: str,
    *,
    style: str = "label",
    hide: Collection[str] | None = None,
    leave: Collection[str] = (),
    markdown: bool = False,
    component: str | None = None,
) -> str:
    """Return the text with its names and personal details hidden. See docs/redacting.md."""
    if not isinstance(text, str):
        raise InputError(f"The text must be a string, and not a {type(text).__name__}.")
    redactor = Redactor(nlp, hide=hide, leave=leave, component=component)
    check_style(style)
    if redactor.caveat:
        warnings.warn(redactor.caveat, stacklevel=2)
    if len(text) > nlp.max_length:
        raise InputError(f"The text has over {nlp.max_length:,} characters. Split it.")
    if stalls_tokenizer(text, nlp):
        raise InputError(f"In this text, {TOO_MANY_SYMBOLS}.")
    (found,) = redactor.find([text])
    return found.redacted(style, is_markdown=markdown)


def check_style(style: str) -> None:
    if style not in STYLES:
        raise InputError(f"--style must be one of {', '.join(STYLES)}; got '{style}'.")


@dataclass(frozen=True)
class Found:
    """All that is to be hidden in one text."""

    layout: Layout
    findings: list[Finding]  # which may overlap
    names: list[Names]
    n_tokens: int

    @cached_property
    def hidden(self) -> list[Finding]:
        return merged(self.findings, self.layout.plain)

    def redacted(self, style: str, *, is_markdown: bool = False) -> str:
        text = replaced(self.layout, self.hidden, style=style, is_markdown=is_markdown)
        if self.layout.is_json and not is_json(text):
            raise InputError("This JSON cannot be redacted and stay valid.")
        return text

    def without_names(self, value: Any, style: str) -> Any:
        """Hide what the text has hidden in the strings of another field, too."""
        if isinstance(value, dict):
            return {
                self.without_names(k, style): self.without_names(v, style) for k, v in value.items()
            }
        if isinstance(value, list | tuple):
            return [self.without_names(one, style) for one in value]
        if not isinstance(value, str):
            return value
        layout = Layout(value)
        words = Words(layout.plain)
        findings = [one for names in self.names for one in names.recurrences(words)]
        # A number would not be the one that the name has in the text.
        return Found(layout, findings, [], 0).redacted("mask" if style == "mask" else "label")

    def scores(self) -> np.ndarray:
        """[characters]: the highest threshold at which each is hidden."""
        layout = self.layout
        scores = np.zeros(len(layout.plain) + 1)
        for start, end, _, score, _ in sorted(self.findings, key=lambda one: one.score):
            scores[start:end] = score
        scores[:-1][np.frombuffer(layout.is_fixed, bool)] = -1
        return scores[layout.in_plain(np.arange(1, len(layout.text) + 1)) - 1]


class Redactor:
    def __init__(
        self,
        nlp: Language,
        *,
        hide: Collection[str] | None = None,
        leave: Collection[str] = (),
        component: str | None = None,
    ) -> None:
        """`hide` chooses among the pipeline's labels, and `leave` among those of the rules."""
        self.nlp, self.component = nlp, find_component(nlp, component)
        known = sorted(entity_labels(nlp))
        hide, leave = None if hide is None else listed(hide), listed(leave)
        if hide is not None and (not hide or set(hide) - {*known, *RULE_LABELS}):
            raise InputError(f"--hide must name some of {', '.join(known)}; got {hide}.")
        if set(leave) - set(RULE_LABELS):
            raise InputError(f"--leave must name some of {', '.join(RULE_LABELS)}; got {leave}.")
        self.labels = [label for label in known if hide is None or label in hide]
        self._rule_labels = set(RULE_LABELS) - set(leave)
        for library in ("phonenumbers", "stdnum", "linkify_it") if self._rule_labels else ():
            require(library, to="find addresses and numbers")
        self.guarantee = self.component.guarantee
        self.threshold = self.guarantee.threshold if self.guarantee else DEFAULT_THRESHOLD

    @property
    def caveat(self) -> str | None:
        """Why the guarantee does not cover all that was asked for."""
        if self.guarantee is None:
            return (
                "Nothing is guaranteed, since this pipeline is not calibrated for recall. It hides "
                f"words with a probability of {self.threshold:g} or more. See `spacy crfae "
                "calibrate --recall`."
            )
        left = [label for label in self.guarantee.labels if label not in self.labels]
        if left := left + [label for label in RULE_LABELS if label not in self._rule_labels]:
            return f"The guarantee is void, since it was calibrated with {', '.join(left)} hidden."
        if others := [label for label in self.labels if label not in self.guarantee.labels]:
            return f"The guarantee is void for {', '.join(others)}, which were not calibrated."
        return None

    def find(self, texts: Iterable[str], *, threshold: float | None = None) -> Iterator[Found]:
        for batch in minibatch(texts, self.nlp.batch_size):
            # The component gives only probabilities, and what the others find is taken as certain.
            docs = list(self.nlp.pipe(batch, disable=[self.component.name]))
            found = token_probabilities_of(self.component, docs)
            for text, doc, rows in zip(batch, docs, found, strict=True):
                # `Doc.text` is slow, and needed only where a tokenizer alters the spaces.
                is_whole = len(doc) and doc[-1].idx + len(doc[-1].text_with_ws) == len(text)
                others = doc.ents if len(self.nlp.pipe_names) > 1 else ()
                yield self.found_in(text if is_whole else doc.text, rows, others, threshold)

    def found_in(
        self, text: str, rows: TokenProbabilities, others: Iterable[Span], threshold: float | None
    ) -> Found:
        layout = Layout(text)
        words = Words(layout.plain, layout.is_fixed if layout.has_markup else None)
        certain = self._by_rule(layout)
        for span in (span for span in others if span.label_ in self.labels):
            start, end = layout.in_plain(np.array([span.start_char, span.end_char])).tolist()
            certain.append(Finding(start, end, span.label_, CERTAIN))
        findings, all_names = list(certain), []
        for columns in self._column_sets:
            tokens = self._tokens(
                rows, layout, columns, self.threshold if threshold is None else threshold
            )
            all_names.append(names := Names(self.nlp.Defaults.stop_words))
            names.learn(
                words,
                [*runs_of(tokens, layout.plain), *(one for one in certain if one.label != "URL")],
            )
            findings += [*tokens, *names.recurrences(words)]
        return Found(layout, findings, all_names, len(rows.starts))

    @cached_property
    def _column_sets(self) -> list[list[int]]:
        """Among more labels, the calibrated ones are searched alone too, so as to hide no less."""
        calibrated = set(self.guarantee.labels if self.guarantee else ())
        is_within = calibrated and calibrated < set(self.labels)
        sets = [self.labels, *([calibrated] if is_within else ())]
        return [[i for i, one in enumerate(self.component.labels) if one in some] for some in sets]

    def _tokens(
        self, rows: TokenProbabilities, layout: Layout, columns: list[int], threshold: float
    ) -> list[Finding]:
        own = self.component.labels
        if not columns:
            return []
        values = rows.values if len(columns) == len(own) else rows.values[:, columns]
        scores = np.minimum(values.sum(axis=1, dtype=float), CERTAIN)
        chosen = (scores >= threshold).nonzero()[0]
        if not len(chosen):
            return []
        starts, ends = (layout.in_plain(one[chosen]).tolist() for one in (rows.starts, rows.ends))
        names = [own[columns[i]] for i in values[chosen].argmax(axis=1).tolist()]
        return list(map(Finding, starts, ends, names, scores[chosen].tolist()))

    def _by_rule(self, layout: Layout) -> list[Finding]:
        if not self._rule_labels:
            return []
        from spacy_crfae.redaction.rules import find_by_rule

        found = [*layout.link_findings(), *find_by_rule(layout.plain)]
        return [one for one in found if one.label in self._rule_labels]


def listed(given: Collection[str]) -> list[str]:
    """Each string may list several, with commas."""
    lists = [given] if isinstance(given, str) else given
    return [label.strip() for one in lists for label in one.split(",") if label.strip()]

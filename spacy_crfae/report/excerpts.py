"""Entities in their context, drawn by displaCy."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np
from markupsafe import Markup, escape
from spacy.displacy import EntityRenderer, SpanRenderer
from spacy.tokens import Span

from spacy_crfae.evaluation.findings import Finding, Mention

_CONTEXT_TOKENS = 10
_TINTS = ("#bfe1f5", "#ffd9b3", "#bfead9", "#f3cfe3", "#f7eea4", "#d9d3f7", "#dde5b6", "#e3d5c8")
_TEMPLATE = '<mark style="background: {bg}">{text} <span class="label">{label}</span>{score}</mark>'

Item = TypeVar("Item")


class Excerpt(NamedTuple):
    place: str
    gold: Markup
    predicted: Markup


class ExcerptWriter:
    def __init__(
        self, labels: list[str], places: list[list[str] | str], nested: list[Finding] | None = None
    ) -> None:
        """`places` has, for each Doc, its place or that of each token.

        With `nested`, which has all findings, an excerpt also shows the entities around its own.
        """
        colours = dict(zip(map(escape, labels), itertools.cycle(_TINTS)))
        self._renderer = EntityRenderer({"colors": colours, "template": _TEMPLATE})
        self._span_renderer = None if nested is None else SpanRenderer({"colors": colours})
        self._places = places
        self._by_document = defaultdict(list)
        for finding in nested or ():
            self._by_document[finding.document].append(finding)

    def __call__(self, finding: Finding) -> Excerpt:
        others = self._by_document.get(finding.document, [finding])
        shown = [one for one in others if one.start < finding.end and finding.start < one.end]
        start, end = min(one.start for one in shown), max(one.end for one in shown)
        context = context_of(replace(finding, start=start, end=end))
        gold = self.render(context, [mention for one in shown for mention in one.gold])
        predicted = self.render(context, [mention for one in shown for mention in one.predicted])
        return Excerpt(self.place(finding), gold, predicted)

    def place(self, finding: Finding) -> str:
        places = self._places[finding.document]
        return places if isinstance(places, str) else places[finding.start]

    def render(self, context: Span, mentions: list[Mention]) -> Markup:
        if self._span_renderer is not None:
            spans = [
                {
                    "start_token": span.start - context.start,
                    "end_token": span.end - context.start,
                    "label": str(escape(span.label_)),
                }
                for span, _, _ in mentions
            ]
            words = [token.text for token in context]
            return Markup(self._span_renderer.render([{"tokens": words, "spans": spans}]))
        entities = [
            {
                "start": span.start_char - context.start_char,
                "end": span.end_char - context.start_char,
                # displaCy escapes the text, but not the label.
                "label": str(escape(span.label_)),
                "params": {"score": "" if score is None else f" <small>{score:.2f}</small>"},
            }
            for span, _, score in mentions
        ]
        text = context.text.replace("\n", " ")
        return Markup(self._renderer.render([{"text": text, "ents": entities}]))


def context_of(finding: Finding) -> Span:
    return finding.doc[max(finding.start - _CONTEXT_TOKENS, 0) : finding.end + _CONTEXT_TOKENS]


def evenly_spaced(items: Sequence[Item], limit: int) -> list[Item]:
    """Choose up to `limit` items that stand for the whole."""
    indices = np.linspace(0, len(items) - 1, min(limit, len(items))).round().astype(int)
    return [items[index] for index in indices]

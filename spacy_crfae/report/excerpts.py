"""Entities in their context, drawn by displaCy."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from markupsafe import Markup, escape
from spacy.displacy import EntityRenderer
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
    def __init__(self, labels: list[str], places: list[list[str] | str]) -> None:
        """`places` has, for each Doc, its place or that of each token."""
        colours = dict(zip(map(escape, labels), itertools.cycle(_TINTS)))
        self._renderer = EntityRenderer({"colors": colours, "template": _TEMPLATE})
        self._places = places

    def __call__(self, finding: Finding) -> Excerpt:
        context = context_of(finding)
        gold, predicted = (self.render(context, side) for side in (finding.gold, finding.predicted))
        return Excerpt(self.place(finding), gold, predicted)

    def place(self, finding: Finding) -> str:
        places = self._places[finding.document]
        return places if isinstance(places, str) else places[finding.start]

    def render(self, context: Span, mentions: list[Mention]) -> Markup:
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

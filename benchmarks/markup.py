"""Measure how many of a plain text's entities are kept when it is written in another way.

DATA is annotation in any format, of which only the text is used. An entity is kept if it has the
same label and covers the same characters of the plain text.
"""

import html
import json
import random
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from benchmarks._results import write_study
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.evaluation.loading import load_pipeline

SENTENCES_IN_A_PARAGRAPH, SENTENCES_IN_A_TEXT = 3, 24
HTML_AROUND = [
    ("<b>", "</b>"),
    ('<span class="name">', "</span>"),
    ('<a href="https://example.org/a?b=1&amp;c=2" title="Read more">', "</a>"),
    ("<i>", '</i><sup><a href="#note">[3]</a></sup>'),
]
MARKDOWN_AROUND = [("**", "**"), ("_", "_"), ("[", "](https://example.org/a_(b))"), ("", "[^2]")]

Piece = tuple[str, int | None]  # some of the new text, and the plain character that it stands for
Rewriter = Callable[[Doc, random.Random], Iterable[Piece]]


def plain_text(lines: list[str]) -> str:
    """Tokens are joined as prose has them, and sentences make short paragraphs."""
    step = SENTENCES_IN_A_PARAGRAPH
    text = "\n\n".join(" ".join(lines[i : i + step]) for i in range(0, len(lines), step))
    return re.sub(r" (?=[.,;:!?%)\u201d]|['\u2019]s\b|n't)|(?<=[(\u201c$]) ", "", text)


def respelt(change: Callable[[str, random.Random], str]) -> Rewriter:
    return lambda doc, dice: ((change(one, dice), i) for i, one in enumerate(doc.text))


def with_soft_hyphens(doc: Doc, dice: random.Random) -> Iterator[Piece]:
    text = doc.text
    for i, character in enumerate(text):
        if text[i - 1 : i + 1].isalpha() and dice.random() < 0.15:
            yield "\N{SOFT HYPHEN}", None
        yield "\N{NO-BREAK SPACE}" if character == " " and dice.random() < 0.3 else character, i


def wrapped(
    outer: tuple[str, str],
    paragraph_break: str,
    escape: Callable[[str], str],
    around: list[tuple[str, str]],
) -> Rewriter:
    """Half of the entities, and one other word in twenty, get one of the pairs in `around`."""

    def rewrite(doc: Doc, dice: random.Random) -> Iterator[Piece]:
        words = (doc[t.i : t.i + 1] for t in doc if t.is_alpha and not t.ent_type)
        spans = [span for span in doc.ents if dice.random() < 0.5]
        spans += [span for span in words if dice.random() < 0.05]
        text, opening, closing = doc.text, {}, {}
        for span in spans if around else ():
            start, end = span.start_char, span.end_char
            if not (text[start - 1 : start] + text[end : end + 1]).strip(" \n.,"):
                opening[start], closing[end] = dice.choice(around)
        yield outer[0], None
        for i, character in enumerate(text):
            yield opening.get(i, ""), None
            if character != "\n":
                yield escape(character), i
            elif text[i + 1 : i + 2] == "\n":
                yield paragraph_break, None
            yield closing.get(i + 1, ""), None
        yield outer[1], None

    return rewrite


def as_json(character: str) -> str:
    return json.dumps(character)[1:-1]


def as_full_width(character: str, _: random.Random) -> str:
    return chr(ord(character) + 0xFEE0) if "!" <= character <= "~" else character


WAYS: dict[str, Rewriter] = {
    "decomposed accents": respelt(lambda one, _: unicodedata.normalize("NFD", one)),
    "no-break spaces and soft hyphens": with_soft_hyphens,
    "full-width characters": respelt(as_full_width),
    "HTML": wrapped(("<html><body><p>", "</p></body></html>"), "</p><p>", html.escape, HTML_AROUND),
    "Markdown": wrapped(("# News\n", "\n"), "\n\n", str, MARKDOWN_AROUND),
    "JSON, as one string": wrapped(('{"id":7,"text":"', '"}'), "\\n\\n", as_json, []),
    "JSON, as a list": wrapped(('{"paragraphs": ["', '"]}'), '", "', as_json, []),
}


def share_kept(nlp: Language, plain: list[Doc], rewrite: Rewriter) -> float:
    dice, kept = random.Random(0), 0
    for doc in plain:
        pieces = list(rewrite(doc, dice))
        sources = [source for text, source in pieces for _ in text]
        found = nlp("".join(text for text, _ in pieces)).ents
        mapped = {(sources[e.start_char], sources[e.end_char - 1], e.label_) for e in found}
        kept += sum((e.start_char, e.end_char - 1, e.label_) in mapped for e in doc.ents)
    return round(100 * kept / sum(len(doc.ents) for doc in plain), 2)


def main(model: str, data: Path, record: bool = False) -> None:
    nlp = load_pipeline(model)
    lines = (sentence.text.strip() for doc in read_docs(data, nlp) for sentence in doc.sents)
    plain = list(nlp.pipe(map(plain_text, minibatch(lines, SENTENCES_IN_A_TEXT))))
    figures = {way: share_kept(nlp, plain, rewrite) for way, rewrite in WAYS.items()}
    count = sum(len(doc.ents) for doc in plain)
    print(f"Of {count:,} entities:", *(f"{x:7.2f}%  {way}" for way, x in figures.items()), sep="\n")
    if record:
        write_study("markup", {"model": model, "data": data.name, "entities": count, **figures})

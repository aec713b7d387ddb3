"""Unlabelled English news for a teacher to label, from conda-forge's `nltk_data`.

Only the words are taken, never a corpus's own annotation. docs/results.md credits the sources.
"""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import srsly
from conda_forge import unpacked

from spacy_crfae.atomic import atomic_output

NEWS = Path("downloads/news.jsonl")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")


def fetch_news() -> Path:
    if not NEWS.exists():
        print("Fetching nltk_data (500 MB, and 4 GB while it is unpacked)", flush=True)
        # The package holds only data, so its build for Linux serves everywhere.
        with unpacked("nltk_data==2022.05.27", "linux-64", NEWS.parent) as files:
            texts = choose_texts(files / "lib" / "nltk_data" / "corpora")
        with atomic_output(NEWS) as draft:
            srsly.write_jsonl(draft, ({"text": text} for text in texts))
    return NEWS


def choose_texts(corpora: Path) -> list[str]:
    budgets: dict[Callable[[Path], Iterator[str]], int] = {
        _reuters: 100_000,
        _ieer: 60_000,
        _brown_press: 90_000,
        _abc: 60_000,
        _rte: 110_000,
    }
    return [t for read, words in budgets.items() for t in richest_in_names(read(corpora), words)]


def richest_in_names(texts: Iterable[str], words: int) -> Iterator[str]:
    """Distinct texts, up to about `words` words, those with most names to a word first."""

    def names_to_a_word(text: str) -> float:
        return len(set(_NAME.findall(text))) / (len(text.split()) + 20)

    for text in sorted(dict.fromkeys(texts), key=names_to_a_word, reverse=True):
        if words <= 0:
            return
        words -= len(text.split())
        yield text


def _reuters(corpora: Path) -> Iterator[str]:
    for story in _read(corpora, "reuters/t*/*"):
        if not re.search(r"\svs\s", story):  # which marks a table of earnings
            # Without the ticker symbols, and the brackets around names.
            story = re.sub(r"<[A-Z.]+>|[<>]", "", html.unescape(story))
            yield _paragraphs(story.split("\n", 1))


def _ieer(corpora: Path) -> Iterator[str]:
    for file in _read(corpora, "ieer/*_*"):
        for story in re.findall(r"<TEXT>(.*?)</TEXT>", file, re.DOTALL):
            yield _paragraphs(html.unescape(re.sub("<[^>]*>", "", story)).split("\n\t"))


def _brown_press(corpora: Path) -> Iterator[str]:
    for file in _read(corpora, "brown/ca[0-9][0-9]"):
        for eight_paragraphs in re.findall(r"(?:[^\t]*\t){1,8}[^\t]*", file):
            words = " ".join(token.rpartition("/")[0] for token in eight_paragraphs.split())
            yield _paragraphs([re.sub(r" ([.,;:?!)])(?: \1)?(?= |$)", r"\1", words)])


def _abc(corpora: Path) -> Iterator[str]:
    for file in _read(corpora, "abc/*.txt"):
        for story in file.split("\n\n"):
            yield _paragraphs(story.strip().split("\n", 1))


def _rte(corpora: Path) -> Iterator[str]:
    for file in _read(corpora, "rte/*.xml"):
        for passage in re.findall("<t>(.*?)</t>", file, re.DOTALL):
            yield _paragraphs([html.unescape(passage)])


def _read(corpora: Path, pattern: str) -> Iterator[str]:
    for path in sorted(corpora.glob(pattern)):
        yield path.read_text(encoding="utf-8", errors="ignore")


def _paragraphs(parts: list[str]) -> str:
    text = "\n\n".join(filter(None, (" ".join(part.split()) for part in parts)))
    return re.sub("`` ?| ?''", '"', text)

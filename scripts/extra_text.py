"""Unlabelled English text for a teacher to label, from conda-forge's `nltk_data`.

Only the words are taken, never a corpus's own annotation. docs/benchmarks.md credits the sources.
"""

import html
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import srsly
from conda_forge import unpacked

from spacy_crfae.atomic import atomic_output

FILES = {name: Path("downloads", f"{name}.jsonl") for name in ("news", "social")}
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")


def fetch_text(name: str) -> Path:
    if not FILES[name].exists():
        print("Fetching nltk_data (500 MB, and 4 GB while it is unpacked)", flush=True)
        # The package holds only data, so its build for Linux serves everywhere.
        with unpacked("nltk_data==2022.05.27", "linux-64", FILES[name].parent) as files:
            for kind, path in FILES.items():
                texts = choose_texts(files / "lib" / "nltk_data" / "corpora", kind)
                with atomic_output(path) as draft:
                    srsly.write_jsonl(draft, ({"text": text} for text in texts))
    return FILES[name]


def choose_texts(corpora: Path, name: str) -> list[str]:
    budgets: dict[str, dict[Callable[[Path], Iterator[str]], int]] = {
        "news": {
            _reuters: 100_000,
            _ieer: 60_000,
            _brown_press: 90_000,
            _abc: 60_000,
            _rte: 110_000,
        },
        "social": {_everyday_tweets: 90_000, _political_tweets: 30_000, _reviews: 50_000},
    }
    sources = budgets[name].items()
    return [text for read, words in sources for text in richest_in_names(read(corpora), words)]


def richest_in_names(texts: Iterable[str], words: int) -> Iterator[str]:
    """Yield distinct texts, the richest in names first, until there are about `words` words."""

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
            # This removes the ticker symbols, and the brackets around names.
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


def _everyday_tweets(corpora: Path) -> Iterator[str]:
    return _tweets(corpora, "twitter_samples/*_tweets.json")


def _political_tweets(corpora: Path) -> Iterator[str]:
    return _tweets(corpora, "twitter_samples/tweets*.json")


def _tweets(corpora: Path, pattern: str) -> Iterator[str]:
    for path in sorted(corpora.glob(pattern)):
        tweets: Iterable[Any] = srsly.read_jsonl(path)
        for tweet in tweets:
            if "retweeted_status" not in tweet:
                yield " ".join(html.unescape(tweet["text"]).split())


def _reviews(corpora: Path) -> Iterator[str]:
    for file in _read(corpora, "comparative_sentences/labeledSentences.txt"):
        for line in (" ".join(line.split()) for line in file.split("\n")):
            if line and not re.match(r"[<*(]|\d_", line):  # which begin lines of annotation
                yield line


def _read(corpora: Path, pattern: str) -> Iterator[str]:
    for path in sorted(corpora.glob(pattern)):
        yield path.read_text(encoding="utf-8", errors="ignore")


def _paragraphs(parts: list[str]) -> str:
    text = "\n\n".join(filter(None, (" ".join(part.split()) for part in parts)))
    return re.sub("`` ?| ?''", '"', text)


if __name__ == "__main__":
    print(fetch_text(sys.argv[1]))

"""A sentence to a line, with a tag joined to each word: `Ida|B-PER left|O`, or `Ida/PER left/O`."""

from collections.abc import Sequence

from spacy_crfae.corpus.containers.rows import split_at_spaces
from spacy_crfae.corpus.records import TaggedSentence
from spacy_crfae.corpus.schemes import is_clear_tag
from spacy_crfae.corpus.sentences import SentenceCollector
from spacy_crfae.corpus.source import SourceFile, shown


def recognises(lines: Sequence[str]) -> bool:
    items = [item for line in lines for item in split_at_spaces(line)]
    joiner = _joiner(items)
    tags = [item.rpartition(joiner)[2] for item in items if joiner in item[1:]]
    # With one item to a line, the bars are those of a table.
    has_sentences = len(tags) > len(lines) and 4 * len(tags) >= 3 * len(items)
    return has_sentences and 4 * sum(map(is_clear_tag, tags)) >= len(tags)


def read(file: SourceFile) -> list[TaggedSentence]:
    lines = [(number, split_at_spaces(line)) for number, line in file.lines() if line.strip()]
    items = [item for _, line in lines for item in line]
    joiner = _joiner(items)
    # A part of speech may stand between the word and its tag, and a word may hold the joiner.
    joins = max(1, min((item.count(joiner) for item in items if joiner in item), default=1))
    collector = SentenceCollector()
    for number, line in lines:
        if line[0].startswith("-DOCSTART-"):
            collector.start_document()
            continue
        for item in line:
            word, *others = item.rsplit(joiner, joins)
            if not (word and others and others[-1]):
                problem = f"{shown(item)} is not a word with its tag. Write it as Ida{joiner}B-PER."
                raise file.error(number, problem)
            collector.add(word, others[-1], number)
        collector.end_sentence()
    return collector.sentences


def _joiner(items: list[str]) -> str:
    return max("|/", key=lambda joiner: sum(joiner in item for item in items))

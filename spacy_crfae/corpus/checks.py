"""What `spacy debug data` would say about entities, had it not skipped our factory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_crfae.corpus.align import CUT_TOKEN_FAULT, stalls_tokenizer
from spacy_crfae.corpus.conflicts import find_conflicts
from spacy_crfae.corpus.report import Counts, Report, counted
from spacy_crfae.corpus.source import shown

RARE_LABEL_COUNT = 50
LONG_SENTENCE = 500
EXAMPLES_SHOWN = 5


class WordVectors(Protocol):
    def find(self, words: list[str]) -> numpy.ndarray: ...


class Finding(NamedTuple):
    message: str
    examples: Sequence[str] = ()
    ruins_training: bool = False

    def lines(self) -> list[str]:
        heading = f"{'Error' if self.ruins_training else 'Warning'}: {self.message}"
        return [heading, *(f"  {example}" for example in self.examples[:EXAMPLES_SHOWN])]


@dataclass(frozen=True)
class CheckResult:
    # By split: "train", and "dev" if there is one.
    counts: dict[str, Counts]
    findings: list[Finding]
    # The share of the words in training entities that have a vector.
    vector_coverage: float | None = None

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.ruins_training]

    def lines(self) -> list[str]:
        labels = sorted({label for counts in self.counts.values() for label in counts.entities})
        rows = [["Label", *self.counts]]
        for label in labels:
            rows.append([label, *(f"{split.entities[label]:,}" for split in self.counts.values())])
        width = max(len(row[0]) for row in rows)
        lines = [name.ljust(width) + "".join(f"{n:>10}" for n in rest) for name, *rest in rows]
        if self.vector_coverage is not None:
            lines.append(f"Vectors cover {self.vector_coverage:.1%} of the words in entities.")
        for finding in sorted(self.findings, key=lambda finding: finding.ruins_training):
            lines += finding.lines()
        return lines


def check_corpus(
    train: Sequence[Doc],
    dev: Sequence[Doc] | None = None,
    *,
    nlp: Language | None = None,
    vectors: WordVectors | None = None,
    reports: Iterable[Report] = (),
) -> CheckResult:
    """Look for faults in gold Docs.

    With `nlp`, entities are compared with its tokenizer's bounds. The `reports` from reading add
    the spans that never made it into the Docs.
    """
    splits = {"train": train} if dev is None else {"train": train, "dev": dev}
    counts = {name: Counts() for name in splits}
    findings: list[Finding] = []
    for name, docs in splits.items():
        for doc in docs:
            counts[name].add(doc)
        findings += _check_size(name, counts[name])
        findings += _check_sentence_length(name, counts[name])
        findings += _check_sentence_bounds(name, docs)
        findings += _check_token_bounds(name, docs, nlp) if nlp else ()
    for report in reports:
        findings += _check_lost_spans(report)
    findings += _check_outside_tokens(train, counts["train"])
    findings += _check_labels(counts)
    findings += _check_conflicts([*train, *(dev or ())])
    findings += _check_shared_text(train, dev or ())
    coverage = None
    if vectors is not None and counts["train"].entities:
        coverage, low_coverage = _check_vectors(train, vectors)
        findings += low_coverage
    return CheckResult(counts, findings, coverage)


def _check_size(split: str, counts: Counts) -> Iterator[Finding]:
    if not counts.entities:
        yield Finding(
            f"{split} has no entities. Check that the right column or key was read "
            "(--tag-column), or annotate some.",
            ruins_training=True,
        )
    if counts.tokens > RARE_LABEL_COUNT and counts.sentences == counts.tokens:
        yield Finding(
            f"every sentence in {split} is one token long. Leave blank lines only between "
            "sentences.",
            ruins_training=True,
        )


def _check_sentence_length(split: str, counts: Counts) -> Iterator[Finding]:
    if counts.has_sentence_bounds and counts.tokens > LONG_SENTENCE * counts.sentences:
        yield Finding(
            f"sentences in {split} are {counts.tokens // counts.sentences:,} tokens long on "
            "average. Check that blank lines or a column of sentence ids part them."
        )


def _check_outside_tokens(train: Sequence[Doc], counts: Counts) -> Iterator[Finding]:
    if counts.entities and not any(token.ent_iob_ == "O" for doc in train for token in doc):
        yield Finding(
            "no token in train is marked as outside all entities, so a model would find entities "
            "everywhere. Add some fully annotated text.",
            ruins_training=not counts.incorrect_spans,
        )


def _check_labels(counts: dict[str, Counts]) -> Iterator[Finding]:
    train = counts["train"].entities
    dev = counts["dev"].entities if "dev" in counts else Counter()
    if rare := Counter({label: n for label, n in train.items() if n < RARE_LABEL_COUNT}):
        yield Finding(
            f"rare labels, with fewer than {RARE_LABEL_COUNT} training examples: {_listed(rare)}. "
            "Annotate more of them, or merge them with others."
        )
    if unseen := Counter({label: n for label, n in dev.items() if label not in train}):
        yield Finding(
            f"labels only in dev, which cannot be learnt: {_listed(unseen)}. "
            "Use the same labels in both, or move some examples to train.",
            ruins_training=bool(train) and 2 * unseen.total() > dev.total(),
        )
    spellings = defaultdict(list)
    for label in sorted(train + dev):
        spellings[label.casefold()].append(label)
    if alike := [" and ".join(labels) for labels in spellings.values() if len(labels) > 1]:
        yield Finding(
            f"labels that differ only in case: {'; '.join(alike)}. Spell each in one way."
        )


def _check_sentence_bounds(split: str, docs: Sequence[Doc]) -> Iterator[Finding]:
    crossing = [
        entity
        for doc in docs
        for entity in doc.ents
        if any(token.is_sent_start for token in entity[1:])
    ]
    if crossing:
        yield Finding(
            f"{_entities(crossing)} in {split} across a sentence bound, where none is predicted. "
            "Correct the entities or the bounds.",
            _described(crossing),
        )


def _check_token_bounds(split: str, docs: Sequence[Doc], nlp: Language) -> Iterator[Finding]:
    misaligned = []
    for doc in docs:
        if (entities := doc.ents) and not stalls_tokenizer(doc.text, nlp):
            tokens = nlp.tokenizer(doc.text)
            starts = {token.idx for token in tokens}
            ends = {token.idx + len(token) for token in tokens}
            misaligned += [
                entity
                for entity in entities
                if entity.start_char not in starts or entity.end_char not in ends
            ]
    if misaligned:
        yield Finding(
            f"{_entities(misaligned)} in {split} off the token bounds for --lang {nlp.lang}, so "
            "not to be found in raw text. Check --lang, or adapt the tokenizer.",
            _described(misaligned),
        )


def _check_lost_spans(report: Report) -> Iterator[Finding]:
    kinds = (kind for kind in report.repairs if kind.startswith(CUT_TOKEN_FAULT))
    if lost := [incident for kind in kinds for incident in report.repairs[kind]]:
        kept = report.counts.entities.total() + report.counts.incorrect_spans
        yield Finding(
            f"{len(lost):,} of {counted(len(lost) + kept, 'span')} off token bounds, and so lost "
            "to training. Check --lang, and that each end offset lies just after its span.",
            [str(incident) for incident in lost],
            ruins_training=len(lost) > kept,
        )


def _check_conflicts(docs: Sequence[Doc]) -> Iterator[Finding]:
    if conflicts := find_conflicts(docs):
        yield Finding(
            f"{counted(len(conflicts), 'phrase')} labelled in conflicting ways. "
            "Context may justify that; if not, correct them.",
            [f"{shown(phrase)}: {_listed(labels)}" for phrase, labels in conflicts],
        )


def _check_shared_text(train: Sequence[Doc], dev: Sequence[Doc]) -> Iterator[Finding]:
    dev_sentences = Counter(_sentences(dev))
    if not dev_sentences:
        return
    seen = {text for text in _sentences(train) if text in dev_sentences}
    # By length, since datelines and the like are short and recur in any corpus.
    shared_length = sum(len(text) * dev_sentences[text] for text in seen)
    share = shared_length / max(1, sum(len(text) * n for text, n in dev_sentences.items()))
    if seen:
        yield Finding(
            f"{counted(sum(dev_sentences[text] for text in seen), 'sentence')} of dev "
            f"({share:.1%} of its text) shared with train, which flatters the scores. "
            "Remove them from one of the two.",
            [shown(text) for text in sorted(seen, key=lambda text: (-len(text), text))],
            ruins_training=share > 0.5,
        )


def _check_vectors(train: Sequence[Doc], vectors: WordVectors) -> tuple[float, list[Finding]]:
    tokens = (token for doc in train for entity in doc.ents for token in entity)
    words = Counter(token.text for token in tokens if not token.is_space)
    rows = vectors.find(list(words))
    missing = Counter({word: words[word] for word, row in zip(words, rows, strict=True) if not row})
    coverage = 1 - missing.total() / max(1, words.total())
    finding = Finding(
        "most words in entities have no vector. Use vectors for this language and domain.",
        [f"{shown(word)} {count:,}" for word, count in missing.most_common(EXAMPLES_SHOWN)],
    )
    return coverage, [finding] if coverage < 0.5 else []


def _sentences(docs: Sequence[Doc]) -> Iterator[str]:
    for doc in docs:
        for sentence in doc.sents if doc.has_annotation("SENT_START") else [doc[:]]:
            yield " ".join(token.text for token in sentence if not token.is_space)


def _listed(labels: Counter[str]) -> str:
    return ", ".join(f"{label} {count:,}" for label, count in labels.most_common())


def _entities(entities: list[Span]) -> str:
    return counted(len(entities), "entity", "entities")


def _described(entities: list[Span]) -> list[str]:
    return [f"{entity.label_} {shown(entity.text)}" for entity in entities[:EXAMPLES_SHOWN]]

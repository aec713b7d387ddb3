"""What `spacy debug data` would say about entities, had it not skipped our factory."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_crfae.corpus.align import CUT_TOKEN_FAULT
from spacy_crfae.corpus.conflicts import find_conflicts
from spacy_crfae.corpus.report import Counts, Incident, Report, counted
from spacy_crfae.corpus.schemes import NO_START_FAULT
from spacy_crfae.corpus.source import shown
from spacy_crfae.corpus.symbol_runs import stalls_tokenizer
from spacy_crfae.vectors.table import VectorTable

RARE_LABEL_COUNT = 50
SHORT_SENTENCE, LONG_SENTENCE = 1.5, 500
MIN_PARTED_TAGS = 10
# Large English tables cover over 95% of the ordinary words in news, tweets and biomedical text,
# and under 75% of those in German or Danish. A few words are too few to judge by.
MIN_LANGUAGE_COVERAGE, MIN_DISTINCT_WORDS = 0.8, 50
EXAMPLES_SHOWN = 5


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
    suggests_another_language: bool = False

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
    vectors: VectorTable | None = None,
    reports: Sequence[Report] = (),
    requires_fitting_vectors: bool = False,
    nested: bool = False,
) -> CheckResult:
    """Look for faults in gold Docs.

    With `nlp`, entities are compared with its tokenizer's bounds. The `reports` from reading add
    the spans that never made it into the Docs. Vectors that seem to be for another language get a
    warning, or an error with `requires_fitting_vectors`.
    """
    splits = {"train": train} if dev is None else {"train": train, "dev": dev}
    counts = {name: Counts() for name in splits}
    findings: list[Finding] = []
    for name, docs in splits.items():
        for doc in docs:
            counts[name].add(doc, nested=nested)
        findings += _check_size(name, counts[name])
        findings += _check_sentence_length(name, counts[name])
        findings += _check_sentence_bounds(name, docs)
        findings += _check_token_bounds(name, docs, nlp) if nlp else ()
    for report in reports:
        findings += _check_lost_spans(report)
    findings += _check_row_order([*train, *(dev or ())], reports)
    findings += _check_outside_tokens(train, counts["train"])
    findings += _check_labels(counts)
    findings += _check_conflicts([*train, *(dev or ())])
    findings += _check_shared_text(train, dev or ())
    coverage, foreign = None, list[Finding]()
    if vectors is not None and counts["train"].entities:
        coverage, low_coverage = _check_vectors(train, vectors)
        findings += low_coverage
        foreign += _check_vector_language(train, vectors, is_error=requires_fitting_vectors)
    return CheckResult(counts, findings + foreign, coverage, bool(foreign))


def _check_size(split: str, counts: Counts) -> Iterator[Finding]:
    if not counts.entities:
        yield Finding(
            f"{split} has no entities. Check that the right column or key was read "
            "(--tag-column), or annotate some.",
            ruins_training=True,
        )
    if RARE_LABEL_COUNT < counts.tokens < SHORT_SENTENCE * counts.sentences:
        amount = "every" if counts.sentences == counts.tokens else "nearly every"
        yield Finding(
            f"{amount} sentence in {split} is one token long. Leave blank lines only between "
            "sentences, and if the rows were shuffled or sorted, restore their order.",
            ruins_training=True,
        )


def _check_row_order(docs: Sequence[Doc], reports: Sequence[Report]) -> Iterator[Finding]:
    """Shuffled rows part nearly every I- tag from the tag that it continued."""
    parted = [one for report in reports for one in _incidents(report, NO_START_FAULT)]
    lengths = [len(entity) for doc in docs for entity in doc.ents]
    continuing = sum(lengths) - len(lengths)
    # If hardly any entity has a start tag, the file is in IOB1 but for a few slips.
    if max(MIN_PARTED_TAGS, 2 * continuing) <= len(parted) < 0.8 * len(lengths):
        yield Finding(
            f"{len(parted):,} tags continue an entity that has not started, and only "
            f"{continuing:,} follow their start. If the rows were shuffled or sorted, restore "
            "their order; otherwise give each entity its start tag.",
            [str(incident) for incident in parted],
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
            "everywhere. Add some fully annotated text or, if a label stands for O, drop it with "
            "--map-labels LABEL=O.",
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
            "Give both the same labels with --map-labels, or move some examples to train.",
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
    if lost := _incidents(report, CUT_TOKEN_FAULT):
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


def _check_vectors(train: Sequence[Doc], vectors: VectorTable) -> tuple[float, list[Finding]]:
    tokens = (token for doc in train for entity in doc.ents for token in entity)
    coverage, missing = _coverage(Counter(one.text for one in tokens if not one.is_space), vectors)
    message = "most words in entities have no vector. Use vectors for this language and domain."
    return coverage, [Finding(message, missing)] if coverage < 0.5 else []


def _check_vector_language(
    train: Sequence[Doc], vectors: VectorTable, *, is_error: bool
) -> Iterator[Finding]:
    # Languages share their names and their shortest words, so those show nothing.
    texts = (token.text for doc in train for token in doc if not token.ent_type and token.is_alpha)
    words = Counter(
        text for text in texts if text == text.lower() and (text[3:] or text == text.upper())
    )
    coverage, missing = _coverage(words, vectors)
    if coverage < MIN_LANGUAGE_COVERAGE and len(words) >= MIN_DISTINCT_WORDS:
        yield Finding(
            f"only {coverage:.0%} of the ordinary words in train have a vector, so the vectors "
            "seem to be for another language. Use vectors for this one, or none.",
            missing,
            ruins_training=is_error,
        )


def _coverage(words: Counter[str], vectors: VectorTable) -> tuple[float, list[str]]:
    """Give the share of the words that have a vector, and the commonest that have none."""
    rows = vectors.find(list(words))
    missing = Counter({word: words[word] for word, row in zip(words, rows, strict=True) if not row})
    examples = [f"{shown(word)} {count:,}" for word, count in missing.most_common(EXAMPLES_SHOWN)]
    return 1 - missing.total() / max(1, words.total()), examples


def _incidents(report: Report, fault: str) -> list[Incident]:
    return [one for kind, all_ in report.repairs.items() if kind.startswith(fault) for one in all_]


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

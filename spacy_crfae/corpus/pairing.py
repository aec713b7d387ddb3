"""Two annotations of one text, paired token by token."""

import bisect
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from spacy.language import Language

from spacy_crfae.corpus.reading import ReadOptions, Report, read_sourced_docs
from spacy_crfae.corpus.records import Place, SourcedDoc
from spacy_crfae.corpus.report import counted
from spacy_crfae.corpus.source import shown
from spacy_crfae.errors import InputError
from spacy_crfae.nesting import all_entities

# After a token that is only spelt differently, most of this many agree again.
_LOOK_AHEAD = 8


@dataclass
class Annotation:
    """A file's tokens, less those of whitespace, in one sequence."""

    path: Path
    report: Report
    words: list[str] = field(default_factory=list)
    # These are IOB2, with "" for an unannotated token.
    tags: list[str] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)
    # With --nested, these are all entities, as (first token, end, label).
    spans: list[tuple[int, int, str]] = field(default_factory=list)
    # This is false if the tokens may be a tokenizer's, which cuts them to fit each file's entities.
    has_own_tokens: bool = True

    @classmethod
    def read(cls, path: Path, nlp: Language, options: ReadOptions) -> "Annotation":
        annotation = cls(path, Report())
        for sourced in read_sourced_docs(path, nlp, options, annotation.report):
            annotation._add(sourced, nested=options.nested)
        return annotation

    @property
    def labels(self) -> set[str]:
        return set(self.report.counts.entities)

    def _add(self, sourced: SourcedDoc, *, nested: bool) -> None:
        doc, place, lines = sourced
        self.has_own_tokens &= lines is not None
        if nested:
            before = [*itertools.accumulate((not t.is_space for t in doc), initial=len(self.words))]
            entities = all_entities(doc, nested=True)
            self.spans += [(before[one.start], before[one.end], one.label_) for one in entities]
        position = "I"
        for token in doc:
            if token.is_sent_start:
                self.sentence_starts.append(len(self.words))
            if token.ent_iob_ == "B":
                position = "B"
            if not token.is_space:
                self.words.append(token.text)
                self.tags.append(
                    f"{position}-{token.ent_type_}" if token.ent_type else token.ent_iob_
                )
                self.places.append(place._replace(line=lines[token.i]) if lines else place)
                position = "I"

    def describe(self, index: int) -> str:
        if index >= len(self.words):
            return f"{self.places[-1] if self.places else self.path} is the last"
        return f"{self.places[index]} has {shown(self.words[index])}"


def read_pair(
    gold_path: Path,
    predicted_path: Path | None,
    nlp: Language,
    options: ReadOptions,
    predicted_column: str | None,
) -> tuple[Annotation, Annotation]:
    """Read two annotations of the same tokens. With no `predicted_path`, one file holds both."""

    def read(path: Path, column: int | str | None) -> Annotation:
        return Annotation.read(path, nlp, replace(options, tag_column=column, cuts_tokens=True))

    gold = read(gold_path, options.tag_column)
    columns = gold.report.tag_columns
    if predicted_path is None and options.nested:
        half = len(columns) // 2
        if not (options.tag_column and predicted_column) and (half < 2 or len(columns) % 2):
            raise _one_file_error(gold_path, "gold and predicted tags need as many columns each")
        gold = read(gold_path, options.tag_column or ",".join(map(str, columns[:half])))
        predicted = read(gold_path, predicted_column or ",".join(map(str, columns[half:])))
    elif predicted_path is None:
        if not (options.tag_column and predicted_column) and len(columns) < 2:
            raise _one_file_error(gold_path, "no second column of tags was found")
        gold = gold if options.tag_column else read(gold_path, columns[-2])
        predicted = read(gold_path, predicted_column or columns[-1])
        if gold.report.choices == predicted.report.choices and columns:
            raise _one_file_error(gold_path, "the gold tags and the predictions are in one column")
        if gold.labels and predicted.labels and not gold.labels & predicted.labels:
            raise _one_file_error(gold_path, "its two columns of tags have no label in common")
    else:
        predicted = read(predicted_path, predicted_column or options.tag_column)
        has_more_columns = len(predicted.report.tag_columns) > max(len(columns), 1)
        if (
            has_more_columns
            and not (predicted_column or options.nested)
            and predicted.tags == gold.tags
        ):
            # The second file is the gold one, with a column added.
            predicted = read(predicted_path, predicted.report.tag_columns[-1])
    return _paired(gold, predicted)


def differently_spelt(gold: Annotation, predicted: Annotation) -> list[int]:
    pairs = enumerate(zip(gold.words, predicted.words, strict=False))
    return [index for index, (ours, theirs) in pairs if ours != theirs]


def _paired(gold: Annotation, predicted: Annotation) -> tuple[Annotation, Annotation]:
    is_tokenised_by_us = not (gold.has_own_tokens and predicted.has_own_tokens)
    if is_tokenised_by_us and "".join(gold.words) == "".join(predicted.words):
        cuts = sorted({*_ends(gold.words), *_ends(predicted.words)})
        return _retokenized(gold, cuts), _retokenized(predicted, cuts)
    divergence = _first_divergence(gold, predicted)
    counts = len(gold.words), len(predicted.words)
    # One token lost and another gained leave the counts equal, but move the sentences.
    is_shifted = divergence is not None and gold.sentence_starts != predicted.sentence_starts
    if counts[0] != counts[1] or is_shifted:
        index = min(counts) if divergence is None else divergence
        raise InputError(
            f"The files do not hold the same tokens: {gold.path} has {counts[0]:,} and "
            f"{predicted.path} has {counts[1]:,}. They part after {counted(index, 'token')}, where "
            f"{gold.describe(index)} and {predicted.describe(index)}. Tokens are paired by "
            "position, so tag the gold file's own tokens, in its order."
        )
    return gold, predicted


def _first_divergence(gold: Annotation, predicted: Annotation) -> int | None:
    for index in differently_spelt(gold, predicted):
        ahead = slice(index + 1, index + 1 + _LOOK_AHEAD)
        pairs = itertools.zip_longest(gold.words[ahead], predicted.words[ahead])
        agree = [ours == theirs for ours, theirs in pairs]
        if 2 * sum(agree) < len(agree):
            return index
    return None


def _ends(words: Iterable[str]) -> list[int]:
    return list(itertools.accumulate(map(len, words)))


def _retokenized(annotation: Annotation, cuts: list[int]) -> Annotation:
    """Put the same entities over tokens that end at these offsets in the joined words."""
    text, starts = "".join(annotation.words), [0, *_ends(annotation.words)]
    finer = replace(annotation, words=[], tags=[], places=[], sentence_starts=[])
    moved = [bisect.bisect_right(cuts, offset) for offset in starts]
    finer.spans = [(moved[start], moved[end], label) for start, end, label in annotation.spans]
    for start, end in itertools.pairwise([0, *cuts]):
        index = bisect.bisect_right(starts, start) - 1
        tag = annotation.tags[index]
        finer.words.append(text[start:end])
        finer.tags.append(f"I{tag[1:]}" if tag.startswith("B") and start > starts[index] else tag)
        finer.places.append(annotation.places[index])
    return finer


def _one_file_error(path: Path, cause: str) -> InputError:
    remedy = (
        "Give the predictions as a second file, or name the gold column with --tag-column and the "
        "predicted one with --pred-column."
    )
    return InputError.at(path, None, f"{cause}. {remedy}")

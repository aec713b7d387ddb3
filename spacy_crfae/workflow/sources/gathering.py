"""All of a training's sources, put together into training Docs and a fair dev set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_crfae.corpus.checks import check_corpus
from spacy_crfae.corpus.options import ReadOptions
from spacy_crfae.corpus.report import Report, measure
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.fairness import Seen
from spacy_crfae.evaluation.loading import blank_pipeline
from spacy_crfae.messages import say, warn
from spacy_crfae.nesting import labels_in
from spacy_crfae.overlap import sentence_keys
from spacy_crfae.workflow.holdout import hold_out, unseen_part
from spacy_crfae.workflow.job import TrainingData
from spacy_crfae.workflow.recipe import Recipe
from spacy_crfae.workflow.sources import patterns as term_lists
from spacy_crfae.workflow.sources.gold import Annotation, read_gold
from spacy_crfae.workflow.sources.raw_text import RawText, read_raw, select_raw_text
from spacy_crfae.workflow.sources.teacher import labelled_by, with_labelled_text
from spacy_crfae.workflow.sources.weak_labels import guess_outside


@dataclass(frozen=True, kw_only=True)
class Sources:
    """The fields are the options of `train` with those names."""

    data: Annotation | None
    dev: Annotation | None
    read_options: ReadOptions
    annotates: Sequence[str]
    raw_text: RawText | None
    patterns: Sequence[Path]
    entity_share: float | None
    teacher: Language | None
    labelled: Path

    def gather(
        self,
        recipe: Recipe,
        *,
        checks: bool,
        train_teacher: Callable[[TrainingData], Language] | None,
    ) -> TrainingData:
        nlp = blank_pipeline(recipe.lang)
        patterns = term_lists.read_pattern_files(self.patterns)
        gold, dev = self._read_annotation(nlp, recipe, checks=checks)
        raw = []
        if self.raw_text is not None:
            raw = read_raw(self.raw_text, nlp, self.read_options.encoding)
        if patterns:
            term_lists.report_matches(patterns, gold or raw, nlp)
        if not gold:
            gold, raw = self._label_alone(select_raw_text(raw, [], dev), dev, patterns, recipe), []
        data = replace(self._with_fair_dev(gold, dev, recipe), patterns=patterns)
        teacher = train_teacher(data) if train_teacher else self.teacher
        raw = raw and select_raw_text(raw, data.train, data.dev)
        if teacher is None:
            return replace(data, raw=raw)
        if raw:
            mixed = with_labelled_text(
                data.train, teacher, raw, self.labelled, nested=recipe.nested
            )
            data = replace(data, train=mixed)
        return replace(data, teacher=None if train_teacher else teacher.path)

    def _read_annotation(
        self, nlp: Language, recipe: Recipe, *, checks: bool
    ) -> tuple[list[Doc], list[Doc]]:
        """Return the data and dev, unless they have a fault that would ruin training."""
        options, gold, dev, reports = self.read_options, list[Doc](), list[Doc](), list[Report]()
        if self.data is not None:
            gold, report = read_gold(self.data, nlp, options, self.annotates)
            reports.append(report)
        if self.dev is not None:
            dev, report = read_gold(self.dev, nlp, options)
            reports.append(report)
        if gold and checks:
            # This comes before dev is split off, so that it is the user's files that are judged.
            settings = {"vectors": recipe.table, "reports": reports, "nested": options.nested}
            result = check_corpus(gold, dev or None, nlp=nlp, **settings)  # type: ignore[arg-type]
            say(*result.lines())
            if result.errors:
                problems = " ".join(finding.message for finding in result.errors)
                raise InputError(f"These faults would ruin training: {problems}")
            if recipe.base and result.suggests_another_language:
                warn(
                    f"The base {recipe.base} is for {nlp.__class__.__name__}, and the data does "
                    "not seem to be in that language. Give the data's own with --lang."
                )
        return gold, dev

    def _label_alone(
        self, raw: list[Doc], dev: list[Doc], patterns: list[term_lists.Pattern], recipe: Recipe
    ) -> list[Doc]:
        if self.teacher is not None:
            wanted = labels_in(dev, nested=recipe.nested)
            raw = labelled_by(self.teacher, raw, self.labelled, wanted=wanted, nested=recipe.nested)
        else:
            term_lists.label_by_patterns(raw, patterns, blank_pipeline(recipe.lang, raw[0].vocab))
        if not any(token.ent_iob_ == "O" for doc in raw for token in doc):
            guess_outside(raw, recipe.table, self.entity_share)
        return raw

    def _with_fair_dev(self, train: list[Doc], dev: list[Doc], recipe: Recipe) -> TrainingData:
        """Keep from dev whatever the model, its base or its teacher is trained on."""
        is_split, earlier = not dev, Seen()
        if is_split:
            train, dev = hold_out(train)
        if recipe.start:
            earlier.records.append(recipe.start.trained_on)
        if self.teacher is not None and (self.data is not None or not is_split):
            earlier.records += Seen.by(self.teacher).records
        fair, seen = unseen_part(dev, Seen([*earlier.records, sentence_keys(train)]))
        if fair and seen:
            say(f"Left out of dev, as trained on already: {measure(seen)}")
        caveat = None
        if not fair:
            caveat = "nearly all of dev has been trained on, here or by the base or the teacher"
        elif not earlier.is_complete:
            caveat = "the base or the teacher has no full record of the text that it trained on"
        if caveat:
            caveat = f"The dev score may be too high: {caveat}. Evaluate on new text."
        if self.data is None and is_split:
            caveat = (
                "Dev is model-labelled, so the scores and the confidences measure agreement with "
                f"the {'patterns' if self.teacher is None else 'teacher'}, and not accuracy. "
                "`suggest` picks the first texts to annotate."
            )
        return TrainingData(
            train=train + seen * is_split,
            dev=fair or dev,
            is_dev_split=is_split,
            is_dev_seen=not fair,
            caveat=caveat,
        )

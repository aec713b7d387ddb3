"""Gold data with coarser or fewer labels, which a teacher completes."""

import random
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from spacy.tokens import Doc

from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.test_sets import AnnotatedSet
from pipelines.recipe.text import Offsets
from spacy_crfae.corpus.options import ReadOptions
from spacy_crfae.corpus.splitting import split_doc
from spacy_crfae.coverage import annotates
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import blank_pipeline
from spacy_crfae.nesting import labels_in
from spacy_crfae.pipeline.token_probabilities import stored_probabilities
from spacy_crfae.workflow.sources.gold import read_gold

NONE = "O"  # among a gold label's meanings, that it may be none of ours
_WORKS = ["EVENT", "LANGUAGE", "LAW", "PRODUCT", "WORK_OF_ART"]
_PLACES = ["FAC", "GPE", "LOC"]
_NUMBERS = ["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"]
LABELS = sorted([*_WORKS, *_PLACES, *_NUMBERS, "NORP", "ORG", "PERSON"])
_USUAL = {"PER": ["PERSON"], "MISC": [*_WORKS, "NORP", NONE], "OTH": [*_WORKS, NONE]}
_DEV_SHARE, _TOKENS_A_DOC = 0.1, 300
# A span that may be none of ours is kept if the teacher gives it this chance of being an entity.
_LEAST_PROBABILITY = 0.3


@dataclass(frozen=True)
class Gold:
    train: list[Doc]
    dev: list[Doc]
    meanings: dict[str, list[str]]  # those of our labels that each of the data's may stand for

    @classmethod
    def read(cls, path: Path, dev: Path | None, ready: ReadyPipeline, stated: str) -> "Gold":
        """`stated` is like "ORT=GPE|LOC|FAC,FIRMA=ORG". With no `dev`, a tenth is held out."""
        nlp = blank_pipeline(ready.lang)
        docs, _ = read_gold(path, nlp, ReadOptions())
        train = [one for doc in docs for one in split_doc(doc, _TOKENS_A_DOC)]
        if dev is None:
            random.Random(0).shuffle(train)
            count = max(round(_DEV_SHARE * len(train)), 1)
            train, held_out = train[count:], train[:count]
        else:
            held_out = read_gold(dev, nlp, ReadOptions())[0]
        found = labels_in(train + held_out, nested=False)
        known = {label: [label] for label in LABELS} | _USUAL
        known["LOC"] = [label for label in _PLACES if label == "LOC" or label not in found]
        known |= ready.gold_labels | _parsed(stated)
        if unknown := sorted(found - known.keys()):
            remedy = f'Say what each stands for, as in --vars.gold_labels "{unknown[0]}=GPE|LOC".'
            raise InputError.at(path, None, f"{unknown} are not among {LABELS}. {remedy}")
        gold = cls(train, held_out, {label: known[label] for label in sorted(found)})
        if not (train and labels_in(held_out, nested=False) & set(gold.checked.values())):
            problem = "this has too few entities with our labels to learn from and calibrate on."
            raise InputError.at(path, None, problem)
        return gold

    @cached_property
    def checked(self) -> dict[str, str]:
        """The data's label for each of ours of which it marks every entity."""
        sure = {theirs: ours for theirs, ours in self.meanings.items() if NONE not in ours}
        return {label: theirs for theirs, ours in sure.items() for label in ours}

    def dev_set(self, ready: ReadyPipeline) -> AnnotatedSet:
        return AnnotatedSet(self.dev, self.checked, ready)

    def completed(self, gold: Doc, tagged: Doc, found: list[Offsets]) -> list[Offsets]:
        """The entities of `gold` with all our labels. The teacher has `found` some in `tagged`."""
        labels, (starts, ends, values) = stored_probabilities(tagged)  # type: ignore[misc]
        sure, doubtful = list[Offsets](), list[Offsets]()
        for span in gold.ents:
            meanings = self.meanings[span.label_]
            rows = values[(starts < span.end_char) & (ends > span.start_char)]
            chances = dict(zip(labels, rows.sum(axis=0) / max(len(rows), 1), strict=True))
            if not (ours := [label for label in meanings if label != NONE]):
                continue
            entity = span.start_char, span.end_char, max(ours, key=lambda x: chances.get(x, 0))
            if NONE not in meanings:
                sure.append(entity)
            elif sum(chances.values()) >= _LEAST_PROBABILITY:
                doubtful.append(entity)
        # An amount that holds a marked currency, or a date that holds a holiday, stays whole.
        named = {label for ours in self.meanings.values() for label in ours}
        unmarked = [entity for entity in found if entity[2] not in named]
        unchecked = [
            entity for entity in found if entity[2] in named and not self._rules_out(gold, entity)
        ]
        holding = [one for one in unmarked if not any(_lies_in(one, other) for other in doubtful)]
        kept, is_taken = [], np.zeros(len(gold.text), dtype=bool)
        for start, end, label in (*sure, *holding, *doubtful, *unchecked):
            if not is_taken[start:end].any():
                is_taken[start:end] = True
                kept.append((start, end, label))
        return sorted(kept)

    def _rules_out(self, gold: Doc, entity: Offsets) -> bool:
        """Whether somebody would have marked it."""
        start, end, label = entity
        tokens = gold.char_span(start, end, alignment_mode="expand") or ()
        is_read = any(token.ent_iob for token in tokens)
        return is_read and label in self.checked and annotates(gold, self.checked[label])


def _lies_in(inner: Offsets, outer: Offsets) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _parsed(stated: str) -> dict[str, list[str]]:
    meanings = {}
    for entry in filter(str.strip, stated.split(",")):
        theirs, _, listed = entry.partition("=")
        meanings[theirs.strip()] = ours = [label.strip() for label in listed.split("|")]
        if not set(ours) <= {*LABELS, NONE}:
            raise InputError(
                f"gold_labels has '{entry}'. Write entries such as ORT=GPE|LOC, with commas "
                f"between them, from {NONE} and {LABELS}."
            )
    return meanings

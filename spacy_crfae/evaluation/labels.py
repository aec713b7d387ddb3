"""Checking that a pipeline and some annotated data call their entities by the same labels."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from spacy.language import Language
from spacy.training import Example
from typing_extensions import Self

from spacy_crfae.evaluation.loading import entity_labels
from spacy_crfae.nesting import all_entities

# By chance, a rare label may be missing from the training data or from a small dev set.
_CHANCE_SHARE, _CHANCE_ENTITIES = 0.05, 3


@dataclass(frozen=True, kw_only=True)
class LabelMismatch:
    pipeline_labels: set[str]
    # These count the entities of each label, in the data and among the predictions.
    gold: Counter[str]
    found: Counter[str]

    @classmethod
    def between(
        cls,
        nlp: Language,
        tagged: list[Example],
        only: Collection[str] = (),
        *,
        nested: bool = False,
    ) -> Self:
        """Predictions count only if they have a label from `only`, where that is given."""
        found, gold = (
            Counter(span.label_ for doc in docs for span in all_entities(doc, nested=nested))
            for docs in ([eg.predicted for eg in tagged], [eg.reference for eg in tagged])
        )
        return cls(
            pipeline_labels=entity_labels(nlp) | set(found),
            gold=gold,
            found=Counter({label: found[label] for label in only}) if only else found,
        )

    @property
    def is_serious(self) -> bool:
        """Tell whether the entities with a label that the other side lacks are beyond chance."""
        return self.pipeline_labels.isdisjoint(self.gold) or any(
            sum(count for label, count in counts.items() if label not in others)
            > _CHANCE_SHARE * counts.total() + _CHANCE_ENTITIES
            for counts, others in [(self.gold, self.pipeline_labels), (self.found, self.gold)]
        )

    def __str__(self) -> str:
        ours, theirs = sorted(self.pipeline_labels), sorted(self.gold)
        problem = f"The data's labels are {theirs}, and the pipeline's are {ours}."
        if not (unknown := sorted(self.gold.keys() - self.pipeline_labels)):
            return f"{problem} The data must mark all of the pipeline's labels."
        return (
            f"{problem} Rename the data's with --map-labels {unknown[0]}=LABEL, or drop one with "
            f"--map-labels {unknown[0]}=O."
        )

"""Whether a pipeline has trained on the text that it is to be judged on."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

from spacy.language import Language
from spacy.pipeline import EntityRecognizer
from spacy.tokens import Doc
from typing_extensions import Self

from spacy_crfae.evaluation.loading import our_components
from spacy_crfae.overlap import CHANCE_OVERLAP, seen_share
from spacy_crfae.pipeline.component import trained_on
from spacy_crfae.pipeline.trained_on import TrainedOn


@dataclass
class Seen:
    """The sentences that are in any of some records."""

    records: list[Container[bytes]] = field(default_factory=list)

    @classmethod
    def by(cls, nlp: Language) -> Self:
        """spaCy's own `ner` keeps no record."""
        others = (pipe for _, pipe in nlp.pipeline if isinstance(pipe, EntityRecognizer))
        ours = map(trained_on, our_components(nlp).values())
        return cls([*ours, *(TrainedOn(is_complete=False) for _ in others)])

    def __contains__(self, key: Any) -> bool:
        return any(key in record for record in self.records)

    @property
    def is_complete(self) -> bool:
        return all(getattr(record, "is_complete", True) for record in self.records)

    def share_of(self, docs: list[Doc]) -> float:
        """The share of the Docs' words that was trained on, or 0 if chance would explain it."""
        share = seen_share(docs, self)
        return share if share > CHANCE_OVERLAP else 0.0

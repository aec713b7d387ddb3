"""Telling whether tags are of the kind that a feature was trained on."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spacy_crfae.errors import InputError
from spacy_crfae.features.extract import Extractor
from spacy_crfae.features.kinds import predicted_attrs
from spacy_crfae.features.tables import ValueTable

# POS is the same everywhere, and new lemmas and morphology are to be expected.
_WITH_A_TAG_SET = ("TAG", "DEP")
# With nothing else to go by, so many new tags, if they are most of a batch's, show another set.
_MANY_NEW_TAGS = 4


def trained_values(extractor: Extractor) -> dict[str, ValueTable]:
    """The table of each attribute with a tag set that prediction reads."""
    return {
        attr: table
        for name, feature in extractor.features(training=False).items()
        for attr in predicted_attrs([feature]).intersection(_WITH_A_TAG_SET)
        if isinstance(table := extractor.tables[name], ValueTable)
    }


@dataclass(frozen=True)
class TagSet:
    attr: str
    table: ValueTable
    offered: set[int]  # the labels of the host's components that set it, if they list any

    @cached_property
    def _known(self) -> set[int]:
        return set(self.table.known.tolist())

    def has_strangers(self, values: np.ndarray) -> bool:
        """Tell whether some values come from neither training nor the host's own component."""
        return bool(self.offered and set(values.tolist()) - self._known - self.offered)

    def check(self, columns: Iterable[np.ndarray]) -> None:
        """A rare tag that training never met is no fault, so whole sets are compared."""
        found = {value for column in columns for value in column.tolist()}
        known, new = self._known, found - self._known
        if self.offered:
            shared = len(known & self.offered)
            is_other = 2 * shared < min(len(known), len(self.offered)) and bool(new & self.offered)
        else:
            # A table that was fitted to a mere sample expects values that it does not know.
            is_whole = self.table.spare == 1
            is_other = is_whole and len(new) >= _MANY_NEW_TAGS and 2 * len(new) > len(found)
        if is_other:
            raise InputError(
                f"crfae_ner uses {self.attr} as a feature, and this pipeline sets {self.attr} "
                "from another tag set than the one that it was trained with. Source the component "
                f"that set {self.attr} in training too, or train crfae_ner again in this pipeline."
            )

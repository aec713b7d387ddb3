"""The names that tools and language models give to the parts of a record, most usual first.

A key matches in any case and with any word separator: `begin_offset` also finds `BeginOffset`.
"""

import functools
import re
from collections.abc import Iterable
from typing import Any


def _names(spaced: str) -> tuple[str, ...]:
    return tuple(spaced.split())


TEXT = _names(
    "text data content sentence full_text source_text original_text raw_text input_text input "
    "passage paragraph utterance"
)
WORDS = _names("tokenized_text tokens words")
SPANS = _names("entities label labels annotations ents named_entities entity_mentions mentions")

START = _names(
    "start start_offset start_char start_idx start_index start_position start_pos char_start "
    "begin begin_offset offset"
)
END = _names("end end_offset end_char end_idx end_index end_position end_pos char_end stop")
LENGTH = _names("length len")
# These hold the start and the end together.
BOUNDS = _names("span offsets offset position char_span")
LABEL = _names(
    "label entity_type entity_group type tag labels category class entity_label entity_class "
    "entity_category extraction_class ner_tag ner_label kind entity"
)
QUOTE = _names(
    "text span_text entity_text entity_value entity_name extraction_text mention surface "
    "surface_form quote entity name phrase term span string"
)
# Tools put a normalised form under the last two, which cannot be used to check offsets.
STRING = (*QUOTE, "word", "value")


@functools.lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def present(fields: Any, usual: Iterable[str]) -> list[str]:
    """List the keys of an object that are among the usual ones and not null, in the usual order."""
    if not isinstance(fields, dict):
        return []
    return [key for key in _matching(tuple(fields), tuple(usual)) if fields[key] is not None]


@functools.lru_cache(maxsize=4096)
def _matching(own: tuple[str, ...], usual: tuple[str, ...]) -> list[str]:
    """The records of a file mostly have the same keys, so they share this work."""
    ranks = {plain_name(name): rank for rank, name in reversed(list(enumerate(usual)))}
    found = (key for key in own if plain_name(key) in ranks)
    return sorted(found, key=lambda key: (ranks[plain_name(key)], key not in usual))


def first_value(fields: Any, usual: Iterable[str]) -> Any:
    return next((fields[key] for key in present(fields, usual)), None)


def label_and_string(fields: dict[str, Any], strings: Iterable[str]) -> tuple[Any, str | None]:
    """Give an entity's label and words. "entity" is the label unless another key is."""
    label_key = next(iter(present(fields, LABEL)), "")
    found = (fields[key] for key in present(fields, strings) if key != label_key)
    return fields.get(label_key), next((one for one in found if isinstance(one, str)), None)

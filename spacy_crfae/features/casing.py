"""The same text in another case, so that a model does not rely on capitals alone."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
from spacy.tokens import Doc

CASES: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "title": str.title,
}
_CASE_SHARES = (0.45, 0.35, 0.2)
_KEPT: list[Any] = ["NORM", "SENT_START", "ENT_IOB", "ENT_TYPE", "TAG", "POS", "MORPH", "LEMMA"]


def vary_case(docs: list[Doc], share: float) -> list[Doc]:
    """Replace about this share of the Docs by copies in lower case, capitals or title case."""
    if not share:  # and draw no random number
        return docs
    cases = [*CASES.values(), None]
    drawn = np.random.choice(
        len(cases), len(docs), p=[*np.multiply(share, _CASE_SHARES), 1 - share]
    )
    pairs = zip(docs, (cases[i] for i in drawn), strict=True)
    return [in_case(doc, case) if case else doc for doc, case in pairs]


def in_case(doc: Doc, case: Callable[[str], str]) -> Doc:
    """Every token keeps its place in the text, so "ß" is not turned into "SS"."""
    words = [new if len(new := case(token.text)) == len(token) else token.text for token in doc]
    spaces = (doc.to_array("SPACY") > 0).tolist()
    changed = Doc(doc.vocab, words=words, spaces=spaces, user_data=copy.copy(doc.user_data))
    changed.has_unknown_spaces = doc.has_unknown_spaces
    # A parse sets the sentence bounds itself, and spaCy refuses to be given both.
    parse: list[Any] = ["HEAD", "DEP"] * doc.has_annotation("DEP")
    kept = [attr for attr in _KEPT if not (parse and attr == "SENT_START")] + parse
    columns: Any = doc.to_array(kept)
    return changed.from_array(kept, columns)

"""`Span._.crfae_score`, and where its values are kept.

They lie in `doc.user_data` under the keys of span extensions, so they are saved and moved wherever
spaCy moves those. Such a key holds only the bounds, so each value is a dict by label.
"""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.tokens import Doc, Span

PREDICTED = "crfae_predicted"
CANDIDATES = "crfae_candidates"


def get_score(span: Span) -> float | None:
    score = _stored(span, PREDICTED)
    if score is None and (score := _stored(span, CANDIDATES)) is not None:
        # A runner-up that someone else has since made an entity was not predicted by us.
        return None if _is_entity(span) else score
    return score


def store_score(doc: Doc, store: str, start: int, end: int, label: str, score: float) -> None:
    """`start` and `end` count characters."""
    doc.user_data.setdefault(_key(store, start, end), {})[label] = score


def prune_scores(doc: Doc, store: str, find_survivors: Callable[[], Iterable[Span]]) -> None:
    """Drop what an earlier run stored, except for the survivors."""
    keys = [key for key in doc.user_data if isinstance(key, tuple) and key[:2] == ("._.", store)]
    if not keys:
        return
    survivors = [(span, _stored(span, store)) for span in find_survivors()]
    for key in keys:
        del doc.user_data[key]
    for span, score in survivors:
        if score is not None:
            store_score(doc, store, span.start_char, span.end_char, span.label_, score)


def _stored(span: Span, store: str) -> float | None:
    return span.doc.user_data.get(_key(store, span.start_char, span.end_char), {}).get(span.label_)


def _key(store: str, start: int, end: int) -> Any:
    return "._.", store, start, end


def _is_entity(span: Span) -> bool:
    tokens = span.doc[span.start : span.end + 1]
    iob = "".join(token.ent_iob_ or "O" for token in tokens) + "O"
    is_whole = iob.startswith("B" + "I" * (len(span) - 1)) and iob[len(span)] != "I"
    return is_whole and span[0].ent_type == span.label


Span.set_extension("crfae_score", getter=get_score, force=True)

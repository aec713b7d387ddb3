"""Phrases that are labelled in more than one way."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from spacy.tokens import Doc

UNLABELLED = "unlabelled"
# Longer phrases hardly recur, and looking for them would take longest.
MAX_PHRASE_LENGTH = 8


def find_conflicts(docs: Sequence[Doc]) -> list[tuple[str, Counter[str]]]:
    """List each such phrase with the counts of its labels, the most contested first."""
    labels: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for doc in docs:
        for entity in doc.ents:
            labels[tuple(token.text for token in entity)][entity.label_] += 1
    for phrase, count in count_unlabelled(docs, set(labels)).items():
        # A word that is seldom a name, such as "May", is not a name that was missed.
        if count <= labels[phrase].total():
            labels[phrase][UNLABELLED] = count
    conflicts = [(" ".join(phrase), counts) for phrase, counts in labels.items() if len(counts) > 1]
    return sorted(conflicts, key=lambda item: max(item[1].values()) - item[1].total())


def count_unlabelled(
    docs: Sequence[Doc], phrases: set[tuple[str, ...]]
) -> Counter[tuple[str, ...]]:
    lengths = defaultdict(set)
    for phrase in phrases:
        if len(phrase) <= MAX_PHRASE_LENGTH:
            lengths[phrase[0]].add(len(phrase))
    found: Counter[tuple[str, ...]] = Counter()
    for doc in docs:
        # The empty string is in no phrase, so only runs of O can match.
        words = [token.text if token.ent_iob_ == "O" else "" for token in doc]
        for start, word in enumerate(words):
            candidates = {tuple(words[start : start + n]) for n in lengths.get(word, ())}
            found.update(candidates & phrases)
    return found

"""Setting part of a corpus aside, so that the score on it holds for new text."""

from collections import Counter, defaultdict
from collections.abc import Container

from spacy.tokens import Doc

from spacy_crfae.corpus.report import measure
from spacy_crfae.corpus.splitting import part_by_sentence, split_sentences
from spacy_crfae.errors import InputError
from spacy_crfae.messages import say
from spacy_crfae.overlap import CHANCE_OVERLAP, seen_share, sentences

DEV_SHARE = 0.2
MAX_HELD_WORDS = 50_000
# With fewer documents than this, sentences are drawn instead. No group may be a larger part.
_ENOUGH_DOCUMENTS = 10
_ENOUGH_ENTITIES = 10


def hold_out(
    docs: list[Doc], share: float = DEV_SHARE, name: str = "dev"
) -> tuple[list[Doc], list[Doc]]:
    """Return the rest, and about `share` of the words, with no sentence on both sides.

    Groups are taken in the order of a hash of their text, so a corpus that grows keeps its split.
    Every label keeps at least one example in the rest.
    """
    if len(docs) < _ENOUGH_DOCUMENTS:
        docs = [sentence for doc in docs for sentence in split_sentences(doc)]
    words, labels = {}, {}
    for doc in docs:
        for start, end, key, _ in sentences(doc):
            words[key] = end - start
            labels[key] = Counter(token.ent_type_ for token in doc[start:end] if token.ent_iob == 3)
    remaining = Counter(label for found in labels.values() for label in found.elements())
    wanted, held_keys = min(share * sum(words.values()), MAX_HELD_WORDS), set()
    held_words = held_entities = 0
    for keys in sorted(_overlapping_groups(docs)):  # and so by the hash of each first sentence
        own = sum((labels[key] for key in keys), Counter[str]())
        is_needed = held_words < wanted or (own and not held_entities)
        if is_needed and all(count < remaining[label] for label, count in own.items()):
            held_keys.update(keys)
            remaining -= own
            held_words += sum(words[key] for key in keys)
            held_entities += own.total()
    if not held_entities:
        raise InputError(
            "There are too few texts with entities to set some aside for scoring. Annotate more, "
            "or give a separate dev file."
        )
    rest, held = part_by_sentence(docs, held_keys)
    say(f"Set aside as {name}: {measure(held)}")
    return rest, held


def _overlapping_groups(docs: list[Doc]) -> list[list[bytes]]:
    """Group the distinct sentences by document, and join the documents that share some.

    Where sharing would join a large part of the corpus, as a sliding window does, a sentence goes
    with the first document that has it.
    """
    keys = [[one.key for one in sentences(doc) if one.is_telling] for doc in docs]
    distinct = list(dict.fromkeys(map(tuple, filter(None, keys))))
    holders, largest = defaultdict(list), max(len(distinct) / _ENOUGH_DOCUMENTS, 1)
    for number, own in enumerate(distinct):
        for key in dict.fromkeys(own):
            holders[key].append(number)
    # A signature or a disclaimer joins nothing.
    firsts = _first_of_each_group(len(distinct), [n for n in holders.values() if len(n) <= largest])
    sizes, groups = Counter(firsts), defaultdict(list)
    for key, (number, *_) in holders.items():
        first = firsts[number] if sizes[firsts[number]] <= 2 * largest else number
        groups[first].append(key)
    return list(groups.values())


def unseen_part(docs: list[Doc], seen: Container[bytes]) -> tuple[list[Doc], list[Doc]]:
    """Return the Docs on which a score is fair, and the rest. Too few for a score count as none."""
    if seen_share(docs, seen) <= CHANCE_OVERLAP:
        return docs, []
    unseen, rest = part_by_sentence(docs, seen)
    enough = min(_ENOUGH_ENTITIES, measure(docs).entities.total() / 2)
    return (unseen, rest) if measure(unseen).entities.total() >= enough else ([], docs)


def _first_of_each_group(count: int, links: list[list[int]]) -> list[int]:
    firsts = list(range(count))

    def first_of(number: int) -> int:
        while firsts[number] != number:
            firsts[number] = number = firsts[firsts[number]]
        return number

    for numbers in links:
        first, *others = sorted(map(first_of, numbers))
        for other in others:
            firsts[other] = first
    return list(map(first_of, range(count)))

"""Setting part of a corpus aside."""

import random
from collections import Counter, defaultdict

from spacy.tokens import Doc

from spacy_crfae.corpus.splitting import split_doc
from spacy_crfae.errors import InputError

MAX_HELD_WORDS = 50_000
# With fewer documents than this, sentences are drawn instead.
_ENOUGH_DOCUMENTS = 10


def hold_out(docs: list[Doc], share: float) -> tuple[list[Doc], list[Doc]]:
    """Return the rest, and about `share` of the words. The same Docs always give the same split.

    Copies of a text stay together, and every label keeps at least one example in the rest.
    """
    if len(docs) < _ENOUGH_DOCUMENTS:
        docs = [sentence for doc in docs for sentence in split_doc(doc, 1)]
    by_text = defaultdict(list)
    for doc in docs:
        by_text[doc.text].append(doc)
    wanted = min(share * sum(map(len, docs)), MAX_HELD_WORDS)
    remaining = _count_labels(docs)
    held_texts, held_words, held_entities = set(), 0, 0
    for text in random.Random(0).sample(list(by_text), len(by_text)):
        labels = _count_labels(by_text[text])
        is_needed = held_words < wanted or (labels and not held_entities)
        if is_needed and all(count < remaining[label] for label, count in labels.items()):
            held_texts.add(text)
            remaining -= labels
            held_words += sum(map(len, by_text[text]))
            held_entities += labels.total()
    if not held_entities:
        raise InputError(
            "There are too few texts with entities to set some aside for scoring. Annotate more, "
            "or give a separate dev file."
        )
    texts = [doc.text for doc in docs]
    return (
        [doc for doc, text in zip(docs, texts, strict=True) if text not in held_texts],
        [doc for doc, text in zip(docs, texts, strict=True) if text in held_texts],
    )


def _count_labels(docs: list[Doc]) -> Counter[str]:
    return Counter(span.label_ for doc in docs for span in doc.ents)

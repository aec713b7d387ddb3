"""Annotate a corpus's training sentences in rounds, as `suggest` picks them, against random ones.

The corpus's own labels stand for the annotator. Each round trains the default model of `spacy
crfae train` afresh. The rounds go on until dev F1 reaches that of 40,000 random words.
"""

import random
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc

import spacy_crfae
from benchmarks._results import write_study
from spacy_crfae.annotation.selection import select, weigh
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.corpus.splitting import split_doc
from spacy_crfae.evaluation.loading import batches_for, find_component
from spacy_crfae.workflow.recipe import Recipe

RANDOM_WORDS = 40_000
ROUNDS = (2_000, 5_000, 9_000, 14_000, 19_000, 24_000, 32_000, 40_000)
_FEWEST_WORDS = 3  # in a chosen sentence, on average


def main(
    corpus: str,
    seed: int = 0,
    epochs: Annotated[int, typer.Option(help="Passes over the data in each training.")] = 10,
) -> None:
    nlp, folder = spacy.blank("en"), Path("corpus", corpus)
    train, dev = (list(read_docs(folder / f"{name}.spacy", nlp)) for name in ("train", "dev"))
    pool = [sentence for doc in train for sentence in split_doc(doc, 1)]
    random.Random(seed).shuffle(pool)
    _, goal = _train(first_words(pool, RANDOM_WORDS), dev, seed, epochs)
    chosen, curve = first_words(pool, ROUNDS[0]), []
    for words in (*ROUNDS[1:], None):
        model, score = _train(chosen, dev, seed, epochs)
        curve.append((sum(map(len, chosen)), score))
        if score >= goal or words is None:
            break
        taken = set(chosen)
        wanted = words - curve[-1][0]
        ranked = _ranked(model, [doc for doc in pool if doc not in taken], wanted // _FEWEST_WORDS)
        chosen += first_words(ranked, wanted)
    write_study(
        f"suggest/{corpus}-{seed}", {"epochs": epochs, "random_dev_f": goal, "curve": curve}
    )


def _train(train: list[Doc], dev: list[Doc], seed: int, epochs: int) -> tuple[Language, float]:
    words = sum(map(len, train))
    steps = max(epochs * words // max(200, words // 100), 200)
    choices = Recipe.chosen(None, None, None, lang="en", seed=seed, steps=steps)
    config = choices.config_for(train)
    config["training"]["eval_frequency"] = config["training"]["max_steps"] // 2
    nlp = spacy_crfae.train(train, dev=dev, config=config)
    return nlp, nlp.meta["performance"]["ents_f"]


def _ranked(nlp: Language, pool: list[Doc], limit: int) -> Iterable[Doc]:
    component, candidates, remaining = find_component(nlp), [], iter(pool)
    for batch in batches_for(component, nlp, [make_example(nlp, doc).predicted for doc in pool]):
        candidates += weigh(component, batch, [next(remaining) for _ in batch])
    return (candidate.item for candidate in select(candidates, limit))


def first_words(docs: Iterable[Doc], words: int) -> list[Doc]:
    taken = []
    for doc in docs:
        if words <= 0:
            break
        taken.append(doc)
        words -= len(doc)
    return taken

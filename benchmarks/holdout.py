"""Compare the dev F1 that `train` reports with its test F1, on files that invite a leak.

DOMAIN is the start of a CrossNER domain's paths, such as crossner/ai. Each split draws 110
sentences from its train and dev files. The plain file has 100 of them. The overlapping one has the
same as documents of three that overlap by two. The grown one has all, and starts from the plain
file's model.
"""

import random
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

import spacy_crfae
from benchmarks._results import write_study
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.corpus.splitting import split_doc
from spacy_crfae.evaluation.scores import score_pipeline

SENTENCES, ADDED, WINDOW = 100, 10, 3


def main(domain: Path, split: int = 0) -> None:
    nlp = spacy.blank("en")
    train, dev, test = (
        [one for doc in read_docs(Path(f"{domain}.{name}.txt"), nlp) for one in split_doc(doc, 1)]
        for name in ("train", "dev", "test")
    )
    grown = random.Random(split).sample(train + dev, SENTENCES + ADDED)
    plain = grown[:SENTENCES]
    windows = [Doc.from_docs(plain[i : i + WINDOW]) for i in range(SENTENCES - WINDOW + 1)]
    first = spacy_crfae.train(plain)
    models = {
        "plain": first,
        "overlapping": spacy_crfae.train(windows),
        "grown": spacy_crfae.train(grown, base=first),
    }
    figures = {name: _dev_and_test(model, test) for name, model in models.items()}
    write_study(f"holdout/{domain.name}-{split}", figures)


def _dev_and_test(nlp: Language, test: list[Doc]) -> dict[str, Any]:
    test_f = score_pipeline(nlp, [make_example(nlp, doc) for doc in test])["ents_f"]
    scores = {"dev_f": nlp.meta["performance"]["ents_f"], "test_f": test_f}
    return {name: round(100 * score, 2) for name, score in scores.items()}

"""Score pipelines on another corpus, over the labels that the two have in common."""

from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language
from spacy.scorer import PRFScore

from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.evaluation.loading import load_pipeline


def main(
    data: Path,
    models: list[str],
    labels: Annotated[str, typer.Option(help="DATA's as the pipelines': person=PER,location=LOC")],
) -> None:
    renamed = dict(pair.split("=") for pair in labels.split(","))
    for model in models:
        print(f"{model}: {100 * shared_label_f(load_pipeline(model), data, renamed):.2f}")


def shared_label_f(nlp: Language, data: Path, renamed: dict[str, str]) -> float:
    score, gold = PRFScore(), list(read_docs(data, nlp))
    docs = nlp.pipe(make_example(nlp, doc).predicted for doc in gold)
    for doc, reference in zip(docs, gold, strict=True):
        score.score_set(
            {(e.start, e.end, e.label_) for e in doc.ents if e.label_ in renamed.values()},
            {(e.start, e.end, renamed[e.label_]) for e in reference.ents if e.label_ in renamed},
        )
    return score.fscore

"""Spoil 5% of a corpus's dev sentences, and see how well `audit` and cleanlab rank them first.

MODEL must have been trained on the corpus. cleanlab, which must be installed, gets its token
probabilities, summed by label as cleanlab's own tutorial has them, and also with B and I apart.
"""

import random
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from sklearn.metrics import average_precision_score
from spacy.tokens import Doc, Span

from benchmarks._results import write_study
from spacy_crfae import tags
from spacy_crfae.annotation.audit import rank_sentences
from spacy_crfae.annotation.evidence import gather_evidence
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.evaluation.loading import batches_for, find_component, load_pipeline
from spacy_crfae.pipeline.component import score_docs
from spacy_crfae.pipeline.decode import tempered_chains

SPOILED_SHARE = 0.05


def main(model: str, corpus: str, seed: Annotated[list[int] | None, typer.Option()] = None) -> None:
    nlp = load_pipeline(model)
    component, clean = (
        find_component(nlp),
        list(read_docs(Path("corpus", corpus, "dev.spacy"), nlp)),
    )
    batches = batches_for(component, nlp, [make_example(nlp, doc).predicted for doc in clean])
    scored = filter(None, (score_docs(component, batch) for batch in batches))
    marginals = [tempered_chains(scores, component.temperature)[0].marginals for scores in scored]
    runs = []
    for one in seed or [0, 1, 2]:
        docs, is_spoiled = spoil(clean, component.labels, random.Random(one))
        ranked = rank_sentences(gather_evidence(component, nlp, docs))
        ranked.sort(key=lambda sentence: (sentence.document, sentence.span.start))
        rankings = {"audit": [sentence.log_odds for sentence in ranked]}
        rankings |= _cleanlab(docs, np.concatenate(marginals), component.labels)
        found = {name: average_precision_score(is_spoiled, by) for name, by in rankings.items()}
        runs.append({"seed": one, **found})
    write_study(f"audit/{corpus}", {"runs": runs})


def spoil(clean: list[Doc], labels: tuple[str, ...], rng: random.Random) -> tuple[list[Doc], list]:
    """Give one entity of some sentences a wrong label or a wrong bound, or take it away."""
    docs = [doc.copy() for doc in clean]
    sentences = [sentence for doc in docs for sentence in doc.sents]
    eligible = [number for number, sentence in enumerate(sentences) if sentence.ents]
    chosen = set(rng.sample(eligible, round(SPOILED_SHARE * len(sentences))))
    for sentence in (sentences[number] for number in sorted(chosen)):
        doc, (start, end, label) = sentence.doc, _triple(rng.choice(sentence.ents))
        others = [span for span in doc.ents if span.start != start]
        taken = {i for span in others for i in range(span.start, span.end)}
        bounds = [
            (a, b, label)
            for a, b in [(start - 1, end), (start + 1, end), (start, end - 1), (start, end + 1)]
            if sentence.start <= a < b <= sentence.end and taken.isdisjoint(range(a, b))
        ]
        relabelled = [(start, end, other) for other in labels if other != label]
        kinds: list[list[Any]] = [kind for kind in (relabelled, bounds, [None]) if kind]
        new = rng.choice(rng.choice(kinds))
        doc.set_ents(others + ([Span(doc, *new)] if new else []), default="outside")
    return docs, [number in chosen for number in range(len(sentences))]


def _triple(span: Span) -> tuple[int, int, str]:
    return span.start, span.end, span.label_


def _cleanlab(docs: list[Doc], marginals: np.ndarray, labels: tuple[str, ...]) -> dict[str, Any]:
    from cleanlab.token_classification.rank import get_label_quality_scores

    sentences = [sentence for doc in docs for sentence in doc.sents]
    bounds, rankings = np.cumsum(list(map(len, sentences)))[:-1], {}
    by_position = marginals[:, 1:].reshape(len(marginals), len(labels), tags.TAGS_PER_LABEL)
    groupings = {
        "cleanlab": [[tags.BEGIN, tags.UNIT, tags.INSIDE, tags.LAST]],
        "cleanlab_iob": [[tags.BEGIN, tags.UNIT], [tags.INSIDE, tags.LAST]],
    }
    for name, groups in groupings.items():
        columns = [by_position[:, :, group].sum(axis=2) for group in groups]
        probabilities = np.split(np.hstack([marginals[:, :1], *columns]).clip(0, 1), bounds)
        inside = len(labels) * (len(groups) - 1)
        classes = [
            [
                1 + labels.index(token.ent_type_) + inside * (token.ent_iob_ == "I")
                if token.ent_type
                else 0
                for token in sentence
            ]
            for sentence in sentences
        ]
        rankings[name] = -get_label_quality_scores(classes, probabilities)[0]
    return rankings

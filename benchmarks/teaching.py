"""Teach the ready pipeline fashion brands from 300 posts, and see what it keeps of its labels.

DATA holds prodigy/fashion_brands_{training,eval}.jsonl, tab/judgments.jsonl and the ready
pipeline's test sets. With --tune, the new label is scored on other training posts, and the old ones
on WikiGold, so that a choice does not rest on the test sets.
"""

import random
from pathlib import Path
from typing import Annotated, Any

import spacy
import srsly
import typer
from spacy.language import Language

import spacy_crfae
from benchmarks._results import write_study
from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.scoring import f_scores
from pipelines.recipe.test_sets import read_test_sets
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.coverage import set_coverage
from spacy_crfae.evaluation.scores import score_pipeline

BASE, LABEL, POSTS = "en_crfae_core", "FASHION_BRAND", 300


def main(data: Path, seed: int = 0, tune: Annotated[bool, typer.Option("--tune")] = False) -> None:
    before = spacy.load(BASE)
    posts = list(read_docs(data / "prodigy" / "fashion_brands_training.jsonl", before))
    random.Random(seed).shuffle(posts)
    after = spacy_crfae.train(posts[:POSTS], base=BASE, teach=True, annotates=LABEL, seed=seed)
    test = list(read_docs(data / "prodigy" / "fashion_brands_eval.jsonl", before))
    for doc in (scored := posts[POSTS:] if tune else test):
        set_coverage(doc, [LABEL])
    scores = score_pipeline(after, [make_example(after, doc) for doc in scored])
    test_set = read_test_sets(ReadyPipeline.of("en"), data, before)[
        "WikiGold" if tune else "Worldwide"
    ]
    if tune:
        texts = [doc.text for doc in test_set.docs]
    else:
        judgments: Any = srsly.read_jsonl(data / "tab" / "judgments.jsonl")
        texts = [judgment["text"] for judgment in judgments]
    old, new = (_words_of_people(nlp, texts) for nlp in (before, after))
    figures = {
        "new_label_f": round(100 * scores["ents_f"], 2),
        "new_label_calibration_error": round(scores["ents_calibration_error"], 3),
        "f_lost": round(f_scores(before, test_set)["All"] - f_scores(after, test_set)["All"], 2),
        "person_words_kept": round(100 * len(old & new) / len(old), 2),
    }
    if tune:
        print(figures)
    else:
        write_study(f"teaching/fashion-{seed}", figures)


def _words_of_people(nlp: Language, texts: list[str]) -> set[tuple[int, int]]:
    docs = enumerate(nlp.pipe(texts))
    return {(i, token.idx) for i, doc in docs for token in doc if token.ent_type_ == "PERSON"}

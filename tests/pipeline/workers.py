"""Run by test_runtime.py: train on two threads, then predict in forked and in spawned workers."""

import json
import multiprocessing
import sys

import spacy
import torch
from spacy.training import Example


def describe(docs):
    return [{f"{e.start} {e.end} {e.label_}": e._.crfae_score for e in doc.ents} for doc in docs]


if __name__ == "__main__":
    path, *texts = sys.argv[1:]
    nlp = spacy.load(path)
    torch.set_num_threads(2)
    long_text = " ".join(texts * 5)  # enough work for torch to start its thread pool
    nlp.get_pipe("crfae_ner").update([Example(nlp.make_doc(long_text), nlp(long_text))])
    texts.append(long_text)
    results = {"alone": describe(nlp.pipe(texts))}
    for method in sorted({"fork", "spawn"}.intersection(multiprocessing.get_all_start_methods())):
        multiprocessing.set_start_method(method, force=True)
        results[method] = describe(nlp.pipe(texts, n_process=2, batch_size=2))
    print(json.dumps({**results, "threads": torch.get_num_threads()}))

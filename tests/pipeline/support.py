"""Tiny pipelines, and the data that trains them."""

import os
import random
import signal
import string
import subprocess
import sys
from pathlib import Path

import spacy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch
from thinc.api import Adam

from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.reading import read_docs

FIXTURES = Path(__file__).parents[1] / "fixtures"
STARTER = Path(__file__).parents[2] / "assets" / "starter"

# These two are drilled in training, so that even a tiny model is sure of them.
ROAD = "Heavy rain closed the main road between Bergen and Voss on Tuesday morning."
DRIVER = "Police said that Ingrid Haugland had been hurt."

TINY = {
    "@architectures": "spacy-crfae.BiLSTMCRF.v1",
    "width": 16,
    "word_width": 16,
    "char_width": 8,
    "char_filters": 16,
    "pooling_width": 8,
}


def feature(kind, **settings):
    return {"@misc": f"spacy-crfae.{kind}Feature.v1", **settings}


def crfae(features=None, **base):
    model = {"@architectures": "spacy-crfae.CRFAE.v1", "base": {**TINY, **base}}
    return model if features is None else {**model, "features": features}


def build(model=None, *, nlp=None, **settings):
    """`nlp`, or the quickest blank pipeline, with an untrained crfae_ner."""
    nlp = spacy.blank("xx") if nlp is None else nlp
    nlp.add_pipe("crfae_ner", config={"model": model or crfae({}), "vary_case": 0.0, **settings})
    return nlp


def pipe(nlp):
    return nlp.get_pipe("crfae_ner")


def initialize(nlp, examples, **arguments):
    fix_random_seed(0)
    pipe(nlp).initialize(lambda: examples, nlp=nlp, **arguments)
    return nlp


def update(nlp, examples, *, epochs, batch_size=8, rate=0.02, train=("crfae_ner",)):
    optimizer, order = Adam(rate), random.Random(0)
    frozen = [name for name in nlp.pipe_names if name not in train]
    for _ in range(epochs):
        for batch in minibatch(order.sample(examples, len(examples)), batch_size):
            nlp.update(batch, sgd=optimizer, exclude=frozen)
    return nlp


def train(nlp, examples, *, epochs, **arguments):
    return update(initialize(nlp, examples, **arguments), examples, epochs=epochs)


def starter(nlp, split):
    return [make_example(nlp, doc) for doc in read_docs(STARTER / f"{split}.conll", nlp)]


def drills(nlp):
    road = {"entities": [(40, 46, "LOC"), (51, 55, "LOC")]}
    driver = {"entities": [(17, 32, "PER")]}
    return [
        Example.from_dict(nlp.make_doc(ROAD), road),
        Example.from_dict(nlp.make_doc(DRIVER), driver),
    ] * 5


def example(nlp, words, tags):
    """`words` and `tags` are split at spaces. The tag `-` is unknown."""
    entities = [None if tag == "-" else tag for tag in tags.split()]
    return Example.from_dict(Doc(nlp.vocab, words=words.split()), {"entities": entities})


def loss(nlp, examples):
    return nlp.update(examples, sgd=False)["crfae_ner"]


def made_up_words(count, seed):
    letters = random.Random(seed)
    return ["".join(letters.choices(string.ascii_lowercase, k=7)) for _ in range(count)]


def found(doc):
    return [(entity.text, entity.label_) for entity in doc.ents]


def scores(doc):
    """By words and label, whatever the spacing."""
    return {
        (number, *entity.text.split(), entity.label_): entity._.crfae_score
        for number, entity in enumerate(doc.ents)
    }


def recorded_scores(doc):
    """In the form that the fixtures' JSON files have."""
    return {f"{e.start_char} {e.end_char} {e.label_}": e._.crfae_score for e in doc.ents}


def run_python(*arguments):
    """The output of a fresh process. If it hangs, its workers are stopped along with it."""
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            output, _ = process.communicate(timeout=300)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert process.returncode == 0
    return output

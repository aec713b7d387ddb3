"""A tiny network, trained through `nlp.update` or spaCy's own training loop."""

import io

import pytest
import spacy
import torch
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config, fix_random_seed

from spacy_crfae.model.layer import get_shim
from spacy_crfae.training.trainer import get_trainer

SENTENCES = [
    "Ann/B-PER Lee/I-PER saw Rome/B-LOC .",
    "We met Bob/B-PER in New/B-LOC York/I-LOC last week .",
    "It rained .",
    "Rome/B-LOC welcomed Ann/B-PER and Bob/B-PER .",
]
BASE = {
    "@architectures": "spacy-crfae.BiLSTMCRF.v1",
    "width": 8,
    "word_width": 6,
    "char_width": 3,
    "char_filters": 6,
    "pooling_width": 4,
}
# Joining sentences is random, and would hide what a test varies.
COMPONENT = {"vary_case": 0.0, "join_sentences": 0.0}


def gold_docs(vocab):
    for sentence in SENTENCES:
        words, _, tags = zip(*(token.partition("/") for token in sentence.split()), strict=True)
        yield Doc(vocab, words=list(words), ents=[tag or "O" for tag in tags])


class Tiny:
    """A pipeline whose last component is a freshly initialised crfae_ner, and its examples."""

    def __init__(self, model=BASE, *, nlp=None, **settings):
        self.nlp = nlp or spacy.blank("xx")
        self.ner = self.nlp.add_pipe("crfae_ner", config={"model": model, **COMPONENT, **settings})
        self.examples = [
            Example(Doc(self.nlp.vocab, words=[token.text for token in gold]), gold)
            for gold in gold_docs(self.nlp.vocab)
        ]
        fix_random_seed(0)
        self.ner.initialize(lambda: self.examples, nlp=self.nlp)

    @property
    def network(self):
        return get_trainer(get_shim(self.ner.model)).network

    def weights(self):
        return weights_of(self.nlp)

    def update(self, optimizer=False, *, examples=None, drop=0.0):
        """Return the loss. With no optimiser the gradient only accumulates."""
        others = self.nlp.pipe_names[:-1]
        losses = self.nlp.update(
            examples or self.examples, sgd=optimizer, drop=drop, exclude=others
        )
        return losses["crfae_ner"]

    def step(self, optimizer, **options):
        """Update, and return how far each weight moved."""
        before = self.weights()
        self.update(optimizer, **options)
        return self.weights() - before

    def learns_its_examples(self):
        optimizer = self.nlp.create_optimizer()
        optimizer.learn_rate = 0.05
        for _ in range(30):
            self.update(optimizer)
        return self.nlp.evaluate(self.examples)["ents_f"] == 1.0


def weights_of(nlp):
    arrays = get_shim(nlp.get_pipe("crfae_ner").model).weights.arrays
    return torch.cat([torch.tensor(array).flatten() for array in arrays.values()])


class TrainingRun:
    """What `spacy train` does, with one batch an epoch. It notes the weights as it goes."""

    def __init__(self, folder, *, model=BASE, **training):
        folder.mkdir()
        self.folder, data = folder, str(folder / "data.spacy")
        blank = spacy.blank("xx")
        DocBin(docs=gold_docs(blank.vocab)).to_disk(data)
        blank.add_pipe("crfae_ner", config={"model": model, **COMPONENT})
        config = Config(blank.config).merge({"paths": {"train": data, "dev": data}})
        plain_sgd = {"@optimizers": "spacy-crfae.SGD.v1", "learn_rate": 0.1, "momentum": 0.0}
        config["training"].update(
            {"dropout": 0.0, "max_steps": 2, "eval_frequency": 1, "optimizer": plain_sgd} | training
        )
        self.nlp = init_nlp(config)
        self.stepped, self.evaluated = [weights_of(self.nlp)], []

    def run(self):
        ner = self.nlp.get_pipe("crfae_ner")
        finish_update, scorer = ner.finish_update, ner.scorer

        def step_and_note(optimizer):
            finish_update(optimizer)
            self.stepped.append(weights_of(self.nlp))

        def score_and_note(examples, **options):
            self.evaluated.append(weights_of(self.nlp))
            return scorer(examples, **options)

        ner.finish_update, ner.scorer = step_and_note, score_and_note
        train(self.nlp, self.folder, stdout=io.StringIO())
        return self

    def moves(self):
        """[steps, weights]"""
        return torch.stack(self.stepped).diff(dim=0)

    def saved(self, name="model-last"):
        return weights_of(spacy.load(self.folder / name))


@pytest.fixture
def base_model():
    return dict(BASE)


@pytest.fixture
def tiny():
    return Tiny


@pytest.fixture
def training_run(tmp_path):
    return lambda **settings: TrainingRun(tmp_path / str(len(list(tmp_path.iterdir()))), **settings)

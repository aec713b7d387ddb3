"""The student: its training data and its config."""

import random
from pathlib import Path

import spacy
from thinc.api import Config

import spacy_crfae
from pipelines.recipe.text import Text, to_doc
from pipelines.recipe.variation import Variation
from spacy_crfae.workflow.recipe import Recipe

_DEV_SHARE, _MAX_DEV_CHARACTERS = 0.1, 150_000
_MODEL = {
    "@architectures": "spacy-crfae.CRFAE.v1",
    "base": {"@architectures": "spacy-crfae.BiLSTMCRF.v1", "width": 176, "pooling_width": 64},
    "features": {"gap": {"@misc": "spacy-crfae.GapFeature.v1", "role": "input", "width": 4}},
}


def train_student(
    texts: list[Text], output: Path, *, vectors: str, copies: int, steps: int, seed: int
) -> None:
    """The checkpoint is chosen by agreement with the teacher, on passages that are held out."""
    train, dev = _hold_out(texts)
    nlp, variation = spacy.blank("en"), Variation(train, seed)
    nlp.add_pipe("sentencizer")
    varied = [text for _ in range(copies) for text in variation.copy_of_all()]
    dev = Variation(dev, 0).recased()
    docs = [to_doc(text, nlp) for text in varied], [to_doc(text, nlp) for text in dev]
    config = Recipe("baseline", vectors=vectors, steps=steps, seed=seed).config_for(docs[0])
    spacy_crfae.train(docs[0], dev=docs[1], config=_adapted(config), output=output, overwrite=True)


def _hold_out(texts: list[Text]) -> tuple[list[Text], list[Text]]:
    shuffled, size, count = random.Random(0).sample(texts, len(texts)), 0, 0
    while size < _MAX_DEV_CHARACTERS and count < _DEV_SHARE * len(texts):
        size += sum(len(piece.text) for piece in shuffled[count])
        count += 1
    return shuffled[count:], shuffled[:count]


def _adapted(config: Config) -> Config:
    # It must do without sentence bounds, so half of them are ignored in training.
    config["components"]["crfae_ner"].update(model=_MODEL, join_sentences=0.5, precision="int8")
    config["components"]["crfae_ner"]["vary_case"] = 0.0  # the copies are varied already
    config["corpora"]["train"]["retokenize"] = 0.0  # the tokens are spaCy's own already
    config["training"]["dropout"] = 0.25  # there is ten times the text that the preset is tuned for
    config["nlp"]["batch_size"] = 256
    return config

import math

import numpy as np
import pytest
from spacy.tokens import Doc
from spacy.training import Example

from spacy_crfae.batch import Batch
from spacy_crfae.features.segments import BLOCK, WINDOW
from spacy_crfae.pipeline.component import score_docs


def test_scoring_in_chunks_equals_scoring_all_at_once(tiny, monkeypatch):
    pipeline = tiny()
    assert pipeline.learns_its_examples()
    words = [token.text for example in pipeline.examples for token in example.reference] * 200

    def entities():
        doc = pipeline.nlp(Doc(pipeline.nlp.vocab, words=words))
        return {(span.start, span.end, span.label_): span._.crfae_score for span in doc.ents}

    chunked = entities()
    monkeypatch.setattr(Batch, "chunks", lambda batch, _: [batch])
    assert max(chunked)[0] > 2 * BLOCK
    assert entities() == pytest.approx(chunked, abs=1e-5)


def test_the_layer_alone_gives_each_docs_tag_scores(tiny):
    pipeline = tiny()
    docs = list(map(pipeline.nlp.make_doc, ["Ann saw\nRome", "", "Bob"]))
    by_doc = pipeline.ner.model.predict(docs)
    assert [scores.shape for scores in by_doc] == [(3, 9), (0, 9), (1, 9)]
    assert np.array_equal(np.concatenate(by_doc), score_docs(pipeline.ner, docs).chains[0])


def test_the_loss_of_a_windowed_segment_counts_each_token_once(tiny):
    pipeline, length = tiny(), WINDOW + 40
    vocab, scorer = pipeline.nlp.vocab, pipeline.network.chains[0]
    scorer.weight.data.zero_()  # so that all legal paths are equally likely
    gold = Doc(vocab, words=["a"] * length, ents=["O"] * length)
    loss = pipeline.update(examples=[Example(Doc(vocab, words=["a"] * length), gold)])
    closed, opened = 1, 0  # paths that end outside, or in the middle of, an entity of 2 labels
    for _ in range(length):
        closed, opened = 3 * closed + opened, 2 * closed + opened
    assert loss == pytest.approx(math.log(closed))

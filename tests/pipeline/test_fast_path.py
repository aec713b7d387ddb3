"""Prediction through the kernels and its cache follows the weights."""

import sys

import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose
from thinc.api import Adam

from spacy_crfae import kernels
from spacy_crfae.model.layer import get_shim
from spacy_crfae.nn.network import Network
from spacy_crfae.pipeline import component
from spacy_crfae.pipeline.component import score_docs

from .support import ROAD, build, crfae, drills, found, initialize, pipe, scores, update


def tag_scores(nlp, text=ROAD):
    return score_docs(pipe(nlp), [nlp(text)]).chains[0]


def plain_tag_scores(nlp, text=ROAD):
    shim = get_shim(pipe(nlp).model)
    network = Network.from_arrays(
        shim.weights.arrays, settings=shim.settings, sizes=shim.weights.sizes
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shim, "scorer", network.predict)
        return tag_scores(nlp, text)


def assert_agrees(nlp, text=ROAD):
    assert_allclose(tag_scores(nlp, text), plain_tag_scores(nlp, text), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", ["trained", "tagged"])
def test_it_agrees_with_the_network_on_long_shouted_and_oddly_spaced_text(name, texts, request):
    prose = " ".join(texts)
    text = f"{texts[0].upper()}\n\n{prose}  \t{'x' * 99} 東京 {' '.join([prose] * 5)}\n"
    nlp = request.getfixturevalue(name)
    assert_agrees(nlp, text)
    assert len(get_shim(pipe(nlp).model).scorer.cache) > 100


def load_other_weights(nlp):
    other = update(build(crfae({})).from_bytes(nlp.to_bytes()), drills(nlp), epochs=1)
    pipe(nlp).from_bytes(pipe(other).to_bytes())


@pytest.mark.parametrize(
    "change",
    [
        lambda nlp: update(nlp, drills(nlp), epochs=1),
        lambda nlp: pipe(nlp).add_label("NEW"),
        lambda nlp: pipe(nlp).initialize(lambda: drills(nlp), nlp=nlp),
        load_other_weights,
    ],
    ids=["update", "add_label", "initialize", "from_bytes"],
)
def test_a_change_of_weights_drops_the_cache(change):
    nlp = build()
    before = tag_scores(initialize(nlp, drills(nlp)))
    change(nlp)
    assert tag_scores(nlp).tolist() != before.tolist()
    assert_agrees(nlp)


def test_averaged_weights_are_used_and_then_forgotten(load):
    nlp, optimizer = load(), Adam(0.05, use_averages=True)
    for _ in range(3):
        nlp.update(drills(nlp), sgd=optimizer)
    before = tag_scores(nlp).tolist()
    with nlp.use_params(optimizer.averages):
        assert tag_scores(nlp).tolist() != before
        assert_agrees(nlp)
    assert tag_scores(nlp).tolist() == before


def test_loading_only_the_vectors_drops_the_cache(tmp_path):
    pipelines = []
    for number, content in enumerate(["rain 1 0\n", "rain 0 1\n"]):
        (tmp_path / f"{number}.txt").write_text(content)
        nlp = build()
        pipelines.append(initialize(nlp, drills(nlp), vectors=tmp_path / f"{number}.txt"))
    first, second = pipelines
    assert tag_scores(first).tolist() != tag_scores(second).tolist()
    pipe(first).from_bytes(pipe(second).to_bytes(), exclude=["cfg", "tables", "model"])
    assert tag_scores(first).tolist() == tag_scores(second).tolist()


def test_a_batch_gives_what_its_docs_give_alone(trained, texts):
    texts = ["", texts[0] + "\n", "\n" + texts[1], " ", "", "Voss", *texts[2:], "\n\n"]

    def prepared():
        docs = list(map(trained.make_doc, texts))
        docs[2].set_ents([docs[2].char_span(1, 1 + len(docs[2][1]), "OWN")], default="missing")
        return docs

    for together, alone in zip(trained.pipe(prepared()), map(trained, prepared()), strict=True):
        assert found(together) == found(alone)
        assert scores(together) == pytest.approx(scores(alone), abs=1e-5)


def test_8_bit_products_find_the_same_entities_with_nearly_the_same_scores(trained, load, texts):
    ours, exact = (
        [scores(doc) for doc in nlp.pipe(texts)] for nlp in (load(precision="int8"), trained)
    )
    pairs = [
        (one[key], other[key])
        for one, other in zip(ours, exact, strict=True)
        for key in one.keys() & other
    ]
    assert len(pairs) >= 0.9 * sum(map(len, exact))
    assert (
        0 < np.mean([abs(a - b) for a, b in pairs]) < 0.01 or not kernels.fastest().can_quantise()
    )


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_threads_give_identical_results(load, texts, monkeypatch, precision):
    monkeypatch.setattr("spacy_crfae.pipeline.threads._SMALLEST_PART", 20)
    one, three = (load(threads=threads, precision=precision) for threads in (1, 3))
    given, interval = [*texts, "", " ", "<b>Ingrid</b>[1]"] * 2, sys.getswitchinterval()
    assert list(map(scores, three.pipe(given, batch_size=9))) == list(map(scores, one.pipe(given)))
    assert sys.getswitchinterval() == interval


@pytest.mark.parametrize("stage", ["prepare", "score", "decode", "predict"])
def test_an_error_on_a_thread_reaches_the_handler(load, texts, monkeypatch, stage):
    nlp = load(threads=2)
    monkeypatch.setattr(
        pipe(nlp) if stage == "predict" else component, stage, lambda *_, **__: 1 / 0
    )
    with pytest.raises(ZeroDivisionError):
        list(nlp.pipe(texts))
    nlp.set_error_handler(spacy.util.ignore_error)
    assert list(nlp.pipe(texts)) == []

"""The ways in which spaCy runs a component: processes, threads, zones, handlers, neighbours."""

import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spacy
from spacy.kb import InMemoryLookupKB
from spacy.training import Example

from .support import DRIVER, ROAD, build, found, made_up_words, pipe, run_python, scores


@pytest.fixture(scope="module")
def worker_results(tagged, texts, tmp_path_factory):
    path = tmp_path_factory.mktemp("tagged")
    tagged.to_disk(path)
    wrapped = texts[0].replace(" ", "\n")
    return json.loads(run_python(Path(__file__).with_name("workers.py"), path, "", wrapped, *texts))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_n_process_after_training_on_several_threads(worker_results, method):
    assert sum(map(len, worker_results["alone"])) > 20
    for ours, expected in zip(worker_results[method], worker_results["alone"], strict=True):
        assert ours == pytest.approx(expected, abs=1e-4)
    assert worker_results["threads"] == 2


def test_as_tuples(either):
    results = either.pipe([(ROAD, "road"), ("", "empty"), (DRIVER, "driver")], as_tuples=True)
    assert [(found(doc), context) for doc, context in results] == [
        (found(either(ROAD)), "road"),
        ([], "empty"),
        (found(either(DRIVER)), "driver"),
    ]


def test_threads_share_a_pipeline(tagged, texts):
    texts = [*texts, *(text.replace(" ", "  ") for text in texts)]
    expected = [scores(tagged(text)) for text in texts]
    with ThreadPoolExecutor(4) as pool:
        assert list(map(scores, pool.map(tagged, texts))) == expected


@pytest.mark.parametrize("clone", [lambda nlp: pickle.loads(pickle.dumps(nlp)), copy.deepcopy])
def test_pickled_or_copied_pipeline(load, clone):
    nlp = load(threshold=0.2)
    twin = clone(nlp)
    assert scores(twin(ROAD)) == scores(nlp(ROAD))
    assert pipe(twin).threshold == 0.2
    pipe(twin).add_label("NEW")
    assert "NEW" not in pipe(nlp).labels


def test_pickled_component(trained):
    component = pickle.loads(pickle.dumps(pipe(trained)))
    assert scores(component(trained.make_doc(ROAD))) == scores(trained(ROAD))


def test_pickled_before_initialisation():
    nlp = pickle.loads(pickle.dumps(build()))
    nlp.initialize()
    assert [token.ent_iob_ for token in nlp("No labels")] == ["O", "O"]


@pytest.mark.parametrize("is_sourced", [False, True])
def test_memory_zone_leaves_nothing_behind(tagged, is_sourced):
    nlp = tagged
    if is_sourced:
        nlp = spacy.blank("en")
        for name in tagged.pipe_names:
            nlp.add_pipe(name, source=tagged)
    expected = scores(nlp(f"{ROAD}\n"))

    def sizes():
        return [(len(each.vocab.strings), len(list(each.vocab))) for each in (nlp, tagged)]

    before = sizes()
    for seed in range(3):
        with nlp.memory_zone():
            words = made_up_words(100, seed)
            assert len(nlp("\n".join(words))) == 199
            assert scores(nlp(f"{ROAD}\n")) == expected
        assert words[0] not in nlp.vocab.strings
    assert sizes() == before
    assert scores(nlp(f"{ROAD}\n")) == expected


def test_training_keeps_no_doc_from_a_memory_zone(tagged):
    component = pipe(tagged)
    before = len(component._upstream._cache)
    with tagged.memory_zone():
        doc = tagged.make_doc(" ".join(made_up_words(5, seed=9)))
        assert component.update([Example(doc, doc)])["crfae_ner"] > 0
    assert len(component._upstream._cache) == before


def test_error_handler_gets_the_failed_batch(tagged):
    component, failures = pipe(tagged), []
    docs = [tagged(ROAD), tagged.make_doc(DRIVER), tagged(DRIVER)]
    raising = component.get_error_handler()
    component.set_error_handler(lambda name, _, batch, error: failures.append((name, batch)))
    try:
        assert list(component.pipe(docs, batch_size=1)) == [docs[0], docs[2]]
        component(docs[1])
    finally:
        component.set_error_handler(raising)
    assert failures == [("crfae_ner", [docs[1]])] * 2


def test_entity_linker_downstream(load):
    def create_kb(vocab):
        kb = InMemoryLookupKB(vocab, entity_vector_length=4)
        kb.add_entity("Q26793", freq=1, entity_vector=[1, 0, 0, 0])
        kb.add_alias("Bergen", ["Q26793"], [1.0])
        return kb

    nlp = load()
    nlp.add_pipe("sentencizer", first=True)
    linker = nlp.add_pipe("entity_linker")
    linker.set_kb(create_kb)
    linker.initialize(lambda: [Example(nlp.make_doc(ROAD), nlp.make_doc(ROAD))], nlp=nlp)
    doc = nlp(ROAD)
    assert [entity.kb_id_ for entity in doc.ents] == ["Q26793", "NIL"]
    assert None not in scores(doc).values()
    assert not any(nlp.analyze_pipes()["problems"].values())


def test_scores_have_the_keys_of_ner(either):
    result = either.evaluate([Example(either.make_doc(ROAD), either(ROAD))])
    assert {key for key in result if key.startswith("ents")} == {
        "ents_p",
        "ents_r",
        "ents_f",
        "ents_per_type",
    }
    assert result["ents_f"] == 1.0

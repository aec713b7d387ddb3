"""`span._.crfae_score`, the threshold and the candidates."""

import itertools

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

from spacy_crfae import tags
from spacy_crfae.errors import InputError
from spacy_crfae.pipeline.component import score_docs

from .support import DRIVER, ROAD, build, found, pipe, scores


def triple(span):
    return span.start, span.end, span.label_


def enumerate_paths(component, doc):
    """Every tag sequence there is, and its score."""
    found = score_docs(component, [doc])
    (tag_scores,), (transitions,) = found.chains, found.transitions
    n_tokens, n_tags = tag_scores.shape
    paths = np.array(list(itertools.product(range(n_tags), repeat=n_tokens)))
    edged = np.pad(paths, ((0, 0), (1, 1)), constant_values=n_tags)
    totals = tag_scores[np.arange(n_tokens), paths].sum(axis=1, dtype=np.float64)
    totals += transitions.matrix[edged[:, :-1], edged[:, 1:]].sum(axis=1)
    return paths, totals


def enumerate_probabilities(component, doc):
    paths, totals = enumerate_paths(component, doc)
    weights = np.exp((totals - totals.max()) / component.temperature)
    probabilities = {}
    for path, weight in zip(paths[weights > 0], weights[weights > 0] / weights.sum(), strict=True):
        for start, end, label in zip(*tags.path_to_spans(path), strict=True):
            key = (start, end, component.labels[label])
            probabilities[key] = probabilities.get(key, 0.0) + weight
    return probabilities


@pytest.mark.parametrize("temperature", [1.0, 2.5])
def test_entities_and_candidates_have_their_exact_probabilities(load, temperature):
    nlp = load(candidates_key="others", candidates_threshold=1e-5)
    pipe(nlp).temperature = temperature
    exact = enumerate_probabilities(pipe(nlp), nlp.make_doc("Ingrid Haugland left Bergen"))
    doc = nlp("Ingrid Haugland left Bergen")
    spans = [*doc.ents, *doc.spans["others"]]
    ours = {triple(span): span._.crfae_score for span in spans}
    assert len(spans) == len(ours) > len(doc.ents) > 0
    assert ours == pytest.approx({key: p for key, p in exact.items() if p >= 1e-5}, rel=1e-3)
    assert doc.spans["others"].attrs["scores"] == [s._.crfae_score for s in doc.spans["others"]]


@pytest.mark.parametrize("size", [1, 300])
def test_decoding_in_pieces_changes_no_probability(load, texts, monkeypatch, size):
    nlp = load(candidates_key="others", candidates_threshold=1e-3)
    pipe(nlp).temperature = 2

    def everything():
        return {
            (number, *triple(span)): span._.crfae_score
            for number, doc in enumerate(nlp.pipe(texts))
            for span in [*doc.ents, *doc.spans["others"]]
        }

    monkeypatch.setattr("spacy_crfae.pipeline.decode.PIECE_SIZE", 10**9)
    whole = everything()
    monkeypatch.setattr("spacy_crfae.pipeline.decode.PIECE_SIZE", size)
    assert whole
    assert everything() == pytest.approx(whole)


def test_temperature_is_saved_and_leaves_the_entities_alone(load, trained, texts, tmp_path):
    nlp = load()
    pipe(nlp).temperature = 3
    nlp.to_disk(tmp_path)
    cold, warm = (scores(each(" ".join(texts))) for each in (trained, spacy.load(tmp_path)))
    assert warm.keys() == cold.keys()
    assert sum(warm.values()) < 0.9 * sum(cold.values())


@pytest.mark.parametrize("value", [0, -1, float("nan"), float("inf")])
def test_temperature_must_be_positive(trained, value):
    with pytest.raises(InputError, match="temperature"):
        pipe(trained).temperature = value


def test_score_is_stored_by_bounds_and_label(trained):
    doc = trained(ROAD)
    assert type(doc.ents[0]._.crfae_score) is float
    assert Span(doc, 7, 8, "LOC")._.crfae_score == doc.ents[0]._.crfae_score
    for other in (Span(doc, 7, 8, "ORG"), Span(doc, 7, 9, "LOC"), doc[7:8], doc[0:0]):
        assert other._.crfae_score is None


def test_preset_has_no_score(trained):
    doc = trained.make_doc(ROAD)
    doc.ents = [Span(doc, 7, 8, "LOC")]
    assert [e._.crfae_score is None for e in trained(doc).ents] == [True, False]


def test_entities_from_ner_have_no_score(builtin):
    assert {entity._.crfae_score for entity in builtin(ROAD).ents} == {None}


def test_edited_entity_has_no_score_even_if_it_was_a_candidate(load):
    doc = load(candidates_key="others", candidates_threshold=1e-9)(ROAD)
    edited = Span(doc, 7, 8, "ORG")
    assert edited._.crfae_score is not None
    doc.ents = [edited, doc.ents[1]]
    assert [entity._.crfae_score is None for entity in doc.ents] == [True, False]


@pytest.mark.parametrize("overwrite", [False, True])
def test_scores_survive_a_second_run(load, overwrite):
    nlp = load(overwrite=overwrite)
    assert scores(nlp(nlp(ROAD))) == scores(nlp(ROAD))


@pytest.mark.parametrize("overwrite", [False, True])
def test_second_run_drops_the_scores_of_the_first(load, overwrite):
    nlp = load(overwrite=overwrite, candidates_key="others", candidates_threshold=1e-9)
    doc = nlp(ROAD)
    if not overwrite:
        doc.ents = []
    pipe(nlp).threshold = pipe(nlp).candidates_threshold = 1.0
    assert nlp(doc).ents == ()
    assert doc.user_data == {}


def test_two_components_keep_their_own_candidates(load):
    settings = {"threshold": 1.0, "candidates_threshold": 1e-4}
    nlp = load(candidates_key="first", **settings)
    second = load(candidates_key="second", threshold=1.0, candidates_threshold=0.5)
    nlp.add_pipe("crfae_ner", name="second", source=second)
    doc = nlp(ROAD)
    groups = doc.spans
    assert len(groups["first"]) > len(groups["second"]) > 0
    assert None not in [span._.crfae_score for span in groups["first"]]


def test_scores_survive_a_docbin_with_user_data(load):
    doc = load(candidates_key="others", candidates_threshold=1e-6)(ROAD)
    data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    (copy,) = DocBin(store_user_data=True).from_bytes(data).get_docs(spacy.blank("en").vocab)
    assert None not in scores(copy).values()
    assert scores(copy) == scores(doc)
    assert [s._.crfae_score for s in copy.spans["others"]] == doc.spans["others"].attrs["scores"]


def test_scores_follow_entities_into_other_docs(trained):
    road, driver = trained(ROAD), trained(DRIVER)
    (score,) = scores(driver).values()
    assert Doc.from_docs([road, driver]).ents[-1]._.crfae_score == score
    assert driver[2:].as_doc(copy_user_data=True).ents[0]._.crfae_score == score
    assert spacy.pipeline.merge_entities(driver).ents[0]._.crfae_score == score


def test_threshold_moves_doubtful_entities_to_the_candidates(load, trained, texts):
    text = " ".join(texts)
    everything = {triple(entity): entity._.crfae_score for entity in trained(text).ents}
    doc = load(threshold=0.9, candidates_key="others")(text)
    sure = {key for key, score in everything.items() if score >= 0.9}
    assert 0 < len(sure) < len(everything)
    assert set(map(triple, doc.ents)) == sure
    assert set(map(triple, doc.spans["others"])) >= everything.keys() - sure


def test_a_bonus_counts_once_for_each_entity_and_leaves_the_probabilities(load):
    text, counts = "Ingrid Haugland left Bergen", []
    for bonus in (0, 2, 6, 12, 100):
        nlp = load(entity_bonus=bonus)
        paths, totals = enumerate_paths(pipe(nlp), nlp.make_doc(text))
        legal = np.flatnonzero(np.isfinite(totals))
        spans = {i: tags.path_to_spans(paths[i]) for i in legal}
        best = spans[max(legal, key=lambda i: totals[i] + bonus * len(spans[i].starts))]
        keys = [(a, b, pipe(nlp).labels[label]) for a, b, label in zip(*best, strict=True)]
        exact = enumerate_probabilities(pipe(nlp), nlp.make_doc(text))
        ours = {triple(entity): entity._.crfae_score for entity in nlp(text).ents}
        assert ours == pytest.approx({key: exact[key] for key in keys}, rel=1e-3)
        counts.append(len(ours))
    assert counts[0] < counts[-1] == 4


def test_candidates_are_optional_and_change_no_entity(load, trained, texts):
    nlp = load(candidates_key="others")
    assert not trained(texts[0]).spans
    assert found(nlp(texts[0])) == found(trained(texts[0]))
    assert [len(doc.spans["others"]) for doc in nlp.pipe(["", " "])] == [0, 0]


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("threshold", 1.5),
        ("threshold", -0.1),
        ("entity_bonus", -1),
        ("candidates_threshold", 0),
        ("join_sentences", 2),
    ],
)
def test_setting_out_of_range(setting, value):
    with pytest.raises(InputError, match=setting):
        build(**{setting: value})

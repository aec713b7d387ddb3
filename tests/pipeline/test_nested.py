import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example

from spacy_crfae.errors import InputError
from spacy_crfae.model.layer import get_shim
from spacy_crfae.model.weights import Weights

from .support import build, found, initialize, loss, pipe, train

TEXT = "The University of Oslo Press left Lima for Acme today."
# One lies inside a span of its own label, and "Acme" has two labels.
SPANS = [(1, 5, "ORG"), (1, 4, "ORG"), (3, 4, "LOC"), (6, 7, "LOC"), (8, 9, "BRAND"), (8, 9, "ORG")]


def grouped(nlp, text=TEXT, spans=SPANS, key="mine"):
    """As `spancat` takes it: a span group, and no entities."""
    gold = nlp.make_doc(text)
    gold.spans[key] = [Span(gold, *span) for span in spans]
    return Example(nlp.make_doc(text), gold)


def triples(spans):
    return [(span.start, span.end, span.label_) for span in spans]


@pytest.fixture(scope="module")
def nested(tmp_path_factory):
    nlp, path = build(nested=True, spans_key="mine"), tmp_path_factory.mktemp("nested")
    train(nlp, [grouped(nlp)] * 4, epochs=40).to_disk(path)
    return lambda **settings: spacy.load(path, config={"components": {"crfae_ner": settings}})


def test_all_entities_are_in_the_group_and_the_outermost_in_ents(nested):
    nlp = nested()
    for doc in (nlp(TEXT), nlp(nlp(TEXT))):
        assert triples(doc.spans["mine"]) == SPANS
        assert triples(doc.ents) == [SPANS[0], SPANS[3], SPANS[4]]
        scores = [span._.crfae_score for span in doc.spans["mine"]]
        assert doc.spans["mine"].attrs["scores"] == scores
        assert min(scores) > 0.8
    assert list(nlp(" ").spans["mine"]) == []


def test_it_reports_the_scores_of_spancat(nested):
    nlp = nested()
    scores = nlp.evaluate([grouped(nlp, spans=SPANS[:3])])
    assert (scores["spans_mine_p"], scores["spans_mine_r"]) == (0.5, 1.0)
    assert scores["spans_mine_per_type"]["BRAND"]["p"] == 0


def test_a_preset_entity_stays_outermost_and_blocked_tokens_stay_empty(nested):
    nlp = nested()
    doc = nlp.make_doc(TEXT)
    doc.set_ents([Span(doc, 2, 4, "OTHER")], blocked=[doc[8:9]], default="unmodified")
    group = nlp(doc).spans["mine"]
    assert {(2, 4, "OTHER"), (3, 4, "LOC"), (6, 7, "LOC")} <= set(triples(group))
    assert not any(span.start < 2 < span.end or span.start == 8 for span in group)
    assert (2, 4, "OTHER") in triples(doc.ents)
    assert group.attrs["scores"][triples(group).index((2, 4, "OTHER"))] == 1


def test_runners_up_a_threshold_and_a_new_label(nested):
    nlp = nested(candidates_key="others", threshold=1.0)
    pipe(nlp).add_label("NEW")
    doc = nlp(TEXT)
    assert not doc.spans["mine"]
    assert set(SPANS) <= set(triples(doc.spans["others"]))


def test_a_doubtful_inner_span_is_only_a_runner_up(nested):
    nlp = nested(candidates_key="others", candidates_threshold=0.001)
    pipe(nlp).temperature = 20
    doc = nlp(TEXT)
    assert triples(doc.spans["mine"]) == triples(doc.ents) == [SPANS[0], SPANS[3], SPANS[4]]
    assert SPANS[2] in triples(doc.spans["others"])


def test_switched_off_it_finds_only_the_outermost(nested):
    doc = nested(nested=False)(TEXT)
    assert (len(doc.ents), dict(doc.spans)) == (3, {})


def test_unannotated_tokens_cost_nothing_at_any_depth():
    nlp = build(nested=True, join_sentences=0.0)
    whole, partial, unknown = (grouped(nlp, spans=SPANS[1:3], key="sc") for _ in range(3))
    doc = partial.reference
    doc.set_ents([Span(doc, *SPANS[1])], outside=[doc[:1]], default="missing")
    del unknown.reference.spans["sc"]
    initialize(nlp, [whole])
    assert loss(nlp, [whole]) > 2 * loss(nlp, [partial]) > 0 == loss(nlp, [unknown])


def test_it_starts_from_a_flat_base(saved, trained):
    nlp = build(trained.config["components"]["crfae_ner"]["model"], nested=True)
    initialize(nlp, [grouped(nlp, spans=SPANS[:4], key="sc")], base=saved)
    assert found(nlp("Heavy rain closed the main road between Bergen and Voss."))[0] == (
        "Bergen",
        "LOC",
    )


def test_a_name_that_was_only_seen_alone_is_found_inside_another():
    nlp = build(nested=True, vary_case=0.0)
    towns = ["Oslo", "Lima", "Bern", "Riga", "Kiel", "Graz"]
    examples = [grouped(nlp, f"We saw {town} .", [(2, 3, "LOC")], "sc") for town in towns]
    examples += [grouped(nlp, "We saw Bank of Lima .", [(2, 5, "ORG"), (4, 5, "LOC")], "sc")]
    train(nlp, examples * 2, epochs=30)
    for doc in nlp.pipe(f"We saw Bank of {town} ." for town in towns):
        assert triples(doc.spans["sc"]) == [
            (2, 5, "ORG"),
            (4, 5, "LOC"),
        ]


def test_a_model_that_was_saved_with_one_depth_to_a_chain_keeps_its_reading(nested):
    nlp = nested()
    shim = get_shim(pipe(nlp).model)
    now, saved = nlp(TEXT).spans["mine"].attrs["scores"], shim.weights.to_dict()
    del saved["sizes"]["repeats_innermost"]
    shim.set_weights(Weights.from_dict(saved, shim.settings))
    lima = SPANS.index((6, 7, "LOC"))  # which all three chains hold
    assert 1 - nlp(TEXT).spans["mine"].attrs["scores"][lima] < 0.5 * (1 - now[lima])


@pytest.mark.parametrize("settings", [{"nested": True}, {}])
def test_gold_spans_under_a_key_that_is_not_read_are_refused(settings):
    nlp = build(**settings)
    with pytest.raises(InputError, match='spans_key = "mine"'):
        initialize(nlp, [grouped(nlp)])


def test_spans_that_lie_too_deep_to_be_learnt_are_counted(capsys):
    nlp = build(nested=True, spans_key="mine")
    initialize(nlp, [grouped(nlp, spans=[(0, end, "ORG") for end in range(1, 8)])])
    assert "2 of 7 spans lie deeper than the 5 levels" in capsys.readouterr().err

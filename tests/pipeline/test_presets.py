"""Entities and blocked tokens that were set before the component ran."""

import pytest
from spacy.tokens import Span

from .support import DRIVER, ROAD, found, pipe


def with_preset(nlp, text, start, end, label, **ids):
    doc = nlp.make_doc(text)
    doc.set_ents([Span(doc, start, end, label, **ids)], default="unmodified")
    return doc


@pytest.mark.parametrize("label", ["ORG", "NEVER_TRAINED"])
def test_preset_keeps_label_and_ids(either, label):
    doc = either(with_preset(either, ROAD, 7, 8, label, kb_id="Q26793", span_id="bergen"))
    preset = doc.ents[0]
    assert (preset.text, preset.label_) == ("Bergen", label)
    assert (preset.kb_id_, preset.id_) == ("Q26793", "bergen")
    assert doc.ents[1].text == "Voss"


def test_foreign_label_is_not_added_to_the_model(trained):
    trained(with_preset(trained, ROAD, 7, 8, "NEVER_TRAINED"))
    assert pipe(trained).labels == ("LOC", "MISC", "ORG", "PER")


def test_entity_ruler_before_the_component(load):
    nlp = load()
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": "ROAD", "pattern": "main road", "id": "e16"}])
    doc = nlp(ROAD)
    assert found(doc) == [("main road", "ROAD"), ("Bergen", "LOC"), ("Voss", "LOC")]
    assert [entity.id_ for entity in doc.ents] == ["e16", "", ""]


def test_blocked_token_stays_blocked(either):
    doc = either.make_doc(ROAD)
    doc.set_ents([], blocked=[doc[7:8]], default="unmodified")
    either(doc)
    assert (doc[7].ent_iob_, doc[7].ent_type_) == ("B", "")
    assert doc.ents[0].text == "Voss"


def test_preset_o_is_not_binding(either):
    doc = either.make_doc(ROAD)
    doc.set_ents([], default="outside")
    assert either(doc).ents[0].text == "Bergen"


def test_every_token_is_decided(either):
    assert either(ROAD).has_annotation("ENT_IOB", require_complete=True)


def test_running_twice_changes_nothing(either):
    doc = either(f"{ROAD} {DRIVER}")
    first = found(doc)
    assert found(either(doc)) == first


@pytest.mark.parametrize("label", ["ORG", "NEVER_TRAINED", ""])
def test_presets_constrain_the_decoding(load, label):
    # Patching afterwards would drop "Ingrid Haugland", and leave "Ingrid" its small probability.
    nlp = load(candidates_key="others", candidates_threshold=1e-9)

    def chances(doc):
        spans = [*doc.ents, *doc.spans["others"]]
        return {(span.text, span.label_): span._.crfae_score for span in spans}

    free = chances(nlp(DRIVER))
    doc = nlp.make_doc(DRIVER)
    preset = (
        {"entities": [Span(doc, 4, 5, label)]} if label else {"entities": [], "blocked": [doc[4:5]]}
    )
    doc.set_ents(**preset, default="unmodified")
    constrained = chances(nlp(doc))
    assert free["Ingrid Haugland", "PER"] > 0.5
    assert constrained["Ingrid", "PER"] > 2 * free["Ingrid", "PER"]
    assert not any("Haugland" in span.text for span in doc.spans["others"])


def test_preset_may_cross_a_sentence_start(trained):
    doc = with_preset(trained, ROAD, 0, 3, "ORG")
    doc[1].is_sent_start = True
    assert found(trained(doc))[0] == ("Heavy rain closed", "ORG")


@pytest.mark.parametrize(("start", "end"), [(4, 5), (4, 6), (3, 5)])
def test_preset_may_have_whitespace_at_its_edge(trained, start, end):
    doc = with_preset(trained, DRIVER.replace("Ingrid ", "Ingrid\n"), start, end, "ORG")
    assert (start, end, "ORG") in [(e.start, e.end, e.label_) for e in trained(doc).ents]


def test_no_entity_covers_blocked_whitespace(trained):
    doc = trained(DRIVER.replace("Ingrid ", "Ingrid\n"))
    assert doc[4].ent_iob_ == "I"
    doc.set_ents([], blocked=[doc[4:5]], default="missing")
    assert (trained(doc)[4].ent_iob_, doc[4].ent_type_) == ("B", "")


def test_overwrite_discards_presets_and_blocks(load):
    nlp = load(overwrite=True)
    doc = with_preset(nlp, ROAD, 6, 8, "ORG", kb_id="Q1", span_id="one")
    doc.set_ents([], blocked=[doc[9:10]], default="unmodified")
    assert found(nlp(doc)) == [("Bergen", "LOC"), ("Voss", "LOC")]
    assert not any(token.ent_kb_id or token.ent_id for token in doc)

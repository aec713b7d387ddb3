"""The network reads the text, in one spelling, and not its markup."""

import html
import json
import unicodedata
from itertools import pairwise

import pytest
import spacy
from spacy.tokens import Span, Token
from spacy.training import Example

from spacy_crfae.features.views import read_tokens
from spacy_crfae.pipeline.component import score_docs
from spacy_crfae.text.tokenizer import tokenizer_config

from ..text.support import blank, jumbles
from .support import (
    DRIVER,
    FIXTURES,
    ROAD,
    build,
    crfae,
    drills,
    feature,
    found,
    initialize,
    loss,
    pipe,
    train,
)

NAME = "Ingrid Haugland"


def probabilities(doc):
    return [(entity.label_, pytest.approx(entity._.crfae_score, abs=1e-4)) for entity in doc.ents]


@pytest.fixture(scope="module", params=["our tokenizer", "spaCy's", "spaCy's and a tagger"])
def nlp(request, saved):
    if request.param == "our tokenizer":
        return spacy.load(saved, config={"nlp": {"tokenizer": tokenizer_config("xx")}})
    return request.getfixturevalue("trained" if request.param == "spaCy's" else "tagged")


@pytest.mark.parametrize(
    "around",
    [
        "<b>{}</b>",
        '<a href="https://a.org/b?c=d">{}</a><sup>[1]</sup>',
        "[{}](https://a.org/b)",
        "**{}**",
        "{}[12][13]",
    ],
)
def test_inline_markup_changes_nothing(nlp, around):
    doc = nlp(text := DRIVER.replace(NAME, around.format(NAME)))
    assert (doc.text, found(doc)) == (text, [(NAME, "PER")])
    assert probabilities(doc) == probabilities(nlp(DRIVER))


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace(" ", "\u00a0").replace("ug", "u\u00adg"),
        lambda text: text.translate({point: point + 0xFEE0 for point in range(0x21, 0x7F)}),
        lambda text: html.escape(text).replace(" ", "&nbsp;").replace("\u00e9", "&eacute;"),
        lambda text: json.dumps([text]),
    ],
)
def test_another_spelling_changes_nothing(nlp, respell):
    text = f"{DRIVER} Ren\u00e9's caf\u00e9."
    assert probabilities(nlp(respell(text))) == probabilities(nlp(text)) != []


@pytest.mark.parametrize("edge", ["<br>", "</td><td>", " | ", " key="])
def test_an_edge_ends_an_entity(nlp, edge):
    doc = nlp(DRIVER.replace("Ingrid ", f"Ingrid{edge}"))
    assert not any("Ingrid" in entity.text and "Haugland" in entity.text for entity in doc.ents)


def test_an_attribute_is_read_apart_from_its_sentence(nlp):
    doc = nlp(DRIVER.replace("said", f'<a title="{ROAD}">said</a>'))
    assert found(doc) == [*found(nlp(ROAD)), (NAME, "PER")]
    name = f'Ingrid <a title="{ROAD}">Haugland'
    assert found(nlp(DRIVER.replace(NAME, f"{name}</a>"))) == [(name, "PER")]


def test_an_entity_that_a_doc_has_in_an_attribute_stays(nlp):
    doc = nlp.make_doc(DRIVER.replace("Haugland", '<a title="the old town hall">Haugland</a>'))
    place = [token.text for token in doc].index("old")
    doc.ents = [Span(doc, place, place + 2, "FAC")]
    assert ("old town", "FAC") in found(nlp(doc))


def test_a_hosts_tokens_are_cut_only_at_the_edges_of_entities_and_not_by_predict(load):
    nlp = load(candidates_key="others", candidates_threshold=0.5)
    doc = nlp.make_doc(text := DRIVER.replace(NAME, f"{NAME}[7]").replace("hurt.", "hurt.[8]"))
    before = [token.text for token in doc]
    predictions = pipe(nlp).predict([doc])
    assert [token.text for token in doc] == before
    pipe(nlp).set_annotations([doc], predictions)
    assert [token.text for token in doc] == [*before[:4], "Haugland", "[7", *before[5:]]
    assert (doc.text, found(doc)) == (text, [(NAME, "PER")])


def test_any_text_stays_exact_and_gets_the_same_entities_in_any_batch(nlp):
    texts = [f"{before} {NAME}{after}" for before, after in pairwise(jumbles(60))]
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        assert doc.text == text
        assert found(doc) == found(nlp(text))


def test_a_parsers_sentence_start_beside_markup_cuts_no_name(trained):
    doc = trained.make_doc(DRIVER.replace("Haugland", "**Haugland**"))
    for token in doc:
        token.dep_ = "dep"
        token.head = doc[0 if token.i < 4 else 4]
    assert doc[4].is_sent_start
    assert found(trained(doc)) == [("Ingrid **Haugland", "PER")]


def test_training_reads_as_prediction_does():
    nlp = build(join_sentences=0.0, vary_case=0.0, model=crfae({}, word_dropout=0.0))
    initialize(nlp, drills(nlp))
    marked, ours = DRIVER.replace(NAME, f"<b>{NAME}</b>"), blank("xx")
    losses = []
    for text in (DRIVER, marked):
        gold, start = ours(text), text.index(NAME)
        gold.ents = [gold.char_span(start, start + len(NAME), "PER")]
        losses.append(loss(nlp, [Example(nlp.make_doc(text), gold)]))
    assert losses[0] == pytest.approx(losses[1])


def test_a_listener_is_given_the_docs_that_were_encoded():
    nlp = spacy.blank("xx")
    encoder = {"@architectures": "spacy.HashEmbedCNN.v2", "width": 16, "depth": 1}
    encoder |= {"embed_size": 500, "window_size": 1, "maxout_pieces": 2}
    encoder |= {"subword_features": True, "pretrained_vectors": None}
    nlp.add_pipe("tok2vec", config={"model": encoder})
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 16, "upstream": "*"}
    build(crfae({}, tok2vec=listener), nlp=nlp)
    text = DRIVER.replace(NAME, f'<a title="see this">{NAME}</a>')
    gold = blank("xx")(text)
    gold.ents = [gold.char_span(text.index(NAME), text.index("</a>"), "PER")]
    examples = [Example(nlp.make_doc(text), gold)]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.02
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    assert found(nlp(text)) == [(NAME, "PER")]


def test_a_view_keeps_the_tokens_extensions():
    Token.set_extension("rank", default=0, force=True)
    doc = blank("xx")("<b>Ann</b> Lee")
    doc[-1]._.rank = 3
    (view,) = read_tokens([doc], reads_markup=True).docs
    assert [token.text for token in view if token._.rank] == ["Lee"]


def test_gazetteers_and_their_patterns_match_any_spelling(tmp_path):
    (tmp_path / "names.txt").write_text("\uff2f\uff53\uff4c\uff4f", encoding="utf-8")
    nlp = build(crfae({"g": feature("Gazetteer", lists={"X": str(tmp_path / "names.txt")})}))
    component = pipe(train(nlp, drills(nlp), epochs=1))
    component.add_gazetteer_entries([{"label": "X", "pattern": [{"LOWER": "zu\u0308rich"}]}])
    scores = score_docs(component, [nlp.make_doc("Os\u00adlo or Z\u00fcrich or Zu\u0308rich")])
    assert scores.prepared.batch.features["g"].tolist() == [2, 0, 2, 0, 2]


@pytest.mark.parametrize("name", ["format_1", "format_2"])
def test_earlier_pipelines_read_as_they_did_also_when_saved_or_sourced(name, tmp_path):
    old, host = spacy.load(FIXTURES / name), spacy.blank("xx")
    host.add_pipe("crfae_ner", source=old)
    host.to_disk(tmp_path)
    text = DRIVER.replace(NAME, f"<b>{NAME}</b>")
    for nlp in (old, host, spacy.load(tmp_path)):
        assert not pipe(nlp).reads_markup
        assert len(nlp(text)) == len(nlp.make_doc(text))
        assert (NAME, "PER") not in found(nlp(text))
    pipe(host).reads_markup = True
    host.to_disk(tmp_path)
    assert probabilities(spacy.load(tmp_path)(text)) == probabilities(old(DRIVER)) != []

import copy
import importlib
import pickle
import re
import unicodedata

import numpy as np
import pytest
import spacy
from spacy.attrs import IS_STOP, NORM, ORTH
from spacy.tokens import Doc

from spacy_crfae import kernels
from spacy_crfae.corpus.symbol_runs import stalls_tokenizer
from spacy_crfae.kernels import plain, plain_text
from spacy_crfae.text.separators import LONGEST
from spacy_crfae.text.tokenizer import Tokenizer, tokenizer_config

from ..pipeline.support import starter
from .support import blank, jumbles, words

PROSE = (
    "\"Don't,\" said Dr. O'Neill (of AT&T's C++ team), "
    "\u201cit's $3.5bn\u201410% of 1,200km\u00b2.\u201d  See www.a.org/b-c?d=e, "
    "mail ann.lee@a.co.uk or ring at 10:30 p.m. :-)\n\n\tU.S.-made e.g. no.1 "
)
FLAGS = range(1, 20)
COLUMNS = ["ORTH", "SPACY", "NORM", "LOWER", "SHAPE", "PREFIX", "SUFFIX", "LANG", "ID", *FLAGS]


def assert_same(ours, theirs):
    assert words(ours) == words(theirs)
    assert np.array_equal(ours.to_array(COLUMNS), theirs.to_array(COLUMNS)), ours.text


@pytest.mark.parametrize("lang", ["en", "de", "da", "es", "fr", "ru", "hi", "xx"])
def test_clean_prose_gets_spacys_tokens_and_attributes(lang):
    ours, theirs = blank(lang), spacy.blank(lang)
    texts = importlib.import_module(
        f"spacy.lang.{'en' if lang == 'xx' else lang}.examples"
    ).sentences
    texts = [*texts, "Hans' Jens' Olaf' en EE. UU., Kund:innen, twenty first"]
    if lang == "en":
        texts += [PROSE, *(example.reference.text for example in starter(theirs, "dev"))]
    for text in texts:
        assert_same(ours(text), theirs(text))


@pytest.mark.parametrize(
    "tokens",
    [
        "Glasgow . [ 4 ]",
        "Organization ( WHO )",
        "1042 , Thomas",
        "Donovan ; City : Seattle",
        "Kyoto \uff0c Osaka \u3001 Nara \uff08 Japan \uff09",
        'user = " Emily "',
        "Ann \\n Bo &nbsp; Jos&eacute; &#39;s",
        "Ann < ann.lee@a.org > ; Bo",
        "Email : ann@a.org , Bo",
        "( https://a.org/b_(c)?d=e,f&g ) .",
        "AT&amp;T",
        "\ufeff Bogota\u0301 .",
        "Glas\u00adgow \u200b ,",
        "- Tom",
        "- > Ann ) -",
    ],
)
def test_it_cuts_at_markup_and_separators(english, tokens):
    assert words(english(tokens.replace(" ", ""))) == tokens.split(" ")


def test_another_spelling_is_cut_in_the_same_places_and_has_the_plain_norm(english):
    text = "Bogot\u00e1's caf\u00e9, S\u00e3o Paulo-Z\u00fcrich can't."
    for other in (unicodedata.normalize("NFD", text), re.sub(r"(?<=\w)(?=\w)", "\u00ad", text)):
        norms = [token.norm_ for token in english(other) if token.text != "\u00ad"]
        assert norms == [t.norm_ for t in english(text)]


def test_the_text_is_exact_and_the_twins_agree(monkeypatch):
    texts, quick = [*jumbles(1500), *jumbles(3000, longest=4)], blank()
    docs = list(map(quick, texts))
    monkeypatch.setattr(kernels, "compiled", lambda: None)
    slow = blank()
    assert isinstance(slow.tokenizer._chunks, plain_text.Chunks)
    for text, doc in zip(texts, docs, strict=True):
        assert doc.text == text
        assert_same(doc, slow(text))


def test_the_surveys_twins_agree():
    texts, compiled = jumbles(3000, longest=4), kernels.compiled()
    assert list(map(compiled.has_signs, texts)) == list(map(plain.has_signs, texts))
    assert np.array_equal(compiled.describe_words(texts), plain.describe_words(texts))
    given = texts, np.arange(3000)[::-1].copy(), np.arange(3000) % 3 > 0, np.array([0, 0, 9, 3000])
    assert compiled.join_words(*given) == plain.join_words(*given)


def test_more_chunks_than_it_remembers(english):
    chunks = [f"{number}," for number in range(plain_text.MOST_CHUNKS // 2 + 10)]
    with english.vocab.memory_zone():
        assert words(english.tokenizer(" ".join(chunks)))[::2] == [one[:-1] for one in chunks]


@pytest.mark.parametrize("unit", ["!", "'s", "US$", "a:a@", "a:", "(", "a.", "\U0001f600\u2764"])
@pytest.mark.parametrize("start", ["", "ftp://"])
def test_spacys_quadratic_rules_get_only_short_pieces(start, unit):
    nlp, lengths = spacy.blank("xx"), []
    search = nlp.tokenizer.suffix_search
    nlp.tokenizer = Tokenizer(
        nlp.vocab, suffix_search=lambda s: lengths.append(len(s)) or search(s)
    )
    text = f"a {start}{unit * 3000}.b"
    assert nlp(text).text == text
    assert max(lengths) <= LONGEST
    assert not stalls_tokenizer(text, nlp)


def test_changed_rules_take_effect_at_once():
    nlp, text = blank(), "gimme walking, R(2), New York f(x)y"
    assert words(nlp(text))[:3] == ["gimme", "walking", ","]
    nlp.tokenizer.add_special_case("gimme", [{ORTH: "gim", NORM: "give"}, {ORTH: "me"}])
    for whole in ("R(2)", "New York"):
        nlp.tokenizer.add_special_case(whole, [{ORTH: whole}])
    nlp.tokenizer.suffix_search = re.compile("ing$|,$").search
    nlp.tokenizer.token_match = re.compile(r"f\(x\)y").match
    expected = ["gim", "me", "walk", "ing", ",", "R(2)", ",", "New York", "f(x)y"]
    restored = blank().from_bytes(nlp.to_bytes())
    for one in (nlp, restored, pickle.loads(pickle.dumps(nlp)), copy.deepcopy(nlp)):
        assert type(one.tokenizer) is Tokenizer
        assert words(doc := one(text)) == expected
        assert doc[0].norm_ == "give"


def test_changed_getters_and_lexemes_are_respected():
    nlp = blank()
    nlp("first")
    nlp.vocab["Lyon"].is_stop = True
    is_long = nlp.vocab.add_flag(lambda word: len(word) > 6)
    nlp.vocab.lex_attr_getters[IS_STOP] = lambda word: word == "Oslo"
    doc = nlp("Lyon Oslo Trondheim")
    assert [(t.is_stop, t.check_flag(is_long)) for t in doc] == [(1, 0), (1, 0), (0, 1)]


def test_it_saves_what_spacys_does_and_no_word_that_it_has_seen():
    ours, theirs = blank(), spacy.blank("en")
    ours("Zorblat<b>Quu\u00adxley</b>")
    assert ours.tokenizer.to_bytes(exclude=["vocab"]) == theirs.tokenizer.to_bytes(
        exclude=["vocab"]
    )
    assert ours.vocab.lookups.to_bytes() == theirs.vocab.lookups.to_bytes()


@pytest.mark.parametrize("has_kernels", [True, False])
def test_a_memory_zone_leaves_nothing_behind(monkeypatch, has_kernels):
    if not has_kernels:
        monkeypatch.setattr(kernels, "compiled", lambda: None)
    nlp, text = blank(), "Zorblat, (QuuXley) 99z"
    before = len(nlp.vocab.strings)
    for _ in range(2):
        with nlp.memory_zone():
            assert [token.suffix_ for token in nlp(text)] == ["lat", ",", "(", "ley", ")", "99z"]
        assert len(nlp.vocab.strings) == before
    doc = nlp(text)
    assert_same(doc, Doc(spacy.blank("en").vocab, words(doc), list(doc.to_array("SPACY"))))
    assert doc[3].shape_ == "XxxXxxx"


def test_explain_gives_the_same_tokens_with_reasons(english):
    assert english.tokenizer.explain("(don't Lee[4] a;b") == [
        *[("PREFIX", "("), ("SPECIAL-1", "do"), ("SPECIAL-2", "n't"), ("SEPARATED", "Lee")],
        *[("MARKUP", "["), ("MARKUP", "4"), ("MARKUP", "]")],
        *[("SEPARATED", "a"), ("SEPARATED", ";"), ("SEPARATED", "b")],
    ]


def test_only_rule_based_languages_get_it():
    assert tokenizer_config("de") == {"@tokenizers": "spacy-crfae.Tokenizer.v1"}
    assert [tokenizer_config(lang) for lang in ("ja", "zh")] == [None, None]
